from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tagging.engine.errors import CertoError
from tagging.engine.method.metrics import summarise
from tagging.engine.method.threshold import DEFAULT_TARGET, curve
from tagging.engine.recipe import read_recipe
from tagging.engine.standalone import Calibrated, calibrate
from tagging.engine.whole_files import write_whole
from tagging.management.base import CertoCommand


class Command(CertoCommand):
    help = "Fit a recipe's questions on labelled photos, check them on held-out ones, and save one file."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add(
            "--recipe", required=True, metavar="FILE", help="The questions, and which folder means which tag."
        )
        add("--images", required=True, metavar="DIR", help="A folder per tag, or photos with a labels.csv.")
        add("--out", required=True, type=Path, metavar="FILE", help="Where to save the calibration.")

    def handle(self, *args: Any, recipe: str, images: str, out: Path, **options: Any) -> None:
        if not out.parent.is_dir() or (out.exists() and not out.is_file()):
            raise CertoError(f"--out must name a file in a folder that exists, which {out} does not.")
        result = calibrate(read_recipe(recipe), images)
        write_whole(out.resolve(), result.calibration.to_bytes())
        for key in result.held_out:
            self.stdout.write("\n  ".join(describe(result, key)))
        self.stdout.write(f"Refitted on all the photos, and saved as {out}.")


def describe(result: Calibrated, key: str) -> Iterator[str]:
    held_out, question = result.held_out[key], result.calibration.questions[key]
    summary = summarise(held_out)
    if question.classifier.calibrated:
        yield f"{key}: {summary.count:,} photos held out"
        yield f"Accuracy           {summary.accuracy:.3f}"
        yield f"Calibration error  {summary.calibration_error:.3f}"
        yield f"Majority rate      {summary.majority_rate:.3f}"
        yield f"Abstain rate       {summary.abstain_rate:.3f}"
    else:
        yield f"{key}: not calibrated, which takes photos of two tags, so it answers from its sentences"
    if question.threshold is None:
        yield f"No margin is shown to reach {DEFAULT_TARGET:.0%} accuracy."
    else:
        point = curve(held_out, [question.threshold])
        yield (
            f"A margin of {question.threshold:.3f} or more tags {point.coverage[0]:.1%} of the photos, "
            f"{point.accuracy[0]:.1%} of them right."
        )
    yield from (f"Warning: {warning}" for warning in result.warnings[key])
