"""Measures time and memory, of this process or, on Linux, of another."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Timed:
    """Totals in seconds, and the last result. `cpu` includes the children that have ended."""

    wall: float = 0.0
    cpu: float = 0.0
    result: Any = None

    def __str__(self) -> str:
        return f"{self.wall:.2f} s ({self.cpu:.2f} CPU s)"


def race(
    sides: Mapping[str, Callable[[], object]],
    rounds: int = 1,
    before_round: Callable[[], object] = lambda: None,
) -> list[Timed]:
    """Time two sides, and print how many times as long the second takes.

    They take turns, so that a busy machine slows both alike.
    """
    times = {name: Timed() for name in sides}
    for _ in range(rounds):
        before_round()
        for name, timed in times.items():
            wall, cpu = time.perf_counter(), _own_seconds()
            timed.result = sides[name]()
            timed.wall += time.perf_counter() - wall
            timed.cpu += _own_seconds() - cpu
    (first_name, first), (second_name, second) = times.items()
    print(
        f"{first_name}: {first}\n{second_name}: {second}, "
        f"{second.wall / first.wall:.2f} times as long ({second.cpu / first.cpu:.2f} by CPU)",
        flush=True,
    )
    return [first, second]


def _own_seconds() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def cpu_seconds(pid: int, *, with_children: bool = False) -> float:
    """CPU time of all a process's threads; 0 if it has ended, or is on another machine."""
    ticks, children = [], []
    with suppress(FileNotFoundError, ProcessLookupError):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        ticks = fields[11:15] if with_children else fields[11:13]
        if with_children:
            children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    running = sum(cpu_seconds(int(child), with_children=True) for child in children)
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + running


def thread_seconds(pid: int) -> float:
    """CPU time of a process's first thread, to the nanosecond; 0 if it is on another machine."""
    with suppress(FileNotFoundError):
        return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9
    return 0.0


def peak_megabytes(pid: int) -> float:
    """The most memory that a running process has had resident."""
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0.0  # it has just ended


def watch(
    process: subprocess.Popen[bytes], meanwhile: Callable[[], object] = lambda: None
) -> float:
    """Wait for a child to succeed, and return its peak megabytes.

    They are read ten times a second, because the peak that `wait4` gives includes the parent's.
    """
    peak = 0.0
    while process.poll() is None:
        peak = max(peak, peak_megabytes(process.pid))
        meanwhile()
        time.sleep(0.1)
    if process.returncode:
        sys.exit(f"This failed: {process.args!r}")
    return peak
