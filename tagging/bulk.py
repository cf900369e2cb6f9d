"""The two places where the ORM, and not the database, would take most of a refit's time."""

import json
from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.db.models import Model, QuerySet


def read_binary(rows: QuerySet[Any, Any]) -> list[tuple[Any, ...]]:
    """A `values_list` of numbers and bytes. Django would have PostgreSQL send the bytes as hexadecimal."""
    if connection.vendor != "postgresql":
        return list(rows)
    # Imported late, since an install on SQLite never needs it.
    import psycopg

    connection.ensure_connection()
    with connection.wrap_database_errors, psycopg.Cursor(connection.connection) as cursor:
        return cursor.execute(*rows.query.sql_with_params(), binary=True).fetchall()


def update_rows(model: type[Model], rows: Sequence[dict[str, Any]]) -> None:
    """Each row has `id` and the same other columns, with values that JSON can hold."""
    if not rows:
        return
    quote = connection.ops.quote_name
    table, columns = quote(model._meta.db_table), [column for column in rows[0] if column != "id"]
    if connection.vendor == "postgresql":
        source, value = f"jsonb_populate_recordset(NULL::{table}, %s::jsonb)", "given.{}"
    else:
        source, value = "json_each(%s)", "json_extract(given.value, '$.{}')"
    changes = ", ".join(f"{quote(column)} = {value.format(column)}" for column in columns)
    with connection.cursor() as cursor:
        cursor.execute(
            f"UPDATE {table} SET {changes} FROM {source} AS given WHERE {table}.id = {value.format('id')}",
            [json.dumps(rows)],
        )
