from argparse import ArgumentParser
from itertools import chain
from pathlib import Path
from typing import Any

from tagging.exports.rows import Row, read_rows
from tagging.exports.spreadsheet import csv_lines
from tagging.management.base import CertoCommand
from tagging.models import Project


class Command(CertoCommand):
    help = "Write one row for each photo and question."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", required=True, metavar="SLUG")
        parser.add_argument("--format", choices=["csv"], default="csv")
        parser.add_argument("--out", type=Path, metavar="PATH")

    def handle(self, *args: Any, project: str, out: Path | None, **options: Any) -> None:
        lines = csv_lines(chain([Row._fields], read_rows(Project.objects.named(project))))
        if out:
            with out.open("w", encoding="utf-8", newline="") as file:
                file.writelines(lines)
        else:
            self.stdout.writelines(lines)
