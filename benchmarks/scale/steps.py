"""What is timed, in the order that a project would meet it."""

import random
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from urllib.request import urlopen

import psutil
from django.db import connection

from benchmarks.scale.client import Person, p95
from benchmarks.scale.embeddings import read_stock
from benchmarks.scale.fill import SLUG, fill, make_question
from benchmarks.support import shared_dir
from review.models import Token
from tagging.engine.encoder import load_encoder
from tagging.human_tags import give_tags
from tagging.models import HumanTag, Origin, Photo, Question, TagPolicy
from tagging.thresholds.apply import set_threshold
from tagging.thresholds.plan import Setting
from tagging.work.batch import work_remains
from tests.install import Install
from tests.programs import free_port, wait_for

MOST_ARRIVALS = 100_000
MOST_OPEN = 10_000
REVIEWERS = 20
CORRECTIONS_PER_TAG = 6
PAGES = [
    *("", "review/", "review/grid/", "upload/", "threshold/", "report/", "report/report.csv", "photos/"),
    *("photos/?source=auto", "photos/?question={question}&tag={tag}", "photos/?name=IMG_123.", "photos/1/"),
    *(
        "settings/",
        "settings/questions/{question}/",
        "settings/runs/",
        "settings/disputed/",
        "settings/status/",
    ),
]
ENDPOINTS = ["project", "photos", "photos/1", "changes", "curve", "report"]

Figures = Iterator[tuple[str, str]]


@dataclass
class Bench:
    install: Install
    question: Question
    truth: dict[int, int]
    port: int

    def seconds(self, action: Callable[[], object]) -> str:
        started = time.perf_counter()
        action()
        return f"{time.perf_counter() - started:.1f} s"

    def settle(self) -> None:
        wait_for(lambda: not work_remains(), seconds=1800)
        self.question.refresh_from_db()

    def fix_margin(self, margin: float) -> None:
        set_threshold(self.question, Setting(self.question.target_accuracy, margin))

    def give(self, tags: dict[int, int], origin: Origin = Origin.REVIEW) -> None:
        photos = Photo.objects.in_bulk(tags)
        given = [
            HumanTag(photo=photos[pk], question=self.question, tag_id=tags[pk], origin=origin) for pk in tags
        ]
        give_tags(self.question.project_id, given)


