"""Roboflow's `_classes.csv`: the file name, then a column of 0 and 1 for each tag."""

from collections.abc import Collection, Iterator

from tagging.engine.labels.label import Found, LeftOut, is_tag_field, one_of
from tagging.engine.labels.table import Table

MARKS = {"0", "1", ""}


def recognises(table: Table, questions: Collection[str]) -> bool:
    """Columns of 0 and 1 that are named after questions are a spreadsheet of yes/no answers."""
    tags = table.names[1:]
    marks = [cell in MARKS for _, cells in table.first_rows for cell in cells[1:]]
    return (
        table.file_column == 0
        and len(tags) > 1
        and not any(name in questions or is_tag_field(name) for name in tags)
        and sum(marks) > 0.75 * len(marks)
    )


def read(table: Table, questions: Collection[str]) -> Iterator[Found]:
    for place, (file, *marks) in table.rows():
        if len(marks) >= len(table.header) or not MARKS.issuperset(marks):
            yield LeftOut(place, "It does not have a 0 or a 1 under each tag.")
            continue
        marked = [tag for tag, mark in zip(table.header[1:], marks, strict=True) if mark == "1"]
        # Roboflow gives the photos without a class a column of their own.
        yield one_of(place, file, [tag for tag in marked if tag != "Unlabeled"])
