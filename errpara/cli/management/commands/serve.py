import ctypes
import gc
import os
import platform
import signal
from typing import Any
from urllib.parse import urlsplit

import waitress
from django.conf import settings
from django.core.management import CommandParser
from django.db import connection
from django.urls import get_resolver

from errpara.cli import base, server
from errpara.cli.arguments import positive
from errpara.ops.site_in_use import announce_serving

M_ARENA_MAX = -8  # from glibc's malloc.h


class Command(base.Command):
    help = "Serve the admin, the workers' pages and the API."

    def add_arguments(self, parser: CommandParser) -> None:
        server.add_address(parser)
        parser.add_argument("--threads", type=positive, default=8, help="default: %(default)s")

    def handle(self, *args: Any, **options: Any) -> None:
        _share_one_heap()
        from errpara.wsgi import application

        listener = server.listen(options["host"], options["port"])
        address = server.address_of(options["host"], listener.getsockname()[1])
        settings.ALLOWED_HOSTS.append(urlsplit(address).hostname)
        if (login := server.generated_login()) and login.is_new:
            self.stdout.write(f"Log in as {login.username}, with the password {login.password}")
            self.stdout.write(f"It is kept in {settings.HOME / 'admin-password'}")
            self.stdout.flush()
        if not settings.PUBLIC_URL and listener.getsockname()[0] in ("0.0.0.0", "::"):
            self.say("Other machines are refused until ERRPARA_PUBLIC_URL names this site.")
        if settings.SECURE_SSL_REDIRECT and not settings.TRUSTED_PROXY:
            self.say("All visitors count as one address until ERRPARA_TRUSTED_PROXY is set.")
        connection.close()
        if not settings.REDIS_URL:
            server.keep_worker_running()

        self.say(f"Serving at {address}/ (Ctrl-C stops it)")
        _set_code_aside()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with announce_serving():
            waitress.serve(
                application,
                sockets=[listener],
                threads=options["threads"],
                connection_limit=1000,
                asyncore_use_poll=True,
                url_scheme=urlsplit(address).scheme,
                **_proxy_options(),
            )


def _proxy_options() -> dict[str, Any]:
    """Name the proxy whose forwarded headers Waitress keeps. It drops them from anyone else."""
    if not settings.TRUSTED_PROXY:
        return {}
    return {
        "trusted_proxy": settings.TRUSTED_PROXY,
        "trusted_proxy_count": settings.PROXY_COUNT,
        "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"},
    }


def _share_one_heap() -> None:
    """Make all threads share one heap, or each would keep as much memory as it has ever needed."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def _set_code_aside() -> None:
    """Load all the code, and exempt it from garbage collection.

    Python collects garbage the more seldom, and the more slowly, the more it has to look at.
    """
    get_resolver().check()  # imports every view
    gc.freeze()
    gc.collect()
    gc.set_threshold(700, 10, 2)  # an admin page leaves megabytes in cycles
