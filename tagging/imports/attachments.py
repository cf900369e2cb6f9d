"""The labels files and the recipe of an upload, kept until an admin has applied or discarded it."""

import hashlib
from functools import partial
from posixpath import splitext

from tagging import files
from tagging.deletion import discard_waiting_files
from tagging.engine.errors import CertoError
from tagging.engine.labels.label import LeftOut
from tagging.engine.labels.labelling import LYING_LABELS
from tagging.engine.labels.walking import Entry
from tagging.imports.recipes import is_recipe
from tagging.ingest import MAX_NAME, printable
from tagging.models import ImportedFile, Photo, Upload

# A spreadsheet is held in memory whole, and the others are read a piece at a time.
MAX_BYTES = {
    **dict.fromkeys([".csv", ".tsv", ".txt", ".xls", ".xlsx"], 25_000_000),
    **dict.fromkeys([".json", ".jsonl", ".xml"], 200_000_000),
}


def is_attachment(name: str) -> bool:
    """Outside any folder, a labels file may be called anything."""
    by_itself = "/" not in name and _extension(name) in MAX_BYTES
    return by_itself or is_recipe(name) or bool(LYING_LABELS.search(name))


def keep(upload: Upload, entry: Entry) -> LeftOut | None:
    """It takes the place of an earlier one of its name, so that a corrected file can be dropped again."""
    name, limit = printable(entry.name)[-MAX_NAME:], MAX_BYTES[_extension(entry.name)]
    if entry.size > limit:
        return LeftOut(name, f"It is larger than this page's limit of {limit // 10**6} MB for such a file.")
    try:
        with entry.open() as file:
            sha256 = files.sha256_of(file)
            files.save_original(Photo(project_id=upload.project_id, sha256=sha256), file)
    except CertoError as error:
        return LeftOut(name, str(error))
    key = hashlib.blake2b(f"{name}/{sha256}".encode(), digest_size=16).hexdigest()
    upload.files.get_or_create(key=key, defaults={"name": name, "sha256": sha256, "size": entry.size})
    discard_waiting_files(upload, upload.files.labels_files().filter(name=name).exclude(key=key))
    return None


def kept(upload: Upload) -> list[Entry]:
    return [_entry(upload, file) for file in upload.files.labels_files().order_by("name")]


def _entry(upload: Upload, file: ImportedFile) -> Entry:
    stored = Photo(project_id=upload.project_id, sha256=file.sha256)
    return Entry(file.name, file.size, file.sha256, partial(files.open_original, stored))


def _extension(name: str) -> str:
    return splitext(name)[1].lower()
