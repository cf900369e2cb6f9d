import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from tagging.engine.encoder import load_encoder
from tagging.engine.errors import CertoError
from tagging.engine.recipe import read_recipe
from tagging.engine.standalone.photo_set import PhotoSet
from tagging.management.base import CertoCommand


class Command(CertoCommand):
    help = "Measure Certo's method beside the simpler ones, on the same splits of labelled photos."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--recipe", required=True, type=Path, metavar="FILE", help="Its `ood` folders test the gate.")
        add(
            "--images",
            required=True,
            type=Path,
            metavar="DIR",
            help="A folder per tag, or with a labels.csv.",
        )
        add("--fraction", type=float, default=0.3, help="The share of each tag that is labelled (0.3).")
        add("--seeds", type=int, default=5, help="How many splits (5).")
        add("--test-images", type=Path, metavar="DIR", help="Test on these, such as another camera's photos.")
        add(
            "--plots", type=Path, metavar="DIR", help="Save the accuracy/coverage and reliability plots here."
        )
        add("--json", action="store_true", help="Print JSON instead of tables.")

    def handle(self, *args: Any, fraction: float, seeds: int, **options: Any) -> None:
        # scikit-learn and matplotlib take a second to import, which `certo --help` should not pay.
        from tagging.engine.evaluation import plots, report
        from tagging.engine.evaluation.evaluating import Protocol, evaluate_all

        if not 0 < fraction <= 1 or seeds < 1:
            raise CertoError("--fraction must be above 0 and at most 1, and --seeds at least 1.")
        recipe = read_recipe(options["recipe"])
        strangers = {name: options["recipe"].parent / folder for name, folder in recipe.ood.items()}
        photos = PhotoSet.read(load_encoder(), recipe, options["images"])
        test = options["test_images"] and PhotoSet.read(photos.encoder, recipe, options["test_images"])
        evaluations = evaluate_all(photos, Protocol(fraction, seeds, test, strangers))
        if options["json"]:
            questions = {key: report.as_json(evaluation) for key, evaluation in evaluations.items()}
            settings = {
                "recipe": recipe.name,
                "encoder": photos.encoder.id,
                "fraction": fraction,
                "seeds": seeds,
            }
            self.stdout.write(json.dumps({**settings, "questions": questions}, indent=2))
        else:
            self.stdout.write("\n\n".join(map(report.as_text, evaluations.values())))
        if options["plots"]:
            for evaluation in evaluations.values():
                plots.save_plots(evaluation, options["plots"])
