"""The one lock under which a project's photos, answers and settings change."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from types import MappingProxyType

from django.db import connection, transaction

from tagging.engine.errors import CertoError

_sqlite_turn = threading.RLock()
# The version of each project whose lock this thread holds.
_held: ContextVar[Mapping[int, int]] = ContextVar("held", default=MappingProxyType({}))


@contextmanager
def changing(project_id: int) -> Iterator[int]:
    """A transaction that excludes the project's other writers, and yields the project's next version.

    An UPDATE locks the row on PostgreSQL and the database on SQLite, so races have one outcome on both.
    Versions are therefore handed out in commit order, and a reader that follows them misses no change.
    Keep what happens inside short: nothing is decoded, inferred or fetched here. Inside another for the same
    project it is part of that one, so an error from it must end them both.
    """
    if project_id in (held := _held.get()):
        yield held[project_id]
        return
    with turn_to_write(), transaction.atomic():
        version = _next_version(project_id)
        token = _held.set({**held, project_id: version})
        try:
            yield version
        finally:
            _held.reset(token)


def turn_to_write() -> AbstractContextManager[object]:
    """A writer that finds SQLite locked sleeps for longer and longer, so one process's threads queue here."""
    return _sqlite_turn if connection.vendor == "sqlite" and not connection.in_atomic_block else nullcontext()


def _next_version(project_id: int) -> int:
    # Every write pays for these, and other writers wait while the ORM would be composing them.
    with connection.cursor() as cursor:
        cursor.execute("UPDATE tagging_project SET version = version + 1 WHERE id = %s", [project_id])
        if not cursor.rowcount:
            raise CertoError("The project has been deleted.")
        cursor.execute("SELECT version FROM tagging_project WHERE id = %s", [project_id])
        return cursor.fetchone()[0]
