"""How fast photos come in and tags go out, through the real commands: `python -m benchmarks.transfer`."""

import argparse
import io
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from benchmarks.support import print_table, start_certo

TAGS = 24
SMALL_PROJECT = 1000
MANAGE = Path(__file__).resolve().parents[1] / "manage.py"
# Linux counts a parent's memory into its child's peak, so a small process starts each command.
METER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=67_000)
    parser.add_argument("--database", default="", metavar="URL", help="An empty one. The default is SQLite.")
    options = parser.parse_args()
    scratch, count = start_certo(options.database), options.photos
    large, small = write_photos(scratch / "large", count), write_photos(scratch / "small", SMALL_PROJECT)
    out = ("--out", scratch / "export")

    def row(what: str, photos: int, *command: object) -> list[str]:
        cost = measure(*command)
        rate = f"{photos / cost.seconds:,.0f}"
        return [
            what,
            f"{photos:,}",
            f"{cost.seconds:.1f}",
            f"{cost.cpu_seconds:.1f}",
            rate,
            f"{cost.megabytes:.0f}",
        ]

    rows = [
        row("First import", SMALL_PROJECT, "import_photos", small, "--project", "small"),
        row("First import", count, "import_photos", large, "--project", "large"),
        row("Second import, nothing changed", count, "import_photos", large, "--project", "large"),
    ]
    add_suggestions()
    rows.append(row("Export, csv", SMALL_PROJECT, "export_tags", "--project", "small", *out))
    for name in ("csv", "jsonl", "label-studio"):
        rows.append(
            row(f"Export, {name}", count, "export_tags", "--project", "large", "--format", name, *out)
        )
    print_table(["Command", "Photos", "Seconds", "CPU seconds", "Photos a second", "Peak MB"], rows)


def write_photos(folder: Path, count: int) -> Path:
    """A 320 by 240 JPEG of about 12 kB, made distinct for each file by a comment at its start."""
    blotches = np.random.default_rng(0).integers(0, 256, (24, 32, 3), dtype=np.uint8)
    file = io.BytesIO()
    Image.fromarray(blotches).resize((320, 240)).save(file, "JPEG", quality=50)
    jpeg = file.getvalue()
    for number in range(count):
        tag = folder / f"tag_{number % TAGS}"
        tag.mkdir(parents=True, exist_ok=True)
        comment = b"\xff\xfe\x00\x0a" + number.to_bytes(8)
        (tag / f"IMG_{number:06}.JPG").write_bytes(jpeg[:2] + comment + jpeg[2:])
    return folder


def add_suggestions() -> None:
    """So that the export has every column to write, as it has for photos that people reviewed."""
    from django.db.models import F
    from django.db.models.functions import Random

    from tagging.models import Answer

    Answer.objects.update(suggestion=F("tag"), probability=Random(), margin=Random(), confidence=Random())


def measure(*arguments: object) -> Cost:
    """One whole command, with its start-up."""
    command = [sys.executable, "-c", METER, sys.executable, MANAGE, *map(str, arguments)]
    return Cost(*map(float, subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.split()))


if __name__ == "__main__":
    main()
