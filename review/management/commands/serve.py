import ctypes
import platform
import signal
import sys
from argparse import ArgumentParser
from contextlib import nullcontext
from typing import Any

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application

from review.accounts.first_admin import setup_path
from review.addresses import addresses_of
from review.demo.install import fill_demo, is_demo, link_path, move_into_demo
from tagging.engine.errors import CertoError
from tagging.imports.from_page import MAX_ARCHIVE_BYTES
from tagging.management.base import CertoCommand
from tagging.supervisor import embedded_worker

THREADS = 8
M_ARENA_MAX = -8
# What a request may hold beside its file.
FORM_BYTES = 1_000_000
# A browser keeps six open, so waitress's own limit of 100 would stall the seventeenth reviewer.
CONNECTIONS = 500
# Waitress drops these headers unless told to trust them, and takes the address that the last proxy added.
BEHIND_PROXY = {
    "url_scheme": "https",
    "trusted_proxy": "*",
    "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"},
}


class Command(CertoCommand):
    help = "Serve the web app and, unless CERTO_REDIS_URL is set, run its worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets in phones on the same network.")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--demo", action="store_true", help="Serve a separate install of drawn pictures.")

    def execute(self, *args: Any, **options: Any) -> str | None:
        # Before the database is opened, since the real one may be out of reach and is not the demo's.
        if options["demo"]:
            move_into_demo()
        return super().execute(*args, **options)

    def handle(self, *args: Any, host: str, port: int, demo: bool, **options: Any) -> None:
        if not 0 < port < 2**16:
            raise CertoError(f"There is no port {port}; ports run from 1 to 65535.")
        share_one_heap()
        try:
            server = waitress.create_server(
                get_wsgi_application(),
                host=host,
                port=port,
                threads=THREADS,
                connection_limit=CONNECTIONS,
                asyncore_use_poll=True,
                max_request_body_size=MAX_ARCHIVE_BYTES + FORM_BYTES,
                **(BEHIND_PROXY if settings.BEHIND_HTTPS else {}),
            )
        except (OSError, ValueError) as error:
            raise CertoError(
                f"Cannot listen on {host}:{port} ({error}); try another --host or --port."
            ) from error
        if demo:
            fill_demo()
        self.announce(*addresses_of(host, port))
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        with nullcontext() if settings.CELERY_BROKER_URL else embedded_worker():
            server.run()

    def announce(self, address: str, *others: str) -> None:
        self.stdout.write(f"Certo is at {address}/ and keeps its data in {settings.DATA_DIR}")
        if others:
            self.stdout.write(f"It also answers at {' and '.join(others)}")
        if is_demo():
            self.stdout.write(
                f"Open the demo, whose pictures and history are drawn:\n\n    {address}{link_path()}\n"
            )
        elif path := setup_path():
            self.stdout.write(f"Create the admin account with this one-time link:\n\n    {address}{path}\n")
        self.stdout.flush()


def share_one_heap() -> None:
    """glibc would give each thread a heap of its own, and each would keep the memory of its largest page."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
