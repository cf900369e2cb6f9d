"""The live table's tag column. The only statement that ever changes the live database is built here."""

from typing import Any

import sqlalchemy
from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError
from sqlalchemy.types import NullType

from tagging.connector.config import Write
from tagging.connector.database import reason
from tagging.connector.queries import cell_text
from tagging.engine.errors import CertoError


class Refused(CertoError):
    """The database turned one update down, and nothing was changed."""


class TagColumn:
    def __init__(self, connection: Connection, config: Write) -> None:
        self._connection = connection
        self._id = sqlalchemy.column(config.id_column, NullType())
        self._tag = sqlalchemy.column(config.tag_column, NullType())
        schema, _, name = config.table.rpartition(".")
        self._table = sqlalchemy.table(name, self._id, self._tag, schema=schema or None)

    def check(self) -> None:
        """Fails if the table or one of the columns is not there."""
        with self._connection.begin():
            self._connection.execute(sqlalchemy.select(self._table).limit(0))

    def read(self, key: str) -> list[str | None]:
        """The cell of the row with this id: one item, or none if the row is gone."""
        with self._connection.begin():
            query = sqlalchemy.select(self._tag).where(self._id == _untyped(key)).limit(2)
            cells = self._connection.scalars(query).all()
        self._require_one(key, len(cells))
        return [None if cell is None else cell_text(cell) for cell in cells]

    def swap(self, key: str, before: str | None, after: str | None) -> bool:
        """Set the cell only if it still holds `before`, so that a person's tag given a moment ago wins."""
        unchanged = self._tag.is_(None) if before is None else self._tag == _untyped(before)
        update = self._table.update().where(self._id == _untyped(key), unchanged)
        with self._connection.begin():
            try:
                changed = self._connection.execute(update.values({self._tag: _untyped(after)})).rowcount
            except DBAPIError as error:
                if error.connection_invalidated:
                    raise
                raise Refused(reason(error)) from error
            self._require_one(key, changed)
        return bool(changed)

    def _require_one(self, key: str, count: int) -> None:
        if count > 1:
            raise CertoError(f"Several rows have the {self._id.name} {key}; id_column must be unique.")


def _untyped(text: str | None) -> sqlalchemy.BindParameter[Any]:
    """With no cast, the database reads it as the column's type, be that a number, a UUID or an enum."""
    return sqlalchemy.bindparam(None, text, NullType())
