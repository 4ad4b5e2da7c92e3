"""Cuts a script into statements and the data of its COPYs, while its end may be still to come."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Iterator

# Enough of SQL to tell which semicolons end a statement.
_TOKEN = re.compile(rb"""
      --[^\n]* | /\*.*?\*/
    | [eE]'(?:[^'\\]|\\.|'')*' | '[^']*' | "[^"]*" | (?P<dollars>\$\w*\$).*?(?P=dollars)
    | (?P<unclosed> /\* | [eE]?' | " | \$\w*\$)
    | \w[\w$]* | [();]""", re.DOTALL | re.VERBOSE)
_BETWEEN_STATEMENTS = re.compile(rb"(?:[\s;]+|--[^\n]*)*")
_END_OF_DATA = re.compile(rb"(?m)^\\\.\r?\n")
# As much as psql sends at once, so that a load through a client gets the messages that most real ones do.
_MESSAGE_SIZE = 8192


class Script:
    """Each part is some whole lines, or a file with all the data for the COPY before it.

    Otherwise the data of a COPY FROM STDIN is laid out as in a dump: from the next line up to a line of \\.
    """

    def __init__(self, parts: Iterator[bytes | Path]) -> None:
        self._parts = parts
        self._text = b""

    def statements(self) -> Iterator[bytes]:
        for part in self._parts:
            assert isinstance(part, bytes), f"no COPY reads {part}"
            self._text += part
            while statement := self._take_statement():
                yield statement
        # The last statement needs no semicolon.
        last, self._text = self._text, b""
        if last:
            yield last

    def copy_data(self) -> Iterator[bytes]:
        """The data that follows the latest statement."""
        rest_of_line, _, first_lines = self._text.partition(b"\n")
        self._text = rest_of_line + b"\n"
        part: bytes | Path | None = first_lines
        while isinstance(part, bytes):
            end = _END_OF_DATA.search(part)
            data = part[:end.start()] if end else part
            yield from (data[start:start + _MESSAGE_SIZE] for start in range(0, len(data), _MESSAGE_SIZE))
            if end:
                self._text += part[end.end():]
                return
            part = next(self._parts, None)
        if part:
            with open(part, "rb") as file:
                yield from iter(lambda: file.read(_MESSAGE_SIZE), b"")

    def _take_statement(self) -> bytes | None:
        if gap := _BETWEEN_STATEMENTS.match(self._text):
            self._text = self._text[gap.end():]
        depth = 0
        for token in _TOKEN.finditer(self._text):
            if token["unclosed"]:
                break
            depth += (token[0] == b"(") - (token[0] == b")")
            if token[0] == b";" and depth <= 0:
                statement, self._text = self._text[:token.end()], self._text[token.end():]
                return statement
        return None
