import json
import logging
import signal
import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db import close_old_connections
from django.db.models import F

from tagging.connector.config import Config, read_config
from tagging.connector.run import Run
from tagging.connector.summary import Act
from tagging.engine.errors import CertoError
from tagging.management.base import CertoCommand
from tagging.models import LedgerEntry, Question
from tagging.outages import OUTAGES
from tagging.thresholds.plan import Setting, plan_for

logger = logging.getLogger(__name__)

LINES_LISTED = 20
LONGEST_REST = 7 * 24 * 3600


class Command(CertoCommand):
    help = "Learn from a live table's tagged photos, and tag its untagged ones. A dry run without --write."
    runs_long = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("config", type=Path, metavar="CONFIG", help="A TOML file; see docs/connector.md.")
        parser.add_argument("--write", action="store_true", help="Really change the live table.")
        parser.add_argument(
            "--all", action="store_true", help=f"List every row, not the first {LINES_LISTED}."
        )
        mode = parser.add_mutually_exclusive_group()
        mode.add_argument(
            "--every", type=float, metavar="SECONDS", help="Run again after this long, for ever."
        )
        mode.add_argument(
            "--take-back", action="store_true", help="Empty the cells that hold Certo's values."
        )
        mode.add_argument("--ledger", action="store_true", help="Print every write so far, as JSON Lines.")

    def handle(self, *args: Any, config: Path, write: bool, every: float | None, **options: Any) -> None:
        if every is not None and not 1 <= every <= LONGEST_REST:
            raise CertoError(f"--every takes 1 to {LONGEST_REST} seconds.")
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        self.write, self.most = write, None if options["all"] else LINES_LISTED
        settings = read_config(config)
        if options["ledger"]:
            self.print_ledger(settings)
            return
        self.run_once(settings, options["take_back"])
        # A fault in the first run ends the command, since it is most likely in the config.
        while every:
            time.sleep(every)
            close_old_connections()
            try:
                self.run_once(settings)
            except (CertoError, *OUTAGES) as error:
                logger.warning("This run failed, and the next will try again: %s", error)

    def run_once(self, config: Config, take_back: bool = False) -> None:
        run = Run(config, self.write)
        summary = run.summary
        if take_back:
            run.take_back()
        else:
            run.catch_up()
            self.stdout.write(
                f"Read {summary.rows} rows, fetched {summary.fetched} photos "
                f"and learned {summary.learned} human tags."
            )
            self.print_queue(run.connector.question)
        acts = ", ".join(f"{summary.acts[act]} {act}" for act in Act)
        if self.write:
            self.stdout.write(f"Rows written: {acts}. {summary.overtaken} had been changed by someone else.")
        else:
            self.stdout.write(f"Dry run: nothing was written. With --write: {acts}.")
        self.print_some(summary.writes)
        if summary.notes:
            self.stdout.write("To look at:")
            self.print_some(summary.notes)
        self.stdout.flush()
        if summary.refusal:
            raise CertoError(f"The live database refused some writes: {summary.refusal}.")

    def print_queue(self, question: Question) -> None:
        if waiting := question.answers.open().exclude(photo__in=question.project.photos.failed()).count():
            self.stdout.write(f"{waiting} photos wait for a person at /p/{question.project.slug}/review/.")
            if reason := question.paused or plan_for(question, Setting.of(question)).missing:
                self.stdout.write(f"Nothing is being tagged automatically. {reason}")

    def print_some(self, lines: list[str]) -> None:
        listed = lines[: self.most]
        for line in listed:
            self.stdout.write(f"  {line}")
        if more := len(lines) - len(listed):
            self.stdout.write(f"  and {more} more, which --all lists.")

    def print_ledger(self, config: Config) -> None:
        entries = LedgerEntry.objects.filter(row__connector__question__project__slug=config.project)
        shown = entries.order_by("pk").values(
            "created_at", "before", "after", "outcome", column=F("row__connector__name"), key=F("row__key")
        )
        for entry in shown.iterator():
            self.stdout.write(json.dumps(entry, cls=DjangoJSONEncoder))
