"""What a command can import from: a folder, a ZIP archive, a single photo, or a prefix in a bucket."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from django.conf import settings

from tagging import s3
from tagging.engine.errors import CertoError
from tagging.engine.labels.label import LeftOut
from tagging.engine.labels.walking import Entry, file_entry, is_clutter, walk
from tagging.imports import archives

MOST_ARCHIVED_FILES = 1_000_000


@dataclass(frozen=True)
class Source:
    address: str
    """The same however the path was typed, so that the next import finds what this one remembered."""
    found: list[Entry | LeftOut]

    @property
    def entries(self) -> list[Entry]:
        return [entry for entry in self.found if isinstance(entry, Entry)]

    @property
    def left_out(self) -> list[LeftOut]:
        return [entry for entry in self.found if isinstance(entry, LeftOut)]


@contextmanager
def open_source(where: str) -> Iterator[Source]:
    path = Path(where).expanduser().resolve()
    if s3.is_url(where):
        prefix = where.rstrip("/") + "/"
        yield Source(prefix.removesuffix("/"), list(_in_bucket(prefix)))
    elif not path.is_file():
        yield Source(str(path), list(_in_folder(path)))
    elif path.suffix.lower() == ".zip" or zipfile.is_zipfile(path):
        with path.open("rb") as file:
            yield Source(str(path), list(archives.entries(file, path.name, MOST_ARCHIVED_FILES)))
    else:
        yield Source(str(path), [file_entry(path, path.name)])


def labels_entry(where: str) -> Entry:
    path = Path(where).expanduser()
    try:
        return file_entry(path.resolve(), path.name)
    except OSError as error:
        raise CertoError(f"The labels file {where} cannot be read: {error.strerror}.") from error


def _in_folder(folder: Path) -> Iterator[Entry | LeftOut]:
    """Certo's own data may lie inside it, and its previews are not new photos."""
    data = settings.DATA_DIR
    own = f"{data.relative_to(folder)}/" if folder in data.parents else None
    return (
        found
        for found in walk(folder)
        if not (own and isinstance(found, Entry) and found.name.startswith(own))
    )


def _in_bucket(prefix: str) -> Iterator[Entry]:
    for url, size, etag in s3.list_objects(prefix):
        name = url.removeprefix(prefix)
        if not url.endswith("/") and not is_clutter(name):
            yield Entry(name, size, etag, partial(s3.open_object, url), url)