def measure(install: Install, size: int) -> Figures:
    encoder = load_encoder()
    stock = read_stock(encoder)
    question = make_question(stock, encoder.id)
    fill(question, stock, size, tagged=True)
    bench = Bench(
        install, question, fill(question, stock, min(size // 2, MOST_ARRIVALS), tagged=False), free_port()
    )
    if connection.vendor == "postgresql":
        # Autovacuum would have got here within a minute.
        connection.cursor().execute("VACUUM ANALYZE tagging_photo, tagging_answer, tagging_humantag")
    # No tag is restrained at first, so that the margin alone decides how many photos stay open.
    question.tags.update(policy=TagPolicy.TRUSTED)
    bench.fix_margin(1)
    web = psutil.Process(install.start("serve", "--port", bench.port).pid)
    wait_for(lambda: urlopen(f"http://127.0.0.1:{bench.port}/health"), ignoring=OSError)
    [worker] = wait_for(web.children)
    yield from work(bench, min(size // 6, MOST_OPEN))
    question.tags.update(policy=TagPolicy.EARNED)
    worker.suspend()
    yield from pages(bench)
    worker.resume()
    yield from new_camera(bench)
    yield from crowd(bench)
    yield "Worker memory, peak", f"{_peak_bytes(worker) / 1e9:.2f} GB"
    yield "Web process memory, peak", f"{_peak_bytes(web) / 1e6:.0f} MB"


def work(bench: Bench, left_open: int) -> Figures:
    question = bench.question
    bench.settle()
    margins = (
        question.answers.open().filter(abstain=False).order_by("margin").values_list("margin", flat=True)
    )
    margin = margins[max(left_open - question.answers.open().filter(abstain=True).count(), 0)]
    yield "Applying a threshold", bench.seconds(lambda: bench.fix_margin(margin))
    audits = list(question.answers.awaiting_audit().values_list("photo", flat=True))
    bench.give({pk: bench.truth[pk] for pk in audits[: len(audits) * 4 // 5]}, Origin.AUDIT)
    bench.settle()
    pk = question.answers.queued().values_list("photo", flat=True)[0]
    yield "Open photos", f"{question.answers.open().count():,}"
    yield (
        "Correction to re-scored queue",
        bench.seconds(lambda: (bench.give({pk: bench.truth[pk]}), bench.settle())),
    )
    assert question.run
    yield "Refit with its held-out curve", f"{question.run.seconds:.1f} s"
    yield "Human tags that it learned from", f"{question.run.examples:,}"


def pages(bench: Bench) -> Figures:
    """With the worker idle."""
    question = bench.question
    person = Person(bench.port, "admin", Token.objects.issue(question.project, "benchmark", False))
    paths = [
        f"/p/{SLUG}/{page}".format(question=question.pk, tag=question.tags.all()[0].pk) for page in PAGES
    ]
    paths += [f"/api/v1/{endpoint}" for endpoint in ENDPOINTS]
    for path in paths * 21:
        person.request(path, path)
    for turn in range(100):
        person.review_one(question.pk, bench.truth, turn)
    assert not person.errors, (set(person.errors), bench.install.log.read_text()[-3000:])
    times = {name: p95(seconds) for name, seconds in person.seconds.items()}
    for name in sorted(times, key=times.__getitem__, reverse=True):
        print(f"{times[name]:7.0f} ms  {name}", file=sys.stderr)
    for name in ("Next photo", "Saving an answer"):
        yield f"{name} (p95)", f"{times[name]:.0f} ms"
    yield "Slowest other page or endpoint (p95)", f"{max(times[path] for path in paths):.0f} ms"
    yield "`threshold`", bench.seconds(lambda: bench.install.run("threshold", "--project", SLUG))
    export = ("export_tags", "--project", SLUG, "--out", bench.install.folder / "tags.csv")
    yield "`export_tags`", bench.seconds(lambda: bench.install.run(*export))


def new_camera(bench: Bench) -> Figures:
    """Real photos from a camera that the history has never seen."""
    question = bench.question
    bench.install.run("import_photos", shared_dir() / "photos/second-camera", "--project", SLUG, "--untagged")
    bench.settle()
    tags = dict(question.tags.values_list("key", "pk"))
    photos = question.project.photos.filter(pk__gt=max(bench.truth)).order_by("sha256")
    truth = {pk: tags[name.split("/")[0]] for pk, name in photos.values_list("pk", "name")}
    corrected = {
        pk: tag
        for tag in set(truth.values())
        for pk in [pk for pk in truth if truth[pk] == tag][:CORRECTIONS_PER_TAG]
    }
    rest = question.answers.filter(photo__in=truth.keys() - corrected.keys())

    def right() -> str:
        agree = [truth[pk] == tag for pk, tag in rest.values_list("photo", "suggestion")]
        return f"{sum(agree)} of {len(agree)}"

    yield "New camera: suggestions right at first", right()
    bench.give(corrected)
    bench.settle()
    yield f"New camera: after {len(corrected)} corrections", right()
    bench.truth |= truth


def crowd(bench: Bench) -> Figures:
    """Each has the page open, and answers every second or two while photos are imported and embedded."""
    people = [Person(bench.port, f"reviewer-{number}") for number in range(REVIEWERS)]
    for person in people:
        person.review_one(bench.question.pk, bench.truth, 0)
        person.seconds.clear()
    rounds = min(15, bench.question.answers.queued().count() // (2 * REVIEWERS))
    folder = bench.install.folder / "arriving"
    for name in ("tiles", "damage"):
        shutil.copytree(shared_dir() / "photos" / name, folder / name, copy_function=shutil.copyfile)
    importing: subprocess.Popen[bytes] = bench.install.start(
        "import_photos", folder, "--project", SLUG, "--untagged"
    )

    def review(person: Person) -> None:
        for turn in range(rounds):
            time.sleep(random.uniform(1, 2))
            person.review_one(bench.question.pk, bench.truth, turn)

    with ThreadPoolExecutor(REVIEWERS) as pool:
        list(pool.map(review, people))
    assert importing.wait() == 0
    seconds = [value for person in people for values in person.seconds.values() for value in values]
    errors = sum(len(person.errors) for person in people)
    yield f"{REVIEWERS} reviewers during an import (p95)", f"{p95(seconds):.0f} ms, {errors} errors"


def _peak_bytes(process: psutil.Process) -> int:
    status = dict(line.split(":") for line in Path(f"/proc/{process.pid}/status").read_text().splitlines())
    return 1024 * int(status["VmHWM"].split()[0])
