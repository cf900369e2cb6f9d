from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from tagging.backups.restore import restore_backup
from tagging.management.base import CertoCommand


class Command(CertoCommand):
    help = "Fill an empty install, on either database, from a backup."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, metavar="FILE")

    def handle(self, *args: Any, path: Path, **options: Any) -> None:
        self.stdout.write(f"Restored {restore_backup(path)}.")
