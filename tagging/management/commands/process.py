import os
import signal
import time
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from tqdm import tqdm

from tagging.management.base import CertoCommand
from tagging.models import Photo, Project
from tagging.thresholds.plan import Setting, plan_for
from tagging.work.batch import current_encoder, run_batch, work_remains
from tagging.work.shift import current_shift

IDLE_SECONDS = 0.2
FAILURES_LISTED = 50


class Command(CertoCommand):
    help = "Embed photos, refit questions and suggest tags, until nothing is pending."
    runs_long = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--watch", action="store_true", help="Keep waiting for more work.")
        # How `serve` makes sure that its worker does not outlive it.
        parser.add_argument("--parent", type=int, help=SUPPRESS)

    def handle(self, *args: Any, watch: bool, parent: int | None, **options: Any) -> None:
        for request in (signal.SIGINT, signal.SIGTERM):
            signal.signal(request, stop)
        if watch:
            keep_working(parent)
            return
        current_encoder()
        work_until_done()
        for project in Project.objects.all():
            self.report(project)

    def report(self, project: Project) -> None:
        failed = project.photos.failed()
        for question in project.questions.all():
            human, automatic, still_open = question.answers.exclude(photo__in=failed).counts()
            self.stdout.write(
                f"{project.slug}, {question.key}: {human} tagged by people, {automatic} automatically, "
                f"{still_open} to review."
            )
            if still_open and (reason := question.paused or plan_for(question, Setting.of(question)).missing):
                self.stdout.write(f"  Nothing is being tagged automatically. {reason}")
        for photo in failed[:FAILURES_LISTED]:
            self.stdout.write(f"{project.slug}: could not read {photo.name}. {photo.failure}")
        if (more := failed.count() - FAILURES_LISTED) > 0:
            self.stdout.write(f"{project.slug}: {more} more could not be read; the photos page lists them.")


def stop(*_: object) -> None:
    """Unwind, so that claimed photos are put back. `serve` repeats the request; that is ignored."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise KeyboardInterrupt


def work_until_done() -> None:
    pending = Photo.objects.pending()
    total = pending.count()
    with tqdm(total=total, desc="Embedding", unit=" photos", disable=not total, mininterval=1) as progress:
        while work_remains():
            if not run_batch():
                time.sleep(IDLE_SECONDS)
            progress.update(max(total - pending.count() - progress.n, 0))


def keep_working(parent: int | None) -> None:
    shift = current_shift()
    while parent in (None, os.getppid()):
        if not shift.work():
            time.sleep(IDLE_SECONDS)
