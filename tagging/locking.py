"""The one lock under which a project's photos, answers and settings change."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.db import connection, transaction
from django.db.models import F

from tagging.engine.errors import CertoError
from tagging.models import Project

# A writer that finds SQLite locked sleeps for longer and longer, so one process's threads queue here.
_sqlite_turn = threading.RLock()


@contextmanager
def changing(project_id: int) -> Iterator[int]:
    """A transaction that excludes the project's other writers, and yields the project's next version.

    An UPDATE locks the row on PostgreSQL and the database on SQLite, so races have one outcome on both.
    Versions are therefore handed out in commit order, and a reader that follows them misses no change.
    Keep what happens inside short: nothing is decoded, inferred or fetched here.
    """
    queues = connection.vendor == "sqlite" and not connection.in_atomic_block
    with _sqlite_turn if queues else nullcontext(), transaction.atomic():
        project = Project.objects.filter(pk=project_id)
        if not project.update(version=F("version") + 1):
            raise CertoError("The project has been deleted.")
        yield project.values_list("version", flat=True).get()
