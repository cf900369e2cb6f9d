from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils import timezone

from tagging.backups.backup import write_backup
from tagging.management.base import CertoCommand
from tagging.models import Photo


class Command(CertoCommand):
    help = "Save the whole install to one file, while it runs."
    runs_long = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, metavar="PATH", help="A new file, or a folder to put one in.")
        parser.add_argument(
            "--no-photos", action="store_true", help="For photos that are backed up in some other way."
        )

    def handle(self, *args: Any, path: Path, no_photos: bool, **options: Any) -> None:
        if path.is_dir():
            path /= f"certo-{timezone.localtime():%Y-%m-%d-%H%M%S}.zip"
        written = write_backup(path, with_photos=not no_photos)
        self.stdout.write(f"Saved {written.manifest} to {path}")
        if in_place := Photo.objects.exclude(location="").count():
            self.stdout.write(f"{in_place:,} originals were imported in place, and are not in it.")
        if written.missing:
            self.stdout.write(
                f"{len(written.missing):,} files were missing, such as {written.missing[0]}; "
                "`certo check_files` tells whether they are still needed."
            )
