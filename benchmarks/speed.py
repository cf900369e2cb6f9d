"""How fast Certo is beside the usual ways to run the same model. Run it on a quiet machine."""

import argparse
import contextlib
import io
import json
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any
from urllib.request import urlopen

import numpy as np
import psutil
from django.core.management import call_command
from PIL import Image, ImageOps

from benchmarks.baselines import BASELINES, BATCH, Arrangement
from benchmarks.support import print_table, shared_dir, start_certo
from tagging.engine.encoder import DEFAULT_ENCODER, Encoder, load_encoder, runtime
from tagging.engine.encoder.cache import ModelFolder
from tagging.engine.encoder.check import cosines
from tests.install import Install
from tests.programs import free_port, wait_for

CERTO = [sys.executable, str(Path(__file__).parents[1] / "manage.py")]
HISTORY_PER_TAG = 6
PHONE_JPEG = "12-megapixel JPEG"


def milliseconds(work: Callable[[], object], photos: int, rounds: int) -> float:
    """A photo's share of the wall-clock time, in the best round."""
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1000 * min(times) / photos


def repeated(items: Sequence[Any], count: int) -> list[Any]:
    return list(islice(cycle(items), count))


def time_baseline(how: Arrangement, load: Callable[[Any], np.ndarray], sources: list, rounds: int) -> float:
    count = max(BATCH, 4 * how.callers)
    batches = [repeated(sources, count)[start : start + how.batch] for start in range(0, count, how.batch)]
    with ThreadPoolExecutor(how.callers) as callers, ThreadPoolExecutor() as loaders:

        def one_batch(batch: list) -> None:
            how.model(np.concatenate(list(loaders.map(load, batch))))

        return milliseconds(lambda: list(callers.map(one_batch, batches)), count, rounds)


def time_baselines(
    pictures: list[Image.Image], files: list[Path], cores: int, rounds: int
) -> tuple[dict, dict]:
    """For each runtime and each of its arrangements: the encoder alone, and from a file to its embedding."""
    from_picture = partial(runtime.pixels_of, manifest=ModelFolder.of(DEFAULT_ENCODER).read_manifest())

    def from_file(path: Path) -> np.ndarray:
        with Image.open(path) as image:
            ImageOps.exif_transpose(image, in_place=True)
            return from_picture(image)

    alone: dict[str, list[float]] = {name: [] for name in BASELINES}
    whole: dict[str, list[float]] = {name: [] for name in BASELINES}
    for name, arrangements in BASELINES.items():
        for how in arrangements(cores):
            alone[name].append(time_baseline(how, from_picture, pictures, rounds))
            whole[name].append(time_baseline(how, from_file, files, rounds))
    return alone, whole


def new_copies(sources: list[Path], count: int, scratch: Path) -> Path:
    """The same bytes twice are one photo, so each copy ends in its own padding, which decoders skip."""
    folder = scratch / uuid.uuid4().hex
    folder.mkdir()
    for number, source in enumerate(repeated(sources, count)):
        padding = (24).to_bytes(4) + b"free" + uuid.uuid4().bytes
        (folder / f"{number}{source.suffix}").write_bytes(source.read_bytes() + padding)
    return folder


def command(*arguments: object) -> None:
    with contextlib.redirect_stderr(io.StringIO()):
        call_command(*arguments, stdout=io.StringIO())


def time_certo(sources: list[Path], count: int, scratch: Path, rounds: int) -> float:
    """From files on disk to suggestions in the database, with originals, previews and thumbnails stored."""
    from tagging.models import Answer

    folders = iter([new_copies(sources, count, scratch) for _ in range(rounds)])

    def import_and_process() -> None:
        command("import_photos", next(folders), "--untagged", "--project", "speed")
        command("process")

    suggested = Answer.objects.filter(suggestion__isnull=False)
    before = suggested.count()
    result = milliseconds(import_and_process, count, rounds)
    if suggested.count() - before != count * rounds:
        raise SystemExit("Some photos got no suggestion, so the timing would mean nothing.")
    return result


def lay_out_history(handover: Path, scratch: Path) -> tuple[Path, Path]:
    """A few photos of each tag, and the recipe with one new sentence, so that the text model has to run."""
    recipe = json.loads((handover / "recipe.json").read_bytes())
    [sentences] = (question["criteria"] for question in recipe["questions"].values())
    for tag in sentences:
        (scratch / "history" / tag).mkdir(parents=True)
        for path in sorted((handover / tag).iterdir())[:HISTORY_PER_TAG]:
            (scratch / "history" / tag / path.name).write_bytes(path.read_bytes())
    sentences[tag] += f" {uuid.uuid4().hex[:6]}"
    (scratch / "recipe.json").write_text(json.dumps(recipe))
    return scratch / "history", scratch / "recipe.json"


