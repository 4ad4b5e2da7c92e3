"""Runs scripts on a private server, and records its replies.

This uses psycopg's pq module. Its cursors would convert values that the tests compare as text, and lose the
error with which a server hangs up.
"""

from __future__ import annotations

import contextlib
import os
import re
import select
import socket
import time
from dataclasses import dataclass, field
from pathlib import Path

from psycopg import OperationalError, pq
from psycopg.conninfo import make_conninfo
from psycopg.pq import DiagnosticField, ExecStatus, PollingStatus
from psycopg.pq.abc import PGresult

from script import Script

PORT = 5432
_READS_STDIN = re.compile(rb"(?is)COPY\b[^']*\bFROM\s+STDIN\b")
# All but the places in the statement and in the source, in which stock COPY and ours differ.
_LABELS = {DiagnosticField.MESSAGE_DETAIL: "DETAIL", DiagnosticField.MESSAGE_HINT: "HINT",
           DiagnosticField.INTERNAL_QUERY: "QUERY", DiagnosticField.CONTEXT: "CONTEXT",
           DiagnosticField.SCHEMA_NAME: "SCHEMA NAME", DiagnosticField.TABLE_NAME: "TABLE NAME",
           DiagnosticField.COLUMN_NAME: "COLUMN NAME", DiagnosticField.DATATYPE_NAME: "DATATYPE NAME",
           DiagnosticField.CONSTRAINT_NAME: "CONSTRAINT NAME"}


@dataclass
class Result:
    """The replies to some statements."""

    rows: list[str] = field(default_factory=list)  # With | between columns.
    reports: list[str] = field(default_factory=list)  # Notices and errors, as in "ERROR:  22012: text".
    tags: list[str] = field(default_factory=list)  # Of the statements that succeeded, as in "COPY 7".
    failed: bool = False
    sqlstate: str | None = None  # Of the first error that the server reported.
    seconds: float = field(default=0.0, compare=False)

    @property
    def output(self) -> str:
        return "\n".join(self.rows)

    @property
    def messages(self) -> str:
        return "\n".join(self.reports)


class SqlError(Exception):
    """A statement failed, or the connection did."""

    def __init__(self, result: Result) -> None:
        super().__init__(result.messages)
        self.result = result
        self.messages = result.messages
        self.sqlstate = result.sqlstate


def _text(value: bytes | None) -> str:
    return (value or b"").decode(errors="replace")


def forget_connection_variables() -> None:
    """Some of libpq's variables, such as PGHOSTADDR and PGTZ, act whatever host a connection names."""
    for name in [name for name in os.environ if name.startswith("PG") and name != "PG_CONFIG"]:
        del os.environ[name]


class Connection:
    """It is in autocommit. Its calls block, until another thread calls sever() if need be."""

    def __init__(self, directory: Path, database: str, user: str, timeout: float) -> None:
        self.result = Result()
        forget_connection_variables()
        conninfo = make_conninfo(host=str(directory.absolute()), port=PORT, dbname=database, user=user,
                                 client_encoding="UTF8")
        self._server = pq.PGconn.connect_start(conninfo.encode())
        self._server.notice_handler = self._record_report
        try:
            self._log_in(timeout)
        except BaseException:
            self._server.finish()
            raise
        self.pid = self._server.backend_pid
        # A descriptor of our own, as libpq closes its one when the server hangs up.
        self._socket = socket.socket(fileno=os.dup(self._server.socket))

    def run(self, script: Script, stop_at_error: bool) -> None:
        """Runs the statements one by one, and adds their replies to `result`."""
        for statement in script.statements():
            if not (self.result.failed and (stop_at_error or self._is_lost)):
                self._execute(statement, script)
            elif _READS_STDIN.match(statement):
                self._skip_data(script)

    def sever(self) -> None:
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._server.finish()
        self._socket.close()

    @property
    def _is_lost(self) -> bool:
        return self._server.status == pq.ConnStatus.BAD

    def _log_in(self, timeout: float) -> None:
        """Goes step by step, as a connection made in one call would print the notices of its login."""
        step: int = PollingStatus.WRITING
        while step != PollingStatus.OK:
            if self._is_lost:
                self._record_failure(_text(self._server.error_message))
                raise SqlError(self.result)
            poller = select.poll()
            poller.register(self._server.socket,
                            select.POLLIN if step == PollingStatus.READING else select.POLLOUT)
            if not poller.poll(timeout * 1000):
                raise TimeoutError(f"waited {timeout} s to log in")
            step = self._server.connect_poll()

    def _execute(self, statement: bytes, script: Script) -> None:
        has_data = bool(_READS_STDIN.match(statement))
        started = time.perf_counter()
        try:
            self._server.send_query(statement)
            while (reply := self._server.get_result()) is not None:
                if reply.status == ExecStatus.COPY_IN:
                    has_data = False
                    self._send_data(script)
                elif reply.status == ExecStatus.COPY_OUT:
                    self._receive_data()
                else:
                    self._record_reply(reply)
        except OperationalError as error:
            self._record_failure(str(error))
        self.result.seconds += time.perf_counter() - started
        if has_data:
            self._skip_data(script)

    def _send_data(self, script: Script) -> None:
        # If the server has hung up, the next reply says why.
        for data in script.copy_data():
            with contextlib.suppress(OperationalError):
                self._server.put_copy_data(data)
                self._server.flush()
        with contextlib.suppress(OperationalError):
            self._server.put_copy_end()

    @staticmethod
    def _skip_data(script: Script) -> None:
        for _ in script.copy_data():
            pass

    def _receive_data(self) -> None:
        while row := bytes(self._server.get_copy_data(0)[1]):
            self.result.rows.append(_text(row).removesuffix("\n"))

    def _record_reply(self, reply: PGresult) -> None:
        if reply.status != ExecStatus.FATAL_ERROR:
            self.result.tags.append(_text(reply.command_status))
            if columns := range(reply.nfields):
                self.result.rows += ("|".join(_text(reply.get_value(row, column)) for column in columns)
                                     for row in range(reply.ntuples))
        elif reply.error_field(DiagnosticField.SQLSTATE):
            self._record_report(reply)
        else:
            self._record_failure(_text(reply.error_message))

    def _record_report(self, report: PGresult) -> None:
        severity, sqlstate, message = (_text(report.error_field(code)) for code in (
            DiagnosticField.SEVERITY_NONLOCALIZED, DiagnosticField.SQLSTATE, DiagnosticField.MESSAGE_PRIMARY))
        is_error = severity in ("ERROR", "FATAL", "PANIC")
        lines = [f"{severity}:  {sqlstate}: {message}"]
        for code, label in _LABELS.items():
            # As in psql, a notice goes without its context.
            if (value := report.error_field(code)) and (is_error or code != DiagnosticField.CONTEXT):
                lines.append(f"{label}:  {_text(value)}")
        self.result.reports.append("\n".join(lines))
        if is_error:
            self.result.failed = True
            self.result.sqlstate = self.result.sqlstate or sqlstate

    def _record_failure(self, message: str) -> None:
        self.result.reports.append(message.rstrip())
        self.result.failed = True
