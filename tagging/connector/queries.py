"""The two queries that a user wrote, and the rows that they give."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

from sqlalchemy import Connection

from tagging.connector.config import Config, as_text
from tagging.connector.database import LiveDatabase, run_query
from tagging.engine.errors import CertoError

CHUNK = 100
LONGEST_KEY = 255


class Found(NamedTuple):
    key: str
    image: str
    value: str
    """Blank if the row has no tag."""
    reference: str


class Snapshot(NamedTuple):
    total: int
    chunks: Iterator[list[Found]]
    """The tagged rows come first."""


@contextmanager
def snapshot(database: LiveDatabase, config: Config) -> Iterator[Snapshot]:
    """The rows go to a file, so that the server's transaction has ended before any image is fetched."""
    with TemporaryFile("w+") as spool:
        keys: set[str] = set()
        with database.connect("read the live database") as connection:
            for found in _rows(connection, config):
                # A row in both is tagged: on SQLite a person may empty it between the two queries.
                if found.key not in keys:
                    keys.add(found.key)
                    spool.write(json.dumps(found) + "\n")
        yield Snapshot(len(keys), _chunks(spool))


def cell_text(value: Any) -> str:
    text = value.decode(errors="backslashreplace") if isinstance(value, bytes) else as_text(value)
    return "" if value is None else str(text).replace("\0", "\ufffd")


def tag_value(cell: Any, empty: str) -> str:
    """What a cell of the tag column says; blank if that is no tag."""
    text = cell_text(cell).strip()
    return "" if text == empty else text


def _rows(connection: Connection, config: Config) -> Iterator[Found]:
    for row in _select(connection, "tagged", config.read.tagged, {"id", "image", "tag"}):
        if value := tag_value(row["tag"], config.write.empty):
            yield _found(row, value)
    for row in _select(connection, "untagged", config.read.untagged, {"id", "image"}):
        yield _found(row, "")


def _select(connection: Connection, name: str, query: str, needed: set[str]) -> Iterator[dict[str, Any]]:
    with run_query(connection, query) as result:
        columns = [column.lower() for column in result.keys()]  # noqa: SIM118
        if missing := sorted(needed - set(columns)):
            raise CertoError(
                f"The {name} query gives {', '.join(columns)}, but no column {missing[0]}; name one with AS."
            )
        for row in result:
            yield dict(zip(columns, row, strict=True))


def _found(row: Mapping[str, Any], value: str) -> Found:
    key = cell_text(row["id"])
    if isinstance(row["id"], bytes) or not 0 < len(key) <= LONGEST_KEY:
        raise CertoError(
            f"A row has the id {row['id']!r:.60}; an id must be a number, a UUID or a short text."
        )
    return Found(key, cell_text(row["image"]).strip(), value, cell_text(row.get("reference")))


def _chunks(spool: IO[str]) -> Iterator[list[Found]]:
    spool.seek(0)
    while lines := list(islice(spool, CHUNK)):
        yield [Found(*json.loads(line)) for line in lines]
