"""Samples the processes of running loads. Sampling takes CPU time, so a watched load is not timed."""

from __future__ import annotations

import re
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Callable, Sequence

import processes
from session import Session

from .loaders import Copy
from .measure import prepare
from .server import Server
from .workloads import Workload

_INTERVAL = 0.01


@dataclass
class Observation:
    """Whatever a process does after its last sample is missed, so these are lower bounds."""

    private_bytes: dict[int, int] = field(default_factory=dict)  # The peak, by process id.
    switches: dict[int, int] = field(default_factory=dict)  # Voluntary or not, by process id.
    shared_bytes: int = 0  # The peak size of the segments that the loads made.
    waits: Counter[str] = field(default_factory=Counter)

    def columns(self) -> dict[str, object]:
        total = self.waits.total()
        states = ", ".join(f"{name} {samples / total:.0%}" for name, samples in self.waits.most_common(4))
        return {"context switches": sum(self.switches.values()), "sampled states": states}


def _status(pid: int) -> dict[str, int]:
    lines = re.findall(r"(?m)^(\w+):\s+(\d+)", processes.read(pid, "status"))
    return {name: int(value) for name, value in lines}


def _switches(status: dict[str, int]) -> int:
    return status.get("voluntary_ctxt_switches", 0) + status.get("nonvoluntary_ctxt_switches", 0)


def _segments(pid: int) -> dict[str, int]:
    """The sizes of the dynamic shared memory segments that a process has mapped."""
    mappings = re.findall(r"(?m)^(\w+)-(\w+) .* (/dev/shm/PostgreSQL\.\d+)", processes.read(pid, "maps"))
    return {name: int(end, 16) - int(start, 16) for start, end, name in mappings}


class _Sampler:
    def __init__(self, session: Session, leaders: list[int]) -> None:
        self.observation = Observation()
        self._session = session
        self._leaders = leaders
        self._earlier_switches = {pid: _switches(_status(pid)) for pid in leaders}
        self._earlier_segments = {name for pid in leaders for name in _segments(pid)}

    def run(self, finished: threading.Event) -> None:
        while not finished.wait(_INTERVAL):
            self._sample()
        for pid in self._leaders:
            self._sample_process(pid)

    def _sample(self) -> None:
        activity = self._session.sql(
            "SELECT pid, coalesce(wait_event_type || ':' || wait_event, 'CPU') FROM pg_stat_activity "
            f"WHERE state = 'active' AND coalesce(leader_pid, pid) = ANY (ARRAY{self._leaders})")
        for pid, wait in (line.split("|") for line in activity.splitlines()):
            self.observation.waits[wait] += 1
            self._sample_process(int(pid))
        segments = {name: size for pid in self._leaders for name, size in _segments(pid).items()}
        shared = sum(size for name, size in segments.items() if name not in self._earlier_segments)
        self.observation.shared_bytes = max(self.observation.shared_bytes, shared)

    def _sample_process(self, pid: int) -> None:
        seen = self.observation
        if status := _status(pid):
            seen.private_bytes[pid] = max(seen.private_bytes.get(pid, 0), status.get("RssAnon", 0) * 1024)
            seen.switches[pid] = _switches(status) - self._earlier_switches.get(pid, 0)


def watch(server: Server, leaders: Sequence[Session], load: Callable[[], object]) -> Observation:
    """Calls `load`, and meanwhile samples those sessions and their workers."""
    finished = threading.Event()
    with server.cluster.session() as session, ThreadPoolExecutor(1) as pool:
        sampler = _Sampler(session, [leader.pid for leader in leaders])
        sampling = pool.submit(sampler.run, finished)
        try:
            load()
        finally:
            finished.set()
        sampling.result()
    return sampler.observation


def watch_copy(server: Server, workload: Workload, count: int, loader: Copy) -> tuple[int, Observation]:
    """Samples one load in a new connection. Returns the leader's process id too."""
    [path] = prepare(server, workload, count, loader)
    with server.connect(workload) as session:
        observation = watch(server, [session], lambda: loader.load_in(session, workload, path))
    server.empty(workload)
    return session.pid, observation
