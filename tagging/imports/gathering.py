"""The first step: check and store each file, or remember that this was done."""

import hashlib
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from django.core.files.storage import default_storage
from more_itertools import chunked

from tagging import files, ingest
from tagging.engine.errors import CertoError
from tagging.engine.labels.label import LeftOut
from tagging.engine.labels.matching import Named
from tagging.engine.labels.walking import Entry
from tagging.imports.endings import check_ending
from tagging.models import ImportedFile, Photo, Status, Upload

BATCH = 250
# Most of a file's time goes in waiting for a disk or a bucket.
THREADS = 4


@dataclass(frozen=True)
class Gathering:
    upload: Upload
    in_place: bool = False
    dry_run: bool = False


def gather(gathering: Gathering, entries: Iterable[Entry]) -> Iterator[Named | LeftOut]:
    """One result for each entry. What was stored is saved batch by batch, so a stopped import resumes."""
    with ThreadPoolExecutor(THREADS) as pool:
        for batch in chunked(entries, BATCH):
            keyed = {_key(entry, gathering.in_place): entry for entry in batch}
            known = _remembered(gathering.upload, list(keyed))
            new = [entry for key, entry in keyed.items() if key not in known]
            read = list(pool.map(partial(_read, gathering), new))
            rows = [row for row in read if isinstance(row, ImportedFile)]
            if not gathering.dry_run:
                ImportedFile.objects.bulk_create(rows, ignore_conflicts=True)
            known |= {row.key: Named(row.name, row.sha256) for row in rows}
            yield from (known[key] for key in keyed if key in known)
            yield from (refusal for refusal in read if isinstance(refusal, LeftOut))


def _key(entry: Entry, in_place: bool) -> str:
    state = ascii((entry.name, entry.size, entry.stamp, in_place))
    return hashlib.blake2b(state.encode(), digest_size=16).hexdigest()


def _remembered(upload: Upload, keys: list[str]) -> dict[str, Named]:
    if upload.pk is None:
        return {}
    rows = upload.files.filter(key__in=keys).values_list("key", "name", "sha256", "location", "photo__status")
    return {
        key: Named(name, sha256)
        for key, name, sha256, location, status in rows
        # Certo's copy is in doubt if its photo failed, or was never recorded and so is in no backup.
        if location or status in (Status.READY, Status.PENDING) or _is_stored(upload, sha256)
    }


def _is_stored(upload: Upload, sha256: str) -> bool:
    return default_storage.exists(files.original_name(Photo(project_id=upload.project_id, sha256=sha256)))


def _read(gathering: Gathering, entry: Entry) -> ImportedFile | LeftOut:
    upload, location = gathering.upload, entry.location if gathering.in_place else ""
    try:
        entry.check_size()
        file = entry.open()
    except CertoError as error:
        return LeftOut(entry.name, str(error))
    except files.MISSING:
        return LeftOut(entry.name, "The file has gone, or Certo may not read it.")
    # An OSError from here on is the storage's, and stops the import instead of leaving photos out.
    try:
        with file:
            photo = ingest.describe(upload, entry.name, file, location=location)
            check_ending(photo, file)
            if not (location or gathering.dry_run):
                files.save_original(photo, file)
    except CertoError as error:
        return LeftOut(entry.name, str(error))
    described = {field: getattr(photo, field) for field in ImportedFile.PHOTO_FIELDS}
    return ImportedFile(upload_id=upload.pk, key=_key(entry, gathering.in_place), **described)
