"""A throwaway server, for the scenarios and the benchmark."""

from __future__ import annotations

import contextlib
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, Callable, Mapping, Sequence

import processes
from session import TIMEOUT, Result, Session, SqlError

PORT = 5432
_PSQL_OPTIONS = ("-XAtq", "-v", "VERBOSITY=verbose")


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


class Cluster:
    """A server in a private directory that holds its data, its log, its only socket and its input files.

    It runs the programs in $PARALLEL_COPY_BINDIR. Make one with Cluster.create(), and end it with destroy()
    or a with statement.
    """

    def __init__(self, parent: Path | None = None) -> None:
        self.bindir = Path(os.environ["PARALLEL_COPY_BINDIR"])
        self.directory = Path(tempfile.mkdtemp(prefix="cluster_", dir=parent))
        self.data = self.directory / "data"
        self._sessions: list[Session] = []
        _give_to_server(self.directory)

    @classmethod
    def create(cls, settings: Mapping[str, object] | None = None, initdb_options: Sequence[str] = (),
               parent: Path | None = None) -> Cluster:
        """Runs initdb, and starts the server."""
        cluster = cls(parent)
        cluster._populate(["initdb", "-A", "trust", "-E", "UTF8", "--locale=C", *initdb_options], settings)
        return cluster

    def standby(self, settings: Mapping[str, object] | None = None) -> Cluster:
        """Starts a streaming standby from a base backup."""
        standby = Cluster(self.directory.parent)
        standby._populate(["pg_basebackup", "-h", str(self.directory), "-R", "--checkpoint=fast"], settings)
        return standby

    def _populate(self, command: Sequence[str], settings: Mapping[str, object] | None) -> None:
        try:
            self.run(*command, "-D", self.data, "-U", "postgres", "--no-sync")
            self.configure({"listen_addresses": "", "unix_socket_directories": self.directory, "port": PORT,
                            **(settings or {})})
            self.start()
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
        if (self.data / "postmaster.pid").exists():
            self.run("pg_ctl", "stop", "-D", self.data, "-m", "immediate", check=False)
        shutil.rmtree(self.directory, ignore_errors=True)

    # The server

    def configure(self, settings: Mapping[str, object]) -> None:
        """Adds to postgresql.conf. The settings take effect at the next start or reload."""
        with open(self.data / "postgresql.conf", "a") as file:
            for name, value in settings.items():
                quoted = str(value).replace("'", "''")
                file.write(f"{name} = '{quoted}'\n")

    def start(self) -> None:
        try:
            self.run("pg_ctl", "start", "-D", self.data, "-l", self.directory / "log")
        except RuntimeError as error:
            raise RuntimeError(f"the server did not start:\n{self.log()[-4000:]}") from error

    def stop(self, mode: str = "fast") -> None:
        self.run("pg_ctl", "stop", "-D", self.data, "-m", mode)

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
        (self.directory / f".s.PGSQL.{PORT}.lock").unlink()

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

    def run(self, program: str, *arguments: str | Path, check: bool = True, timeout: float = TIMEOUT) -> str:
        """Runs one of the server's programs, such as pg_dump, as the server's user. Returns its output."""
        done = subprocess.run([self.bindir / program, *arguments], env=self.environment(), cwd=self.directory,
                              stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout,
                              **_server_user())
        if check and done.returncode != 0:
            raise RuntimeError(f"{program} failed: {done.stderr.decode(errors='replace')}")
        return str(done.stdout.decode(errors="replace"))

    def execute(self, script: str | bytes, *, database: str = "postgres", user: str = "postgres",
                check: bool = True, timeout: float = TIMEOUT) -> Result:
        """Runs a psql script in a new connection, up to its first error."""
        done = subprocess.run([str(self.bindir / "psql"), *_PSQL_OPTIONS, "-v", "ON_ERROR_STOP=1"],
                              input=script.encode() if isinstance(script, str) else script,
                              env=self.environment(database, user), capture_output=True, timeout=timeout)
        result = Result.parse(done.stdout, done.stderr)
        if check and done.returncode != 0:
            raise SqlError(result)
        return result

    def sql(self, script: str | bytes, *, database: str = "postgres", user: str = "postgres",
            timeout: float = TIMEOUT) -> str:
        """Like execute(), but returns just the rows."""
        return self.execute(script, database=database, user=user, timeout=timeout).output

    def session(self, *, database: str = "postgres", user: str = "postgres") -> Session:
        session = Session([str(self.bindir / "psql"), *_PSQL_OPTIONS], self.environment(database, user))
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