def peak_megabytes_of_a_worker() -> float:
    """The resident memory of `certo process` and its children together, sampled while it works."""
    worker = psutil.Popen([*CERTO, "process"], stdout=subprocess.DEVNULL)
    peak = 0
    while worker.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            peak = max(
                peak, sum(each.memory_info().rss for each in [worker, *worker.children(recursive=True)])
            )
        time.sleep(0.02)
    if worker.returncode:
        raise SystemExit("The worker failed.")
    return peak / 1e6


def seconds_to_decide(history: Path, recipe: Path, photo: Path, rounds: int) -> float:
    run = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL)
    calibration = recipe.with_name("calibration")
    run([*CERTO, "calibrate", "--recipe", recipe, "--images", history, "--out", calibration])
    return milliseconds(lambda: run([*CERTO, "decide", "--calib", calibration, photo]), 1, rounds) / 1000


def seconds_to_serve(scratch: Path) -> float:
    """Until the login page answers, on an install that has been started before."""
    port = free_port()
    with Install(scratch) as install:
        started = time.perf_counter()
        install.start("serve", "--port", port)
        wait_for(lambda: urlopen(f"http://127.0.0.1:{port}/login/"), ignoring=OSError)
        return time.perf_counter() - started


def agreement(encoder: Encoder, pictures: list[Image.Image]) -> np.ndarray:
    exact = load_encoder(precision="float32")
    return cosines(encoder.embed(pictures)[:, 0], exact.embed(pictures)[:, 0])


def print_comparison(title: str, baselines: dict[str, list[float]], certo: float) -> None:
    def cell(value: float) -> str:
        return f"{value:.0f} ({value / certo:.1f}x Certo)"

    rows = [[name, cell(times[0]), cell(min(times))] for name, times in baselines.items()]
    print_table(
        [f"{title}, ms a photo", "One at a time", "At its best"], [*rows, ["Certo", "", f"**{certo:.0f}**"]]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=2, help="Each figure is the best of this many.")
    rounds = parser.parse_args().rounds
    scratch, handover, formats = start_certo(), shared_dir() / "photos/handover", shared_dir() / "formats"
    phone, small = sorted(formats.glob("phone-12mp/*")), sorted(handover.glob("*/*.jpg"))[::20]
    heic = [formats / "ordinary/arrow.heic"]
    encoder = load_encoder()
    print(f"{runtime.describe_cpu()}; {encoder.threads} cores; Certo in {encoder.precision}.\n")

    history, recipe = lay_out_history(handover, scratch)
    command("import_photos", history, "--recipe", recipe, "--project", "speed")
    command("import_photos", new_copies(phone + heic, 20, scratch), "--untagged", "--project", "speed")
    peak = peak_megabytes_of_a_worker()
    decide = seconds_to_decide(history, recipe, phone[0], rounds)

    pictures = [Image.open(path).convert("RGB") for path in small]
    agrees = agreement(encoder, pictures)
    alone = milliseconds(lambda: encoder.embed(pictures), len(pictures), rounds)
    # This loads the worker's encoder, as a running worker has already done.
    command("process")
    kinds = {PHONE_JPEG: (phone, 64), "12-megapixel HEIC": (heic, 12), "Small JPEG": (small, 64)}
    whole = {kind: time_certo(sources, count, scratch, rounds) for kind, (sources, count) in kinds.items()}
    others_alone, others_whole = time_baselines(pictures, phone, encoder.threads, rounds)

    print_comparison("Encoder alone", others_alone, alone)
    print_comparison(f"{PHONE_JPEG}, end to end", others_whole, whole[PHONE_JPEG])
    print_table(
        ["Certo", "Measured"],
        [
            *([f"{kind}, file to stored suggestion", f"{value:.0f} ms"] for kind, value in whole.items()),
            [
                f"Agreement with float32, {len(agrees)} photos",
                f"{agrees.mean():.4f} mean, {agrees.min():.4f} worst",
            ],
            ["Peak memory of a busy worker", f"{peak:.0f} MB"],
            ["`decide` on one 12-megapixel JPEG, start to finish", f"{decide:.2f} s"],
            ["`serve`, from its start to the first page", f"{seconds_to_serve(scratch):.1f} s"],
        ],
    )


if __name__ == "__main__":
    main()
