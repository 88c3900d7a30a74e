"""The web server, and in embedded mode the child process that does the background work."""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from typing import NamedTuple

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import CommandParser

from errpara.core.addresses import DEFAULT_HOST, DEFAULT_PORT
from errpara.core.home import stored_secret
from errpara.core.locks import lock
from evaluation.errors import UserError

logger = logging.getLogger(__name__)

PROGRAM = [sys.executable, "-m", "errpara"]
ADMIN = "admin"
RESTART_SECONDS = 5


class Login(NamedTuple):
    username: str
    password: str
    is_new: bool


def add_address(parser: CommandParser) -> None:
    parser.add_argument("--host", default=DEFAULT_HOST, help="default: %(default)s")
    parser.add_argument("--port", default=DEFAULT_PORT, type=int, help="default: %(default)s")


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise UserError(f"Cannot listen: {error}. Choose another --host or --port.") from None


def address_of(host: str, port: int) -> str:
    if settings.PUBLIC_URL:
        return str(settings.PUBLIC_URL)
    host = {"0.0.0.0": DEFAULT_HOST, "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def generated_login() -> Login | None:
    """Return the first admin's login, made if there is no user. None once it has changed."""
    with lock("first admin", wait=True):
        password = stored_secret("admin-password", entropy_bytes=12)
        if not User.objects.exists():
            User.objects.create_superuser(ADMIN, password=password)
            return Login(ADMIN, password, is_new=True)
    admin = User.objects.filter(username=ADMIN).first()
    return (
        Login(ADMIN, password, is_new=False) if admin and admin.check_password(password) else None
    )


def keep_worker_running() -> None:
    """Start the background worker, and start another whenever it ends.

    The worker ends when its input closes, however this process ends.
    """

    def supervise() -> None:
        while True:
            started = time.monotonic()
            with subprocess.Popen([*PROGRAM, "worker", "--child"], stdin=subprocess.PIPE) as child:
                child.wait()
            # At least a moment: Ctrl-C ends the worker first, and this process just after.
            time.sleep(max(1, started + RESTART_SECONDS - time.monotonic()))
            logger.warning("The worker ended with status %s. Starting another.", child.returncode)

    threading.Thread(target=supervise, daemon=True).start()


def end_with_parent() -> None:
    def wait() -> None:
        # Not sys.stdin: a thread blocked on its buffer would abort the interpreter's exit.
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=wait, daemon=True).start()
