"""FiftyOne's `labels.json`: `classes`, and `labels` by path without its extension."""

import re
from collections.abc import Iterator
from typing import Any, BinaryIO

import ijson

from tagging.engine.labels.label import Found, LeftOut, one_of

INDEX = re.compile(r"([0-9]{1,9})(\.0+)?")


def read(file: BinaryIO) -> Iterator[Found]:
    start = file.tell()
    classes = [str(name) for name in ijson.items(file, "classes.item")]
    file.seek(start)
    for path, value in ijson.kvitems(file, "labels"):
        place = f"entry {path}"
        try:
            tags = [_tag(one, classes) for one in (value if isinstance(value, list) else [value])]
        except LookupError:
            yield LeftOut(place, f"Its label is neither a name nor one of the {len(classes)} classes.")
        else:
            yield one_of(place, path, [tag for tag in tags if tag])


def _tag(value: Any, classes: list[str]) -> str:
    label = value["label"] if isinstance(value, dict) else value
    index = INDEX.fullmatch(str(label))
    # A number in quotes is a name, unless there are classes and none is called that.
    if label is None or (isinstance(label, str) and not (index and classes and label not in classes)):
        return (label or "").strip()
    if not index:
        raise LookupError(label)
    return classes[int(index[1])].strip()
