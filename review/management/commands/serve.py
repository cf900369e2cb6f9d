import signal
import sys
from argparse import ArgumentParser
from contextlib import nullcontext
from typing import Any

from django.conf import settings

from review.accounts.first_admin import setup_path
from review.addresses import addresses_of
from review.demo.install import fill_demo, is_demo, link_path, move_into_demo
from review.server import listen
from tagging.engine.errors import CertoError
from tagging.management.base import CertoCommand
from tagging.supervisor import embedded_worker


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
        try:
            server = listen(host, port)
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
