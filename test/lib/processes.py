"""Inspects and pauses a process, which may end at any moment."""

import os
import signal
import time
from pathlib import Path


def read(pid: int, name: str) -> str:
    """One of the process's files, or nothing if it has gone."""
    try:
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    except (FileNotFoundError, ProcessLookupError):
        return ""


def _state_and_parent(pid: int) -> list[str]:
    return read(pid, "stat").rpartition(")")[2].split()[:2]


def is_running(pid: int) -> bool:
    return _state_and_parent(pid)[:1] not in ([], ["Z"])


def children(parent: int) -> list[int]:
    pids = (int(entry.name) for entry in Path("/proc").iterdir() if entry.name.isdigit())
    return [pid for pid in pids if _state_and_parent(pid)[1:] == [str(parent)]]


def pause(pid: int) -> bool:
    """Stops the process until it gets SIGCONT. Returns false if it ended first."""
    try:
        os.kill(pid, signal.SIGSTOP)
    except ProcessLookupError:
        return False
    while is_running(pid):
        if _state_and_parent(pid)[:1] == ["T"]:
            return True
        time.sleep(0.001)
    return False
