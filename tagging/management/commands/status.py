import socket
from argparse import ArgumentParser
from typing import Any

from tagging.engine.errors import CertoError
from tagging.management.base import CertoCommand
from tagging.models import Project, Worker
from tagging.status import backlog_of


class Command(CertoCommand):
    help = "Show the workers and what waits for them. It fails if no worker is running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--here", action="store_true", help="Show only the workers on this host.")

    def handle(self, *args: Any, here: bool, **options: Any) -> None:
        for project in Project.objects.none() if here else Project.objects.all():
            backlog = backlog_of(project)
            age = f" (the oldest for {backlog.longest_wait})" if backlog.oldest else ""
            self.stdout.write(f"{project.slug}: {backlog.pending:,} pending{age}, {backlog.failed:,} failed")
        workers = Worker.objects.alive().filter(name__startswith=f"{socket.gethostname()}:" if here else "")
        for worker in workers:
            self.stdout.write(f"Worker {worker}: {worker.state}")
        if not workers:
            raise CertoError("No worker is running.")
