"""Label Studio's CSV: a spreadsheet with a row for each annotation, and addresses for file names."""

from collections.abc import Collection, Iterator

from tagging.engine.labels.formats import spreadsheet
from tagging.engine.labels.formats.label_studio import located
from tagging.engine.labels.label import Found, Label, LeftOut
from tagging.engine.labels.table import Table


def recognises(table: Table, questions: Collection[str]) -> bool:
    return "annotation id" in table.names or {"image", "annotator"} <= set(table.names)


def read(table: Table, questions: Collection[str]) -> Iterator[Found]:
    for found in spreadsheet.read(table, questions):
        # One choice is written as it is, and several choices or a drawn region as JSON.
        if isinstance(found, Label) and found.tag and found.tag.startswith(('{"', '[{"', '["')):
            yield LeftOut(found.place, "It holds several choices or a region, and Certo takes one tag.")
        else:
            yield located(found)
