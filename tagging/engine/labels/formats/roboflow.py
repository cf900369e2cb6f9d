"""Roboflow's `_classes.csv`: the file name, and a column of 0 and 1 for each tag."""

from collections.abc import Collection, Iterator

from tagging.engine.labels.formats.spreadsheet import GROUP_COLUMNS
from tagging.engine.labels.label import Found, LeftOut, is_tag_field, one_of
from tagging.engine.labels.table import Table

MARKS = {"0": False, "0.0": False, "": False, "1": True, "1.0": True}
# Roboflow gives the photos without a class a column of their own.
NO_CLASS = "unlabeled"
NOT_CLASSES = {"", "id", "index", "#", *GROUP_COLUMNS}


def recognises(table: Table, questions: Collection[str]) -> bool:
    """Columns of 0 and 1 that are named after questions are a spreadsheet of yes/no answers."""
    tags = [table.names[column] for column in _marked_columns(table)]
    asked = sum(name in questions for name in tags)
    return len(tags) > max(1, 2 * asked) and not any(map(is_tag_field, table.names))


def read(table: Table, questions: Collection[str]) -> Iterator[Found]:
    columns = _marked_columns(table)
    for place, cells in table.rows():
        if len(cells) > len(table.header) or any(cells[column] not in MARKS for column in columns):
            yield LeftOut(place, "It does not have a 0 or a 1 under each tag.")
        else:
            tags = [table.header[column] for column in columns if MARKS[cells[column]]]
            yield one_of(place, cells[table.file_column], [tag for tag in tags if tag.lower() != NO_CLASS])


def _marked_columns(table: Table) -> list[int]:
    def is_marked(column: int) -> bool:
        filled = [cells[column] for _, cells in table.first_rows if column < len(cells) and cells[column]]
        return 2 * sum(cell in MARKS for cell in filled) > len(filled)

    return [
        column for column, name in enumerate(table.names) if name not in NOT_CLASSES and is_marked(column)
    ]
