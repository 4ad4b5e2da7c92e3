"""A connection that works in the background, so that a test can act while a statement waits."""

from __future__ import annotations

import queue
import threading
from pathlib import Path

from connection import Connection, Result, SqlError
from script import Script

__all__ = ["TIMEOUT", "Result", "Session", "SqlError"]

TIMEOUT = 60.0


class Session:
    """Get one from Cluster.session(). An error does not end it."""

    def __init__(self, directory: Path, database: str = "postgres", user: str = "postgres", *,
                 stop_at_error: bool = False, timeout: float = TIMEOUT) -> None:
        """Connects to the socket in `directory`. With `stop_at_error`, an error skips all up to a wait()."""
        self._connection = Connection(directory, database, user, timeout)
        self.pid = self._connection.pid
        self.login = self._take_result()  # The notices that came before the first statement.
        self._stops_at_error = stop_at_error
        self._is_closed = False
        # Each wait() ends a script with None, and the thread answers once it has run that script.
        self._input: queue.SimpleQueue[bytes | Path | None] = queue.SimpleQueue()
        self._answers: queue.SimpleQueue[Exception | None] = queue.SimpleQueue()
        self._unanswered = 0
        self._thread = threading.Thread(target=self._run_scripts, daemon=True)
        self._thread.start()

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def send(self, text: str | bytes, *, data: Path | None = None) -> None:
        """Adds lines of SQL or of COPY data, and returns at once. End a statement with its semicolon.

        If the text ends in a COPY FROM STDIN, `data` may name a file for it to read.
        """
        self._input.put((text.encode() if isinstance(text, str) else text).removesuffix(b"\n") + b"\n")
        if data:
            self._input.put(data)

    def wait(self, *, check: bool = True, timeout: float = TIMEOUT) -> Result:
        """Waits for all that was sent. With `check`, raises SqlError if any of it failed."""
        if self._is_closed:
            raise SqlError(Result(reports=["the session is closed"], failed=True))
        self._input.put(None)
        self._unanswered += 1
        while self._unanswered:
            try:
                error = self._answers.get(timeout=timeout)
            except queue.Empty:
                raise TimeoutError(f"still busy after {timeout} s, with {self._connection.result}") from None
            self._unanswered -= 1
            if error:
                raise error
        result = self._take_result()
        if check and result.failed:
            raise SqlError(result)
        return result

    def sql(self, statements: str, *, timeout: float = TIMEOUT) -> str:
        """Runs statements and returns their rows."""
        self.send(statements)
        return self.wait(timeout=timeout).output

    def close(self) -> None:
        """Drops the connection without a goodbye, as a client that died would."""
        if self._is_closed:
            return
        self._connection.sever()
        self._is_closed = True
        self._input.put(None)
        self._thread.join()
        self._connection.close()

    def _take_result(self) -> Result:
        result, self._connection.result = self._connection.result, Result()
        return result

    def _run_scripts(self) -> None:
        while not self._is_closed:
            try:
                self._connection.run(Script(iter(self._input.get, None)), self._stops_at_error)
                self._answers.put(None)
            except Exception as error:
                self._answers.put(error)
