"""Throwaway servers. Nothing else makes, starts or stops one: the shell scripts run this file."""

from __future__ import annotations

import argparse
import atexit
import contextlib
import functools
import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Callable, Iterator, Mapping, Sequence

import processes
from connection import PORT
from session import TIMEOUT, Result, Session, SqlError


def wait_until(condition: Callable[[], object], what: str = "a condition", timeout: float = TIMEOUT) -> None:
    deadline = time.monotonic() + timeout
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what}")
        time.sleep(0.02)


def _server_user() -> dict[str, Any]:
    """Arguments for subprocess that give up root, as which a server will not run."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def _give_to_server(path: Path) -> None:
    if user := _server_user():
        os.chown(path, user["user"], user["group"])


def _private_directory(parent: Path | None = None) -> Path:
    directory = Path(tempfile.mkdtemp(prefix="cluster_", dir=parent))
    _give_to_server(directory)
    return directory


@functools.cache
def _template(bindir: Path, initdb_options: tuple[str, ...], parent: Path) -> Path:
    """A data directory to copy, which takes a fraction of the time of initdb."""
    template = Cluster(_private_directory(parent), bindir)
    atexit.register(template.destroy)
    template.run("initdb", "-D", template.data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C",
                 "--no-sync", *initdb_options, timeout=2 * TIMEOUT)
    return template.data


class Cluster:
    """A server in a private directory that holds its data, its log, its only socket and its input files.

    It runs the programs in $PARALLEL_COPY_BINDIR. Make one with Cluster.create(), and end it with destroy()
    or a with statement.
    """

    def __init__(self, directory: Path, bindir: Path | None = None) -> None:
        self.bindir = bindir or Path(os.environ["PARALLEL_COPY_BINDIR"])
        self.directory = directory
        self.data = directory / "data"
        self._sessions: list[Session] = []

    @classmethod
    def create(cls, settings: Mapping[str, object] | None = None, initdb_options: Sequence[str] = (),
               parent: Path | None = None) -> Cluster:
        """Starts a new server."""
        cluster = cls(_private_directory(parent))
        with cluster._destroyed_on_failure():
            cluster.initialize(initdb_options)
            cluster.configure(settings or {})
            cluster.start()
        return cluster

    def standby(self, settings: Mapping[str, object] | None = None) -> Cluster:
        """Starts a streaming standby from a base backup."""
        standby = Cluster(_private_directory(self.directory.parent), self.bindir)
        with standby._destroyed_on_failure():
            standby.run("pg_basebackup", "-h", self.directory, "-D", standby.data, "-R", "--checkpoint=fast",
                        "--no-sync")
            standby._listen_privately()
            standby.configure(settings or {})
            standby.start()
        return standby

    def initialize(self, initdb_options: Sequence[str] = ()) -> None:
        template = _template(self.bindir, tuple(initdb_options), self.directory.parent)
        # Unlike shutil, cp keeps the files' owner.
        subprocess.run(["cp", "-a", template, self.data], check=True)
        self._listen_privately()

    def _listen_privately(self) -> None:
        self.configure({"listen_addresses": "", "unix_socket_directories": self.directory, "port": PORT})

    @contextlib.contextmanager
    def _destroyed_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.destroy()
            raise

    def __enter__(self) -> Cluster:
        return self

    def __exit__(self, *_: object) -> None:
        self.destroy()

    def destroy(self) -> None:
        for session in self._sessions:
            session.close()
        self.abort()
        shutil.rmtree(self.directory, ignore_errors=True)

    # The server

    def configure(self, settings: Mapping[str, object]) -> None:
        """Adds to postgresql.conf. The settings take effect at the next start or reload."""
        with open(self.data / "postgresql.conf", "a") as file:
            for name, value in settings.items():
                quoted = str(value).replace("'", "''")
                file.write(f"{name} = '{quoted}'\n")

    def listen_on_loopback(self, password: str) -> int:
        """Restarts the server on a free port, which it returns. There, postgres needs this password."""
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = int(probe.getsockname()[1])
        self.sql(f"ALTER ROLE postgres PASSWORD '{password}'")
        (self.data / "pg_hba.conf").write_text("local all all trust\nhost all all all scram-sha-256\n")
        self.configure({"listen_addresses": "127.0.0.1", "port": port})
        self.restart()
        # The socket's name follows the port.
        (self.directory / f".s.PGSQL.{PORT}").symlink_to(f".s.PGSQL.{port}")
        return port

    def has_extension(self, name: str) -> bool:
        return bool(self.sql(f"SELECT 1 FROM pg_available_extensions WHERE name = '{name}'"))

    def start(self, under: Sequence[str] = ()) -> None:
        """`under` is a command that runs the server, such as prlimit with its options."""
        try:
            self.run("pg_ctl", "start", "-D", self.data, "-l", self.directory / "log", under=under,
                     timeout=2 * TIMEOUT)
        except RuntimeError as error:
            raise RuntimeError(f"the server did not start:\n{self.log()[-4000:]}") from error

    def stop(self, mode: str = "fast") -> None:
        self.run("pg_ctl", "stop", "-D", self.data, "-m", mode)

    def abort(self) -> None:
        """Stops the server at once, if it runs."""
        if (self.data / "postmaster.pid").exists():
            self.run("pg_ctl", "stop", "-D", self.data, "-m", "immediate", check=False, timeout=2 * TIMEOUT)

    def reload(self) -> None:
        self.run("pg_ctl", "reload", "-D", self.data)

    def promote(self) -> None:
        self.run("pg_ctl", "promote", "-D", self.data)

    def restart(self, mode: str = "fast") -> None:
        self.stop(mode)
        self.start()

    def kill(self) -> None:
        """Ends every process of the server with SIGKILL, so that the next start() runs crash recovery."""
        postmaster = self.pid
        os.kill(postmaster, signal.SIGSTOP)  # It must start no child that the list would miss.
        victims = [*processes.children(postmaster), postmaster]
        for pid in victims:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        wait_until(lambda: not any(map(processes.is_running, victims)), "the server to die")
        # Where nothing reaps the dead postmaster, the next one would take its lock files for a live server's.
        (self.data / "postmaster.pid").unlink()
        for lock in self.directory.glob(".s.PGSQL.*.lock"):
            lock.unlink()

    @property
    def pid(self) -> int:
        return int((self.data / "postmaster.pid").read_text().split()[0])

    @property
    def version(self) -> int:
        return int((self.data / "PG_VERSION").read_text())

    def log(self) -> str:
        path = self.directory / "log"
        return path.read_text(errors="replace") if path.exists() else ""

    # Its clients

    def environment(self, database: str = "postgres", user: str = "postgres") -> dict[str, str]:
        """The environment in which a libpq program reaches this server and no other."""
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
        return {**inherited, "HOME": str(self.directory), "PGHOST": str(self.directory), "PGPORT": str(PORT),
                "PGDATABASE": database, "PGUSER": user, "PGCLIENTENCODING": "UTF8"}

    def conninfo(self, database: str = "postgres") -> str:
        return f"host={self.directory} port={PORT} user=postgres dbname={database}"

    def run(self, program: str, *arguments: str | Path, check: bool = True, timeout: float = TIMEOUT,
            under: Sequence[str] = ()) -> str:
        """Runs one of the server's programs, such as pg_dump, as the server's user. Returns its output."""
        done = subprocess.run([*under, self.bindir / program, *arguments], env=self.environment(),
                              cwd=self.directory, stdin=subprocess.DEVNULL, capture_output=True,
                              timeout=timeout, **_server_user())
        if check and done.returncode != 0:
            raise RuntimeError(f"{program} failed: {done.stderr.decode(errors='replace')}")
        return str(done.stdout.decode(errors="replace"))

    def psql(self, script: str, *, database: str = "postgres") -> None:
        """Runs what was written for psql, such as a dump, up to its first error."""
        self.run("psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--dbname", database,
                 "--file", self.write_file("script.sql", script))

    def execute(self, script: str | bytes, *, database: str = "postgres", user: str = "postgres",
                check: bool = True, timeout: float = TIMEOUT) -> Result:
        """Runs statements one by one in a new connection, up to the first error."""
        try:
            with Session(self.directory, database, user, stop_at_error=True, timeout=timeout) as session:
                session.send(script)
                result = session.wait(check=False, timeout=timeout)
                result.reports[:0] = session.login.reports
        except SqlError as refusal:
            result = refusal.result
        if check and result.failed:
            raise SqlError(result)
        return result

    def sql(self, script: str | bytes, *, database: str = "postgres", user: str = "postgres",
            timeout: float = TIMEOUT) -> str:
        """Like execute(), but returns just the rows."""
        return self.execute(script, database=database, user=user, timeout=timeout).output

    def session(self, *, database: str = "postgres", user: str = "postgres") -> Session:
        session = Session(self.directory, database, user)
        self._sessions.append(session)
        return session

    def wait_until(self, query: str, *, database: str = "postgres", timeout: float = TIMEOUT) -> None:
        """Repeats a query until it returns true."""
        with self.session(database=database) as session:
            wait_until(lambda: session.sql(query, timeout=timeout) == "t", query, timeout)

    def wait_for_replay(self, primary: Cluster) -> None:
        """Waits until this standby has all that the primary has flushed."""
        position = primary.sql("SELECT pg_current_wal_flush_lsn()")
        self.wait_until(f"SELECT pg_last_wal_replay_lsn() >= '{position}'")

    # Its input

    def write_file(self, name: str, content: str | bytes) -> Path:
        """Makes a file that the server can read."""
        path = self.directory / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        _give_to_server(path)
        return path


def _main() -> None:
    parser = argparse.ArgumentParser(description="Starts a new server in a directory, or stops it.")
    parser.add_argument("action", choices=["start", "stop"])
    parser.add_argument("directory", type=Path, help="one that the server's user owns")
    parser.add_argument("settings", nargs="*", help="lines for postgresql.conf")
    arguments = parser.parse_args()
    cluster = Cluster(arguments.directory.absolute())
    if arguments.action == "stop":
        cluster.abort()
        return
    try:
        cluster.initialize()
        with open(cluster.data / "postgresql.conf", "a") as file:
            print(*arguments.settings, sep="\n", file=file)
        cluster.start()
    except RuntimeError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    _main()
