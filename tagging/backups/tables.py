"""Any model's rows as lines of JSON, and back, with nothing rounded on the way.

Django's dumpdata drops microseconds, and its loaddata holds a whole file in memory and saves row by row.
"""

import base64
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.apps import apps as installed
from django.apps.registry import Apps
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Model
from more_itertools import chunked

CHUNK = 1000
# `migrate` fills some of these itself, and the others describe only the running install.
LEFT_OUT = {
    *("contenttypes", "auth.permission", "auth.user_user_permissions", "auth.group_permissions"),
    *("sessions", "axes", "tagging.worker", "tagging.leftover"),
}


def kept_models(apps: Apps = installed) -> dict[str, type[Model]]:
    return {
        model._meta.label_lower: model
        for model in apps.get_models(include_auto_created=True)
        if not model._meta.proxy and not {model._meta.app_label, model._meta.label_lower} & LEFT_OUT
    }


@contextmanager
def snapshot() -> Iterator[None]:
    """Every read inside sees one moment, and holds up no writer, as atomic() would on SQLite."""
    begin = "BEGIN DEFERRED" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ"
    with connection.cursor() as cursor:
        cursor.execute(begin)
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def dump(model: type[Model]) -> Iterator[bytes]:
    """A line with the names of the fields, and then a line for each row."""
    names = [field.attname for field in model._meta.concrete_fields]
    encode = json.JSONEncoder(default=_as_text, separators=(",", ":")).encode
    yield f"{encode(names)}\n".encode()
    for row in model._base_manager.order_by("pk").values_list(*names).iterator(CHUNK):
        yield f"{encode(row)}\n".encode()


def load(model: type[Model], lines: Iterable[bytes]) -> int:
    """The caller's transaction defers foreign keys, so tables can come in any order."""
    database = connections[DEFAULT_DB_ALIAS]
    rows = map(json.loads, lines)
    fields: list[Any] = [model._meta.get_field(name) for name in next(rows)]
    table, *columns = map(database.ops.quote_name, [model._meta.db_table, *(f.column for f in fields)])
    insert = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(fields))})"

    def prepared(row: list[Any]) -> list[Any]:
        pairs = zip(fields, row, strict=True)
        return [field.get_db_prep_save(field.to_python(value), database) for field, value in pairs]

    count = 0
    with database.cursor() as cursor:
        for chunk in chunked(rows, CHUNK):
            cursor.executemany(insert, [prepared(row) for row in chunk])
            count += len(chunk)
        for statement in database.ops.sequence_reset_sql(no_style(), [model]):
            cursor.execute(statement)
    return count


def _as_text(value: object) -> str:
    """In the form that the value's field reads with to_python()."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)
