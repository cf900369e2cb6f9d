import json
from argparse import ArgumentParser
from typing import Any

from tagging.engine.calibration_file import read_calibration
from tagging.engine.errors import CertoError
from tagging.engine.recipe import read_recipe
from tagging.engine.standalone import decide
from tagging.management.base import CertoCommand


class Command(CertoCommand):
    help = "Answer photos from a calibration file, with one line of JSON for each."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--calib", required=True, metavar="FILE", help="Saved by calibrate, or exported from a project.")
        add("--recipe", metavar="FILE", help="Ask these questions. New or reworded ones are not calibrated.")
        add("images", nargs="+", metavar="IMAGE")

    def handle(self, *args: Any, calib: str, recipe: str | None, images: list[str], **options: Any) -> None:
        failed = []
        for line in decide(read_calibration(calib), images, read_recipe(recipe) if recipe else None):
            self.stdout.write(json.dumps(line))
            if "error" in line:
                failed.append(line)
        if failed:
            first = f"{failed[0]['image']}: {failed[0]['error']}"
            raise CertoError(f"{len(failed):,} of {len(images):,} files got no answer, such as {first}")
