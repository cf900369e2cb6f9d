"""The main job, through the commands and under default settings.

Half of each tag of `handover` is imported as history, and the other half untagged, with some leaves and
bananas among it. What `export_tags` then shows is compared with the set's own labels.
"""

import argparse
import csv
import io
import random
import shutil
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
from django.core.management import call_command

from benchmarks.remembering import workers_remember
from benchmarks.support import print_table, shared_dir, start_certo

UNRELATED = ("leaves", "bananas")


@dataclass(frozen=True)
class Result:
    suggestions_right: float
    tagged_automatically: float
    automatic_right: float
    unrelated_tagged: float


def measure(photos: Path, scratch: Path, seed: int, unrelated_step: int = 1) -> Result:
    slug, folder = f"split-{seed}", scratch / f"split-{seed}"
    _lay_out(photos, folder, seed, unrelated_step)
    options = {"project": slug, "stdout": io.StringIO()}
    call_command("import_photos", folder / "history", "--recipe", photos / "handover/recipe.json", **options)
    call_command("import_photos", folder / "new", "--untagged", **options)
    call_command("process", stdout=io.StringIO())
    call_command("export_tags", "--out", folder / "tags.csv", **options)

    with (folder / "tags.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [{**row, "truth": row["file_name"].split("/")[0]} for row in csv.DictReader(file)]
    new = [row for row in rows if row["source"] != "human" and row["truth"] not in UNRELATED]
    automatic = [row for row in new if row["source"] == "auto"]
    return Result(
        suggestions_right=sum(row["suggestion"] == row["truth"] for row in new) / len(new),
        tagged_automatically=len(automatic) / len(new),
        automatic_right=sum(row["tag"] == row["truth"] for row in automatic) / max(len(automatic), 1),
        unrelated_tagged=np.mean([row["source"] == "auto" for row in rows if row["truth"] in UNRELATED]),
    )


def _lay_out(photos: Path, folder: Path, seed: int, unrelated_step: int) -> None:
    """Near duplicates stay on one side of the split."""
    with (photos / "handover/labels.csv").open() as file:
        rows = list(csv.DictReader(file))
    groups = sorted({row["group"] for row in rows})
    random.Random(seed).shuffle(groups)
    wanted = {row["label"]: sum(other["label"] == row["label"] for other in rows) // 2 for row in rows}
    for group in groups:
        members = [row for row in rows if row["group"] == group]
        side = "history" if wanted[members[0]["label"]] > 0 else "new"
        for row in members:
            wanted[row["label"]] -= side == "history"
            _copy(photos / "handover" / row["file_name"], folder / side / row["label"])
    for name in UNRELATED:
        for path in sorted((photos / name).glob("*/*.jpg"))[::unrelated_step]:
            _copy(path, folder / "new" / name)


def _copy(path: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(path, folder / path.name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=5)
    splits = parser.parse_args().splits
    scratch = start_certo()
    with workers_remember():
        results = np.array(
            [astuple(measure(shared_dir() / "photos", scratch, seed)) for seed in range(splits)]
        )
    rows = {"Mean": results.mean(axis=0), "Lowest": results.min(axis=0), "Highest": results.max(axis=0)}
    print_table(
        [
            f"{splits} splits",
            "Suggestions right",
            "Tagged automatically",
            "Of those, right",
            "Unrelated, tagged",
        ],
        ([name, *(f"{share:.1%}" for share in shares)] for name, shares in rows.items()),
    )


if __name__ == "__main__":
    main()
