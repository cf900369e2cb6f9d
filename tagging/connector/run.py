"""One run of a connector, from its config to its summary."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from filelock import FileLock, Timeout
from tqdm import tqdm

from tagging import ingest
from tagging.connector.column import TagColumn
from tagging.connector.config import Config
from tagging.connector.database import LiveDatabase
from tagging.connector.images import Images
from tagging.connector.pace import Pace
from tagging.connector.queries import Found, snapshot, tag_value
from tagging.connector.reading import Reader
from tagging.connector.setup import connector_for, upload_for
from tagging.connector.summary import Summary
from tagging.connector.vocabulary import ColumnVocabulary
from tagging.connector.writing import Step, Writer, steps_to_catch_up, steps_to_take_back
from tagging.engine.errors import CertoError
from tagging.work.batch import run_batch
from tagging.work.refit import fittable
from tagging.work.suggest import unscored

IDLE_SECONDS = 0.2
SAMPLE = 20


class Run:
    """Unless `write` is set, it opens only read-only connections."""

    def __init__(self, config: Config, write: bool) -> None:
        self._config, self._write = config, write
        self._database = LiveDatabase(config)
        self._pace = Pace(config, self._database)
        self._images = Images(config)
        with self._database.connect("open the live table") as connection:
            TagColumn(connection, config.write).check()
        self.connector = connector_for(config, self._database.name)
        self.summary = Summary()

    def catch_up(self) -> None:
        with self._alone():
            offered = self._read()
            self._process()
            vocabulary = ColumnVocabulary(self.connector, self._config)
            self._take(steps_to_catch_up(self.connector, vocabulary, offered, self.summary))

    def take_back(self) -> None:
        with self._alone():
            self._take(steps_to_take_back(self.connector))

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """The system frees a file lock even after a kill, so the next run never has to wait one out."""
        try:
            lock = FileLock(settings.DATA_DIR / f"connector-{self.connector.pk}.lock").acquire(blocking=False)
        except Timeout:
            raise CertoError(f"Another run of the connector for {self.connector} has not finished.") from None
        with lock:
            yield

    def _read(self) -> set[int]:
        """Returns the rows that may be filled."""
        upload, vocabulary = upload_for(self.connector), ColumnVocabulary(self.connector, self._config)
        reader = Reader(self.connector, upload, vocabulary, self._images, self.summary)
        offered: set[int] = set()
        self._pace.wait_for_calm()
        with (
            snapshot(self._database, self._config) as rows,
            tqdm(total=rows.total, desc="Reading", unit=" rows", delay=1) as progress,
        ):
            self.summary.rows = rows.total
            for number, chunk in enumerate(rows.chunks):
                self._pace.wait_for_calm()
                if number == 0:
                    self._check_against_the_table(chunk)
                offered.update(row.pk for row in reader.read(chunk) if not row.value)
                progress.update(len(chunk))
        ingest.finish(upload)
        if self.summary.notes and not self.connector.rows.exclude(photo=None).exists():
            raise CertoError(f"No row gave a photo. {self.summary.notes[0]}")
        return offered

    def _check_against_the_table(self, chunk: list[Found]) -> None:
        """Ids from the wrong side of a join would send tags to the wrong rows."""
        write, sample = self._config.write, chunk[:SAMPLE]
        with self._database.connect("read the live table") as connection:
            column = TagColumn(connection, write)
            cells = [column.read(found.key) for found in sample]
        agreeing = sum(
            bool(cell) and (not found.value or tag_value(cell[0], write.empty) == found.value)
            for found, cell in zip(sample, cells, strict=True)
        )
        # A few may have changed since the queries ran.
        if agreeing < len(sample) / 2:
            raise CertoError(
                f"The queries' id and tag must be the values of {write.id_column} and {write.tag_column} "
                f"in {write.table}, and they are not."
            )

    def _process(self) -> None:
        """Do the workers' job too, so that none needs to be running. Any that are share the work."""
        question = self.connector.question
        pending = question.project.photos.pending()
        with tqdm(total=pending.count(), desc="Embedding", unit=" photos", delay=1) as progress:
            while True:
                question.refresh_from_db()
                if not (pending.exists() or fittable().contains(question) or unscored(question).exists()):
                    return
                self._pace.wait_for_calm()
                if not run_batch():
                    time.sleep(IDLE_SECONDS)
                progress.update(max(progress.total - pending.count() - progress.n, 0))

    def _take(self, steps: Iterator[Step]) -> None:
        if not self._write:
            for step in steps:
                self.summary.count(step.act, str(step))
            return
        with self._database.connect("write to the live table", writable=True) as connection:
            writer = Writer(TagColumn(connection, self._config.write), self._config.write.empty, self.summary)
            self._pace.wait_to_write()
            for step in tqdm(steps, desc="Writing", unit=" rows", delay=1):
                if not writer.has_given_up_on(step):
                    writer.take(step)
                    # Waiting comes before the next step is worked out, so that none is stale when taken.
                    self._pace.wait_to_write()
