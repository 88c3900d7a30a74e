"""A running errpara or Turkle on a scratch database, with its workers and its meters."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.hit_cycle_load import Browser, Entrance, Tally, work_at_once
from benchmarks.scratch import Environment, execute
from benchmarks.scratch import scratch as scratch

ERRPARA = [sys.executable, "-m", "errpara"]


@dataclass
class Side:
    """Times are totals, in seconds, of the rounds since the warm-up."""

    name: str
    environment: Environment
    pid: int
    browsers: list[Browser]
    queries: dict[str, int]
    tally: Tally = field(default_factory=Tally)
    wall: float = 0.0
    cpu: float = 0.0
    database_cpu: float = 0.0

    def run_round(self, cycles: int) -> None:
        backends, cpu, start = self._backends(), cpu_seconds(self.pid), time.perf_counter()
        work_at_once(self.browsers, cycles, self.tally)
        self.wall += time.perf_counter() - start
        self.cpu += cpu_seconds(self.pid) - cpu
        self.database_cpu += sum(
            spent - backends.get(pid, 0) for pid, spent in self._backends().items()
        )

    @property
    def megabytes(self) -> float:
        """The most that the web process has had resident."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6

    def _backends(self) -> dict[int, float]:
        if not (url := self.environment["DATABASE_URL"]):
            return {}
        others = "datname = current_database() AND pid <> pg_backend_pid()"
        rows = execute(url, f"SELECT pid FROM pg_stat_activity WHERE {others}")
        return {pid: cpu_seconds(pid) for (pid,) in rows}


def cpu_seconds(pid: int) -> float:
    """Of all a process's threads, without its children; 0 if it is on another machine."""
    with suppress(FileNotFoundError):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return 0.0


def run(command: list[str], environment: Environment) -> bytes:
    return subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout


@contextmanager
def errpara(environment: Environment, threads: int, sizes: list[str]) -> Iterator[Side]:
    environment = environment | {"DJANGO_SETTINGS_MODULE": "errpara.settings"}
    seed = [sys.executable, "-m", "benchmarks.hit_cycle_study", *sizes]
    with _serving("errpara", seed, [*ERRPARA, "serve"], threads, environment) as side:
        yield side


@contextmanager
def turkle(environment: Environment, threads: int, sizes: list[str], python: str) -> Iterator[Side]:
    environment = environment | {"TURKLE_FILE": f"{environment['ERRPARA_HOME']}/turkle.db"}
    site = [python, "-m", "benchmarks.hit_cycle_turkle"]
    with _serving(
        "Turkle", [*site, "seed", *sizes], [*site, "serve"], threads, environment
    ) as side:
        yield side


@contextmanager
def _serving(
    name: str, seed: list[str], serve: list[str], threads: int, environment: Environment
) -> Iterator[Side]:
    seeded = json.loads(run(seed, environment))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    browsers = [Browser(port, Entrance(*entrance)) for entrance in seeded["entrances"]]
    command = [*serve, f"--port={port}", f"--threads={threads}"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as server:
        try:
            while not _is_listening(port):
                if server.poll() is not None:
                    sys.exit(f"{name} did not start.")
                time.sleep(0.2)
            work_at_once(browsers, 1, Tally())  # to warm up, and to give each worker a first HIT
            yield Side(name, environment, server.pid, browsers, seeded["queries"])
        finally:
            server.terminate()


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
