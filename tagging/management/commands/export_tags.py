import codecs
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from tagging.engine.errors import CertoError
from tagging.exports import folders
from tagging.exports.formats import FORMATS
from tagging.exports.output import write_file, write_folder
from tagging.management.base import CertoCommand
from tagging.models import Project


class Command(CertoCommand):
    help = "Write a project's tags: one row for each photo and question."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", required=True, metavar="SLUG")
        parser.add_argument("--format", choices=FORMATS, default="csv")
        parser.add_argument(
            "--out", type=Path, metavar="PATH", help="For folders, a new folder or a .zip file."
        )

    def handle(self, *args: Any, format: str, out: Path | None, **options: Any) -> None:
        project = Project.objects.named(options["project"])
        chunks = FORMATS[format].chunks(project)
        if out and format == "folders" and out.suffix.lower() != ".zip":
            write_folder(Path(out), folders.members(project))
        elif out:
            write_file(Path(out), chunks)
        elif format == "folders" and self.stdout.isatty():
            raise CertoError("The folders would be written as a ZIP archive: give --out, or redirect it.")
        elif hasattr(self.stdout, "buffer"):
            # As bytes, so that the export is UTF-8 whatever the locale.
            self.stdout.buffer.writelines(chunks)
        else:
            self.stdout.writelines(codecs.iterdecode(chunks, "utf-8"))
