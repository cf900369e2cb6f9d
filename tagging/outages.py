"""Telling an outage, which passes and is nobody's mistake, from a bug."""

import errno

from django.db import InterfaceError, OperationalError

DISK_FULL = "The server's disk is full."
DATABASE_AWAY = "The database cannot be reached."
STORAGE_AWAY = "The photo storage cannot be reached."

OUTAGES = (OSError, OperationalError, InterfaceError)


def name_outage(error: BaseException | None) -> str | None:
    """In words for anyone, with no path or host in them. None if the error is not an outage."""
    if isinstance(error, OSError):
        return DISK_FULL if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) else STORAGE_AWAY
    if isinstance(error, OUTAGES):
        cause = error.__cause__
        code = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None)
        # SQLite's second code is for the index of its log, which it cannot grow. The last is PostgreSQL's.
        return DISK_FULL if code in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "53100") else DATABASE_AWAY
    return None
