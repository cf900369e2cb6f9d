"""An import that arrives a file at a time. New photos go straight in, and history waits for its preview."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from threading import RLock

from more_itertools import chunked

from tagging.engine.errors import CertoError
from tagging.engine.labels.label import Label, LeftOut
from tagging.engine.labels.labelling import Labelling
from tagging.engine.labels.matching import Named
from tagging.engine.labels.walking import Entry, is_clutter
from tagging.imports import archives, attachments
from tagging.imports.apply import apply
from tagging.imports.gathering import BATCH, Gathering, gather
from tagging.imports.plan import make_plan
from tagging.imports.routing import Choices
from tagging.ingest import printable
from tagging.models import Omission, Upload

MAX_ARCHIVE_BYTES = 2_000_000_000
MAX_ARCHIVED_FILES = 50_000
MAX_FILES = 75_000

# An archive's index and a plan each take tens of megabytes, which a web process can spare only once.
one_at_a_time = RLock()


@dataclass
class Receipt:
    photos: int = 0
    known: int = 0
    """Of those photos, how many the project already had."""
    labels_files: int = 0
    left_out: int = 0
    reason: str = ""
    """Why the first was left out."""


def is_archive(name: str) -> bool:
    return name.lower().endswith(".zip")


def take(upload: Upload, entry: Entry, reference: str = "") -> Receipt:
    """Take one file, which may be an archive. Sending it again adds nothing."""
    receipt = Receipt()
    if is_archive(entry.name):
        with one_at_a_time:
            _take_all(upload, _unpacked(entry), reference, receipt)
    elif not is_clutter(entry.name):
        _take_all(upload, [entry], reference, receipt)
    return receipt


def leave_out(upload: Upload, left_out: Iterable[LeftOut]) -> None:
    for batch in chunked(left_out, BATCH):
        Omission.objects.bulk_create(
            Omission(upload=upload, place=printable(item.place), reason=printable(item.reason))
            for item in batch
        )


def left_out_of(upload: Upload) -> Iterator[LeftOut]:
    """Includes the photos whose pictures turned out to be broken when a worker decoded them."""
    omitted = upload.omissions.order_by("place").values_list("place", "reason").distinct()
    failed = upload.photos.failed().values_list("name", "failure")
    return (LeftOut(*row) for row in chain(omitted.iterator(), failed.iterator()))


def _unpacked(archive: Entry) -> Iterator[Entry | LeftOut]:
    try:
        if archive.size > MAX_ARCHIVE_BYTES:
            raise CertoError(
                f"The archive is larger than this page's limit of {MAX_ARCHIVE_BYTES // 10**9} GB."
            )
        yield from archives.entries(archive.open(), archive.name, MAX_ARCHIVED_FILES)
    except CertoError as error:
        yield LeftOut(archive.name, str(error))


def _take_all(upload: Upload, found: Iterable[Entry | LeftOut], reference: str, receipt: Receipt) -> None:
    for batch in chunked(found, BATCH):
        results: list[Named | LeftOut] = []
        entries = []
        for entry in batch:
            if isinstance(entry, LeftOut):
                results.append(entry)
            elif not (upload.waiting and attachments.is_attachment(entry.name)):
                entries.append(entry)
            elif refusal := attachments.keep(upload, entry):
                results.append(refusal)
            else:
                receipt.labels_files += 1
        results += gather(Gathering(upload), entries)
        photos = [result for result in results if isinstance(result, Named)]
        refused = [result for result in results if isinstance(result, LeftOut)]
        leave_out(upload, refused)
        receipt.photos += len(photos)
        receipt.left_out += len(refused)
        receipt.reason = receipt.reason or next((item.reason for item in refused), "")
        if photos and not upload.waiting:
            receipt.known += len(photos) - _record_untagged(upload, photos, reference)


def _record_untagged(upload: Upload, photos: list[Named], reference: str) -> int:
    groups = [Label(photo.name, photo.name, "", group=reference, sha256=photo.identity) for photo in photos]
    plan = make_plan(upload.project, photos, Labelling(groups), [], Choices())
    sum(apply(upload, plan))
    return plan.new_photos
