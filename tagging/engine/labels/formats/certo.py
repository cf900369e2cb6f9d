"""Certo's own export, as CSV or JSON Lines: one row for each photo and question."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from sys import intern

from tagging.engine.errors import CertoError
from tagging.engine.labels.formulas import as_written
from tagging.engine.labels.label import Found, Label, LeftOut, loose
from tagging.engine.labels.table import Table

SHA256 = re.compile(r"[0-9a-f]{64}")
MODEL_COLUMNS = {"suggestion", "probability", "margin", "confidence", "abstain", "sha256"}


def recognises(table: Table, questions: Collection[str]) -> bool:
    return "tag" in table.names and ("question" in table.names or "suggestion" in table.names)


def read(table: Table, questions: Collection[str]) -> Iterator[Found]:
    names = [name.replace(" ", "_") for name in table.names]
    if "source" not in names and MODEL_COLUMNS.intersection(names):
        raise CertoError("Without its “source” column, human tags cannot be told from automatic ones.")
    for place, cells in table.rows():
        written = [as_written(cell) for cell in cells] if table.escapes_formulas else cells
        yield _label(place, written[table.file_column], dict(zip(names, written, strict=False)))


def _label(place: str, file: str, row: Mapping[str, str]) -> Found:
    source, tag = loose(row.get("source", "")), intern(row["tag"])
    label = Label(place, file, tag, intern(row.get("question", "")))
    if source == "human":
        label.tag = tag or None
        add_authorship(label, row)
    elif source and tag != row.get("suggestion", tag):
        return LeftOut(place, "Its automatic tag was edited: set its source to “human” if a person chose it.")
    elif source:
        label.tag, label.automatic = "", True
    add_identity(label, row)
    return label


def add_identity(label: Label, fields: Mapping[str, str]) -> None:
    label.group = fields.get("group", "")
    if SHA256.fullmatch(sha256 := fields.get("sha256", "")):
        label.sha256 = sha256


def add_authorship(label: Label, fields: Mapping[str, str]) -> None:
    label.tagged_by, label.origin = intern(fields.get("tagged_by", "")), intern(fields.get("origin", ""))
    # A spreadsheet may have rewritten the time, which is no reason to lose the tag.
    with suppress(ValueError):
        moment = datetime.fromisoformat(fields.get("tagged_at", ""))
        label.tagged_at = moment if moment.tzinfo else None
