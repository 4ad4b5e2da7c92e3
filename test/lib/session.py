"""A connection that stays open, as a psql process driven through pipes."""

from __future__ import annotations

import queue
import re
import subprocess
import threading
import time
from dataclasses import dataclass
from typing import IO, Mapping, Sequence

TIMEOUT = 60.0
_END_OF_BATCH = "-- end of batch --"


@dataclass(frozen=True)
class Result:
    """What psql printed: rows, with | between columns, and the server's notices and errors."""

    output: str
    messages: str

    @staticmethod
    def parse(output: bytes, messages: bytes) -> Result:
        # Verbose messages have the SQLSTATE, but also a source location, in which stock COPY and ours differ.
        text = re.sub(r"(?m)^LOCATION:  .*\n?", "", messages.decode(errors="replace"))
        return Result(output.decode(errors="replace").removesuffix("\n"), text.removesuffix("\n"))

    @property
    def sqlstate(self) -> str | None:
        """The code of the first error, if there was one."""
        match = re.search(r"(?m)^(?:ERROR|FATAL|PANIC):  (\w{5}):", self.messages)
        return match[1] if match else None


class SqlError(Exception):
    """A statement failed, or the connection did."""

    def __init__(self, result: Result) -> None:
        super().__init__(result.messages)
        self.messages = result.messages
        self.sqlstate = result.sqlstate


class Session:
    """Get one from Cluster.session(). An error does not end it."""

    def __init__(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, stderr=pipe)
        # A thread for each pipe, so that only wait() can block, and it has a timeout.
        self._input: queue.Queue[bytes | None] = queue.Queue()
        self._output: queue.Queue[bytes] = queue.Queue()
        self._messages: queue.Queue[bytes] = queue.Queue()
        threading.Thread(target=self._write, args=(self._process.stdin,), daemon=True).start()
        threading.Thread(target=self._read, args=(self._process.stdout, self._output), daemon=True).start()
        threading.Thread(target=self._read, args=(self._process.stderr, self._messages), daemon=True).start()
        try:
            self.pid = int(self.sql("SELECT pg_backend_pid()"))
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def send(self, text: str | bytes) -> None:
        """Types a line into psql and returns at once. End a statement with its semicolon."""
        self._input.put((text.encode() if isinstance(text, str) else text) + b"\n")

    def wait(self, *, check: bool = True, timeout: float = TIMEOUT) -> Result:
        """Waits for all that was sent. With `check`, raises SqlError if any of it failed."""
        self.send(f"\\echo {_END_OF_BATCH}\n\\warn {_END_OF_BATCH}")
        deadline = time.monotonic() + timeout
        output, connected = self._collect(self._output, deadline)
        messages, _ = self._collect(self._messages, deadline)
        result = Result.parse(output, messages)
        if check and (result.sqlstate or not connected):
            raise SqlError(result)
        return result

    def sql(self, statements: str, *, timeout: float = TIMEOUT) -> str:
        """Runs statements and returns their rows."""
        self.send(statements + "\n;")
        return self.wait(timeout=timeout).output

    def close(self) -> None:
        """Drops the connection without a goodbye, as a client that died would."""
        self._input.put(None)
        self._process.kill()
        self._process.wait()

    def _write(self, pipe: IO[bytes]) -> None:
        try:
            with pipe:
                while (data := self._input.get()) is not None:
                    pipe.write(data)
                    pipe.flush()
        except BrokenPipeError:
            pass  # psql has ended, which wait() reports.

    @staticmethod
    def _read(pipe: IO[bytes], lines: queue.Queue[bytes]) -> None:
        with pipe:
            for line in pipe:
                lines.put(line)
        lines.put(b"")

    @staticmethod
    def _collect(lines: queue.Queue[bytes], deadline: float) -> tuple[bytes, bool]:
        """Returns a batch's text, and whether psql outlived it."""
        collected: list[bytes] = []
        while True:
            try:
                line = lines.get(timeout=max(0.0, deadline - time.monotonic()))
            except queue.Empty:
                raise TimeoutError(f"psql is still busy, having printed {b''.join(collected)!r}") from None
            if not line:
                lines.put(line)  # The next wait() must see the end too.
                return b"".join(collected), False
            if line.rstrip() == _END_OF_BATCH.encode():
                return b"".join(collected), True
            collected.append(line)
