"""The processes of one installation, each restarted when it ends, as a supervisor would."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

PATIENCE_SECONDS = 300
# PostgreSQL refuses to run as root.
AS_POSTGRES = {"user": "postgres", "group": "postgres"} if os.getuid() == 0 else {}


def postgres_programs():
    on_path = [Path(found).resolve() for found in [shutil.which("initdb")] if found]
    initdbs = [*on_path, *Path("/usr/lib/postgresql").glob("*/bin/initdb")]
    return initdbs[0].parent if initdbs else None


def free_ports(count):
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [listener.getsockname()[1] for listener in listeners]
    for listener in listeners:
        listener.close()
    return ports


def wait_for(what, check):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := check()):
        assert time.monotonic() < deadline, f"Waited in vain for {what}"
        time.sleep(0.02)
    return result


class Service:
    """A program in a process group of its own. No signal goes anywhere else."""

    def __init__(self, command, log, stop_with=signal.SIGKILL, **options):
        self._command, self._log, self._options = [*map(str, command)], log, options
        self._stop_with, self._lock, self._is_wanted = stop_with, threading.Lock(), True

    def __enter__(self):
        self._start()
        threading.Thread(target=self._supervise, daemon=True).start()
        return self

    def __exit__(self, *exception):
        with self._lock:
            self._is_wanted = False
            self._stop()

    @contextmanager
    def down(self):
        with self._lock:
            self._stop()
            yield

    def kill(self):
        with self.down():
            pass

    def owns(self, pid):
        with suppress(ProcessLookupError):
            return os.getpgid(pid) == self._process.pid
        return False

    def _start(self):
        with self._log.open("a") as log:
            self._process = subprocess.Popen(
                self._command, stdout=log, stderr=log, process_group=0, **self._options
            )

    def _stop(self):
        if self._process.poll() is None:
            os.killpg(self._process.pid, self._stop_with)
            self._process.wait()

    def _supervise(self):
        while self._is_wanted:
            time.sleep(0.2)
            with self._lock:
                if self._is_wanted and self._process.poll() is not None:
                    self._start()


def postgres(data, port, log):
    """SIGQUIT is the immediate mode: no checkpoint, and crash recovery at the next start."""
    programs, options = postgres_programs(), {"cwd": "/", **AS_POSTGRES}
    if AS_POSTGRES:
        shutil.chown(data, **AS_POSTGRES)
    setup = ["--username=errpara", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
    subprocess.run([programs / "initdb", *setup, data], check=True, capture_output=True, **options)
    # The kernel outlives every fault here, so a commit needs no fsync to survive.
    settings = ["--listen_addresses=127.0.0.1", "--unix_socket_directories=", "--fsync=off"]
    command = [programs / "postgres", "-D", data, "-p", port, *settings]
    return Service(command, log, signal.SIGQUIT, **options)


def redis(port, log):
    command = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
    return Service(command, log, cwd=log.parent)


def errpara(line, log):
    return Service([sys.executable, "-m", "tests.faults.program", *line.split()], log)
