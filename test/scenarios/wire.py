"""A client that speaks the protocol itself, and so decides what each message holds and when it goes."""

from __future__ import annotations

import fcntl
import socket
import struct
import termios
from dataclasses import dataclass, field

from harness import Cluster

_TIMEOUT = 300.0
_PROTOCOL_3 = 3 << 16
# The fields that a user sees. The others give a place in the source, which differs from stock COPY's.
_FIELDS = {"C": "sqlstate", "M": "message", "D": "detail", "H": "hint", "W": "context"}


@dataclass
class Reply:
    rows: list[str] = field(default_factory=list)  # With | between columns.
    tag: str = ""
    error: dict[str, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)


def _parse_report(body: bytes) -> dict[str, str]:
    parts = body.decode(errors="replace").split("\0")
    return {_FIELDS[part[0]]: part[1:] for part in parts if part[:1] in _FIELDS}


def _parse_row(body: bytes) -> str:
    values, position = [], 2
    while position < len(body):
        size = max(struct.unpack_from("!i", body, position)[0], 0)
        values.append(body[position + 4:position + 4 + size].decode())
        position += 4 + size
    return "|".join(values)


class Client:
    def __init__(self, cluster: Cluster, parameter: str = "") -> None:
        """A parameter for the login has a NUL between its name and its value."""
        environment = cluster.environment()
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(_TIMEOUT)
        self.socket.connect(f"{environment['PGHOST']}/.s.PGSQL.{environment['PGPORT']}")
        self._input = self.socket.makefile("rb")
        self.send(b"", struct.pack("!i", _PROTOCOL_3) +
                  "\0".join(filter(None, ["user\0postgres", parameter])).encode() + b"\0\0")
        self.reply()
        self.pid = int(self.sql("SELECT pg_backend_pid()"))

    def close(self) -> None:
        """Drops the connection without a goodbye."""
        self._input.close()
        self.socket.close()

    def send(self, kind: bytes, body: bytes = b"") -> None:
        # In one write, as the server may hang up once it has seen the header.
        self.socket.sendall(kind + struct.pack("!i", len(body) + 4) + body)

    def is_drained(self) -> bool:
        """Whether the server has read all that was sent."""
        return fcntl.ioctl(self.socket, termios.TIOCOUTQ, bytes(4)) == bytes(4)

    def start(self, statement: str) -> None:
        self.send(b"Q", statement.encode() + b"\0")

    def start_copy(self, statement: str) -> None:
        """Returns once the server asks for data."""
        self.start(statement)
        if error := self.reply().error:
            raise AssertionError(error)

    def send_data(self, data: bytes) -> None:
        self.send(b"d", data)

    def end_copy(self) -> Reply:
        self.send(b"c")
        return self.reply()

    def copy(self, statement: str, data: bytes) -> Reply:
        self.start_copy(statement)
        self.send_data(data)
        return self.end_copy()

    def execute(self, statement: str) -> Reply:
        self.start(statement)
        return self.reply()

    def sql(self, statement: str) -> str:
        """Returns the rows of a statement that must succeed."""
        reply = self.execute(statement)
        if reply.error:
            raise AssertionError(reply.error)
        return "\n".join(reply.rows)

    def _read_header(self) -> bytes:
        try:
            return self._input.read(5)
        except ConnectionResetError:
            return b""

    def reply(self) -> Reply:
        """Reads until the server waits for a statement or for data, or hangs up after an error."""
        reply = Reply()
        while len(header := self._read_header()) == 5:
            kind, size = struct.unpack("!ci", header)
            body = self._input.read(size - 4)
            if kind in b"ZG":
                return reply
            if kind == b"D":
                reply.rows.append(_parse_row(body))
            elif kind == b"C":
                reply.tag = body[:-1].decode()
            elif kind == b"E":
                reply.error = _parse_report(body)
            elif kind == b"N":
                reply.notices.append(_parse_report(body)["message"])
        if not reply.error:
            raise ConnectionError("the server hung up")
        return reply
