"""Which reader a labels file goes to. Its content decides, since tools and people rename files."""

import codecs
import json
import re
from collections.abc import Collection, Iterator
from typing import BinaryIO

import ijson

from tagging.engine.errors import CertoError
from tagging.engine.labels.formats import (
    certo,
    cvat,
    fiftyone,
    label_studio,
    label_studio_csv,
    roboflow,
    spreadsheet,
)
from tagging.engine.labels.label import Found, loose
from tagging.engine.labels.table import Table, csv_table, json_lines_table, workbook_tables

# The first that recognises a table reads it, and any other table is a plain spreadsheet.
TABLE_FORMATS = (certo, label_studio_csv, roboflow)

START_BYTES = 1 << 16
JSON_ARRAY = re.compile(rb"\s*\[\s*[{\]]")


def read_labels(file: BinaryIO, name: str, questions: Collection[str] = ()) -> Iterator[Found]:
    """`questions` are the names by which a column may refer to a question. Each place starts with `name`."""
    found = None
    try:
        for found in _read(file, {loose(question) for question in questions}):
            found.place = f"{name}, {found.place}"
            yield found
        if found is None:
            raise CertoError("It holds no labels in a format that Certo knows.")
    except (ijson.JSONError, UnicodeError) as error:
        raise CertoError(
            f"{name} cannot be read as labels. It is not valid JSON in UTF-8, or is cut short."
        ) from error
    except CertoError as error:
        raise CertoError(f"{name} cannot be read as labels. {error}") from error


def _read(file: BinaryIO, questions: Collection[str]) -> Iterator[Found]:
    raw = file.read(START_BYTES)
    start = raw.removeprefix(codecs.BOM_UTF8)
    file.seek(len(raw) - len(start))
    if not start.strip():
        raise CertoError("It is empty.")
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise CertoError("It is an old or password-protected Excel file: save it as .xlsx or CSV.")
    if start.lstrip().startswith(b"<"):
        yield from cvat.read(file)
    elif JSON_ARRAY.match(start):
        yield from label_studio.read(file)
    elif start.lstrip().startswith(b"{") and not _is_json_lines(start):
        yield from fiftyone.read(file)
    else:
        file.seek(0)
        for table in _tables(file, start):
            known = next(
                (known for known in TABLE_FORMATS if known.recognises(table, questions)), spreadsheet
            )
            yield from known.read(table, questions)


def _tables(file: BinaryIO, start: bytes) -> list[Table]:
    if start.startswith(b"PK\x03\x04"):
        return workbook_tables(file)
    return [json_lines_table(file) if start.lstrip().startswith(b"{") else csv_table(file)]


def _is_json_lines(start: bytes) -> bool:
    try:
        return not isinstance(json.loads(start.lstrip().splitlines()[0]).get("labels"), dict)
    except (ValueError, RecursionError):
        return False
