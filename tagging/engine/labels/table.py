"""Finding the table in a CSV, Excel or JSON Lines file, however it was saved."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any, BinaryIO

import charset_normalizer

from tagging.engine.errors import CertoError
from tagging.engine.labels.label import loose

Row = tuple[str, list[str]]
"""Its place, and its cells."""

# In order of preference, and without the spaces that people may or may not put in them.
FILE_COLUMNS = (
    *("filename", "file", "filepath", "path", "imagepath", "imagename", "imagefile", "image", "imageurl"),
    *("photopath", "photoname", "photofile", "photo", "img", "picture"),
)
PHOTO_NAME = re.compile(r"\.(jpe?g|png|webp|hei[cf]|avif|tiff?|bmp|gif|mpo)$", re.IGNORECASE)
ROWS_SEARCHED = 50
MOST_UNPACKED_BYTES = 500_000_000
NO_TABLE = "It has no column of file names: give it a header row such as “file_name,label”."


@dataclass(frozen=True)
class Table:
    header: list[str]
    file_column: int
    first_rows: list[Row]
    later_rows: Iterator[Row]
    escapes_formulas: bool = True

    @property
    def names(self) -> list[str]:
        return [loose(name) for name in self.header]

    def column(self, names: Collection[str]) -> int | None:
        return next((index for index, name in enumerate(self.names) if name in names), None)

    def rows(self) -> Iterator[Row]:
        """Each has a cell for every column, and more only if it has text past the last."""
        for place, cells in chain(self.first_rows, self.later_rows):
            # Files that were joined together repeat their header.
            if cells != self.header:
                yield place, cells + [""] * (len(self.header) - len(cells))


def csv_table(file: BinaryIO) -> Table:
    text = _text(file)
    start = "".join(islice(text, ROWS_SEARCHED))
    delimiter = max(",;\t|", key=lambda candidate: _fit(start, candidate))
    text.seek(0)
    if table := _find_table(_csv_rows(text, delimiter)):
        return table
    raise CertoError(NO_TABLE)


def workbook_tables(file: BinaryIO) -> list[Table]:
    """One for each visible sheet that has a column of file names."""
    # Imported late, since it is large and few imports need it.
    import openpyxl

    try:
        if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MOST_UNPACKED_BYTES:
            raise CertoError("It is too large a workbook: save it as CSV.")
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, OSError) as error:
        raise CertoError("It is not an Excel workbook (.xlsx), or it is damaged.") from error
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    found = [
        _find_table(_sheet_rows(sheet, f"sheet {sheet.title}, " * (len(sheets) > 1))) for sheet in sheets
    ]
    if tables := [table for table in found if table]:
        return tables
    raise CertoError(NO_TABLE)


def json_lines_table(file: BinaryIO) -> Table:
    header = list(dict.fromkeys(key for _, record in _records(file) for key in record))
    rows = ((place, [cell_text(record.get(key)) for key in header]) for place, record in _records(file))
    if table := _find_table(chain([("", header)], rows)):
        return replace(table, escapes_formulas=False)
    raise CertoError("Its lines have no “file_name”.")


def cell_text(value: Any) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _text(file: BinaryIO) -> io.TextIOWrapper:
    # Among all code pages, a short file's accents are often taken for another language's.
    found = charset_normalizer.from_fp(file, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if found is None:
        raise CertoError("It is not text that Certo can read: save it as CSV in UTF-8, or as .xlsx.")
    file.seek(0)
    return io.TextIOWrapper(file, "utf-8-sig" if found.encoding == "utf_8" else found.encoding, newline="")


def _fit(start: str, delimiter: str) -> tuple[bool, int]:
    """How well a delimiter serves. A title or a comma in a name would mislead csv.Sniffer."""
    try:
        rows = csv.reader(io.StringIO(start, newline=""), delimiter=delimiter, skipinitialspace=True)
        table = _find_table(("", cells) for cells in rows)
    except csv.Error:
        table = None
    return (_file_column(table.header) is not None, len(table.header)) if table else (False, 0)


def _csv_rows(text: io.TextIOWrapper, delimiter: str) -> Iterator[Row]:
    number = 0
    try:
        for number, cells in enumerate(
            csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True), 1
        ):
            yield f"row {number}", cells
    except csv.Error as error:
        raise CertoError(f"Row {number + 1} has a quotation mark that is not closed properly.") from error


def _sheet_rows(sheet: Any, prefix: str) -> Iterator[Row]:
    # Some programs write a wrong size, which would cut the table off.
    sheet.reset_dimensions()
    try:
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            yield f"{prefix}row {number}", [cell_text(value) for value in values]
    except (zipfile.BadZipFile, LookupError, ValueError, SyntaxError) as error:
        raise CertoError(f"Its sheet “{sheet.title}” is damaged.") from error


def _records(file: BinaryIO) -> Iterator[tuple[str, dict[str, Any]]]:
    file.seek(0)
    for number, line in enumerate(file, 1):
        if line.strip():
            try:
                yield f"line {number}", dict(json.loads(line).items())
            except (ValueError, AttributeError, RecursionError) as error:
                raise CertoError(f"Line {number} is not a JSON object.") from error


def _find_table(rows: Iterator[Row]) -> Table | None:
    """Whatever stands above the header is a title. Failing a header it knows, the file names show the way."""
    filled = ((place, tidy) for place, cells in rows if (tidy := _tidied(cells)))
    first = list(islice(filled, ROWS_SEARCHED))
    for index, (_, cells) in enumerate(first):
        if sum(map(bool, cells)) > 1 and (column := _file_column(cells)) is not None:
            return Table(cells, column, first[index + 1 :], filled)
    for index, (_, cells) in enumerate(first):
        column = next((at for at, cell in enumerate(cells) if PHOTO_NAME.search(cell)), None)
        if column is not None and len(cells) > 1:
            if index and len(first[index - 1][1]) >= len(cells):
                return Table(first[index - 1][1], column, first[index:], filled)
            header = ["label" if at != column else "file" for at in range(2)]
            return Table(header, column, first[index:], filled) if len(cells) == 2 else None
    return None


def _tidied(cells: list[str]) -> list[str]:
    tidy = [cell.strip().strip("\ufeff\u200b\x1a") for cell in cells]
    while tidy and not tidy[-1]:
        tidy.pop()
    return tidy


def _file_column(cells: list[str]) -> int | None:
    names = [loose(cell).replace(" ", "") for cell in cells]
    return next((names.index(name) for name in FILE_COLUMNS if name in names), None)
