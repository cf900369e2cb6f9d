"""The formats that a project's tags can leave in."""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from more_itertools import chunked

from tagging.exports import folders, label_studio
from tagging.exports.rows import Row, read_rows
from tagging.exports.spreadsheet import csv_lines
from tagging.models import Project

LINES_PER_CHUNK = 500


class Format(NamedTuple):
    extension: str
    media_type: str
    chunks: Callable[[Project], Iterator[bytes]]


def _csv(project: Project) -> Iterator[bytes]:
    return _encoded(csv_lines(chain([Row._fields], read_rows(project))))


def _json_lines(project: Project) -> Iterator[bytes]:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    return _encoded(encode(row._asdict()) + "\n" for row in read_rows(project))


def _folders(project: Project) -> Iterator[bytes]:
    return folders.zipped(folders.members(project))


def _label_studio(project: Project) -> Iterator[bytes]:
    return _encoded(label_studio.lines(read_rows(project)))


def _encoded(lines: Iterable[str]) -> Iterator[bytes]:
    return ("".join(some).encode() for some in chunked(lines, LINES_PER_CHUNK))


FORMATS = {
    "csv": Format("csv", "text/csv; charset=utf-8", _csv),
    "jsonl": Format("jsonl", "application/jsonl", _json_lines),
    "folders": Format("zip", "application/zip", _folders),
    "label-studio": Format("json", "application/json", _label_studio),
}
