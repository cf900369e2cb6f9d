"""The originals in a folder for each tag, with a `labels.csv` from which they re-import exactly."""

import io
import re
import tempfile
import time
import zipfile
from collections.abc import Iterable, Iterator
from posixpath import splitext
from typing import BinaryIO, cast

from tagging import files
from tagging.engine.labels.formats.folders import AUTOMATIC_MARK, NONE_OF_THESE, UNTAGGED
from tagging.engine.recipe import fold
from tagging.engine.streams import CHUNK
from tagging.exports.rows import Row, read_rows_with_locations
from tagging.exports.spreadsheet import csv_lines
from tagging.models import Photo, Project, Source

Member = tuple[str, BinaryIO]
"""A path, and its content, which is open until the next member is asked for."""

MANIFEST = "labels.csv"
MISSING = "missing.csv"
# What Windows, macOS or Linux refuses in a name, or would hide or take for another folder.
UNSAFE = re.compile(
    r'[<>:"/\\|?*\x00-\x1f]|^[. ]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.IGNORECASE
)
MOST_NAME_BYTES = 150


def members(project: Project) -> Iterator[Member]:
    by_question = project.questions.count() > 1
    taken = {hash(MANIFEST), hash(MISSING)}
    with _Sheet() as manifest, _Sheet() as missing:
        for row, location in read_rows_with_locations(project):
            try:
                original = files.open_original(Photo(project=project, sha256=row.sha256, location=location))
            except files.MISSING:
                missing.add(row)
                continue
            path = _free_path(row, by_question, taken)
            manifest.add(row._replace(file_name=path))
            with original:
                yield path, original
        yield MANIFEST, manifest.rewound()
        if missing.rows:
            yield MISSING, missing.rewound()


def zipped(contents: Iterable[Member]) -> Iterator[bytes]:
    """Not compressed, since photos already are."""
    sink = _Sink()
    with zipfile.ZipFile(sink, "w") as archive:
        for name, content in contents:
            with archive.open(zipfile.ZipInfo(name, time.localtime()[:6]), "w") as member:
                while chunk := content.read(CHUNK):
                    member.write(chunk)
                    yield sink.drain()
    yield sink.drain()


def _free_path(row: Row, by_question: bool, taken: set[int]) -> str:
    """`taken` holds hashes and not names, to stay small. A false match only lengthens a name."""
    tag = _safe(row.tag) if row.tag else NONE_OF_THESE if row.source else UNTAGGED
    folder = f"{_safe(row.question)}/{tag}" if by_question else tag
    stem, extension = splitext(row.file_name.rpartition("/")[2].replace(AUTOMATIC_MARK, ""))
    ending = AUTOMATIC_MARK * (row.source == Source.AUTO) + _safe(f"x{extension[:10]}")[1:]
    path, copy = f"{folder}/{_safe(stem)}{ending}", 1
    while hash(fold(path)) in taken:
        path, copy = f"{folder}/{_safe(stem)}-{row.sha256[:8]}{f'-{copy}' * (copy > 1)}{ending}", copy + 1
    taken.add(hash(fold(path)))
    return path


def _safe(name: str) -> str:
    return UNSAFE.sub("_", name.encode()[:MOST_NAME_BYTES].decode(errors="ignore")) or "_"


class _Sheet:
    """Rows that wait on disk until the last photo has been written."""

    def __enter__(self) -> "_Sheet":
        self._file = tempfile.TemporaryFile()
        self._file.writelines(map(str.encode, csv_lines([Row._fields])))
        self.rows = 0
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def add(self, row: Row) -> None:
        self._file.writelines(map(str.encode, csv_lines([row])))
        self.rows += 1

    def rewound(self) -> BinaryIO:
        self._file.seek(0)
        return cast(BinaryIO, self._file)


class _Sink(io.BytesIO):
    """It cannot tell its position, so zipfile never goes back to what has been sent."""

    def tell(self) -> int:
        raise OSError

    def drain(self) -> bytes:
        written = self.getvalue()
        self.seek(0)
        self.truncate()
        return written
