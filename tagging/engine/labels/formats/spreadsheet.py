"""A file column, a `label` column or one for each question, and perhaps `group`."""

from collections.abc import Collection, Iterator
from sys import intern

from tagging.engine.errors import CertoError
from tagging.engine.labels.label import Found, Label, LeftOut, is_tag_field
from tagging.engine.labels.table import Table

GROUP_COLUMNS = ("group", "group id", "reference")
# Columns that tools and people add, and that never hold a tag.
BOOKKEEPING = {
    *("", "id", "#", "no", "index", "split", "source", "sha256", "date", "width", "height"),
    *("note", "notes", "comment", "comments", "remark", "remarks", "description", "caption", "text"),
    *("annotator", "annotation id", "created at", "updated at", "lead time", "agreement"),
    *("suggestion", "prediction", "probability", "margin", "confidence", "abstain"),
    *("tagged by", "tagged at", "origin", *GROUP_COLUMNS),
}
# How a spreadsheet shows a formula that failed, and how programs write a missing value.
NO_VALUE = {
    *("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"),
    *("NaN", "nan", "NULL"),
}
# As a tag, "not applicable" may well be meant.
NO_GROUP = {*NO_VALUE, "NA", "N/A", "n/a", "-"}


def read(table: Table, questions: Collection[str]) -> Iterator[Found]:
    columns = _tag_columns(table, questions)
    group, source = table.column(GROUP_COLUMNS), table.column(["source"])
    if not columns and group is None:
        raise CertoError(f"It has no “label” column; its columns are {', '.join(table.header)}.")
    for place, cells in table.rows():
        if len(cells) > len(table.header):
            yield LeftOut(
                place, "It has more cells than the header; a comma in a name needs quotation marks."
            )
            continue
        file, reference = cells[table.file_column], "" if group is None else _value(cells[group], NO_GROUP)
        # An export of Certo's that has lost some of its columns is read here too.
        automatic = source is not None and cells[source].lower() in ("auto", "automatic")
        for column, question in columns.items():
            tag = "" if automatic else _value(cells[column], NO_VALUE)
            yield Label(place, file, tag, question, reference, automatic)
        if not columns:
            yield Label(place, file, "", group=reference)


def _value(cell: str, blanks: set[str]) -> str:
    return "" if cell in blanks else intern(cell)


def _tag_columns(table: Table, questions: Collection[str]) -> dict[int, str]:
    """Column to question. Unknown columns count only where nothing else can hold the tags."""
    others = {index: name for index, name in enumerate(table.names) if index != table.file_column}
    named = {index: table.header[index] for index, name in others.items() if name in questions}
    plain = [index for index, name in others.items() if is_tag_field(name) and index not in named]
    unknown = {index: table.header[index] for index, name in others.items() if name not in BOOKKEEPING}
    if len({others[index] for index in plain}) > 1:
        # "label" beside "category" is no reason to guess, unless one is called just that.
        plain = [index for index in plain if others[index] == "label"]
        if not plain:
            raise CertoError("Several of its columns could hold the tag: call the right one “label”.")
    return named | dict.fromkeys(plain, "") or unknown
