"""Connections to the live database: verified TLS unless it is local, and read-only unless asked."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import certifi
import sqlalchemy
from sqlalchemy import URL, Connection, NullPool
from sqlalchemy.exc import ArgumentError, DBAPIError

from tagging.connector.config import Config, Database, is_local
from tagging.engine.errors import CertoError

CONNECT_SECONDS = 10
LOCK_SECONDS = 5

DRIVERS = {
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mysql+pymysql",
    "sqlite": "sqlite",
}
# Each opens every transaction. PostgreSQL's end with it, or PgBouncer would pass them on to the live system.
READ_ONLY = {
    "postgresql": ["SET TRANSACTION READ ONLY, ISOLATION LEVEL REPEATABLE READ"],
    "mysql": ["SET SESSION TRANSACTION READ ONLY, ISOLATION LEVEL REPEATABLE READ"],
    "sqlite": ["PRAGMA query_only = ON"],
}
# Certo gives way to whoever holds a row, and MySQL must refuse a value rather than store something else.
WRITABLE = {
    "postgresql": [f"SET LOCAL lock_timeout = '{LOCK_SECONDS}s'"],
    "mysql": [f"SET innodb_lock_wait_timeout = {LOCK_SECONDS}, sql_mode = 'STRICT_ALL_TABLES'"],
    "sqlite": [],
}


class LiveDatabase:
    def __init__(self, config: Config) -> None:
        url = _url(config)
        self.name = (url.database or "").rpartition("/")[2]
        options = connect_options(url, config.database)
        # With no pool, Certo holds none of the server's connections while it fetches or embeds.
        self._engine = sqlalchemy.create_engine(url, poolclass=NullPool, connect_args=options)

    @contextmanager
    def connect(self, purpose: str, writable: bool = False) -> Iterator[Connection]:
        """`purpose` completes the sentence “Certo could not …” if the database refuses anything."""

        def open_transaction(connection: Connection) -> None:
            for statement in (WRITABLE if writable else READ_ONLY)[self._engine.name]:
                connection.exec_driver_sql(statement)

        try:
            with self._engine.connect() as connection:
                sqlalchemy.event.listen(connection, "begin", open_transaction)
                yield connection
        except DBAPIError as error:
            raise CertoError(f"Certo could not {purpose}: {reason(error)}.") from error


def run_query(connection: Connection, query: str) -> sqlalchemy.CursorResult[Any]:
    """A user's query, streamed, and passed on as typed: `%` and `:` are not placeholders."""
    result = connection.exec_driver_sql(query, execution_options={"no_parameters": True, "yield_per": 1000})
    if not result.returns_rows:
        raise CertoError(f"This is not a SELECT: {query}")
    return result


def reason(error: DBAPIError) -> str:
    """The database's own first line, without the statement and its values."""
    message = error.orig.args[-1] if error.orig and error.orig.args else error.orig
    return str(message).partition("\n")[0].rstrip(".")


def connect_options(url: URL, database: Database) -> dict[str, Any]:
    if url.drivername == "sqlite":
        return {"timeout": LOCK_SECONDS}
    options: dict[str, Any] = {"connect_timeout": CONNECT_SECONDS}
    if not (_is_remote(url) if database.tls is None else database.tls):
        return options
    authorities = str(database.ca_file or certifi.where())
    if url.get_backend_name() == "postgresql":
        return options | {"sslmode": "verify-full", "sslrootcert": authorities}
    try:
        return options | {"ssl": ssl.create_default_context(cafile=authorities)}
    except OSError as error:
        raise CertoError(f"The ca_file {authorities} cannot be read: {error.strerror}.") from error


def _is_remote(url: URL) -> bool:
    # Without a host, libpq may take one from the environment. On a Unix socket it ignores the TLS options.
    if url.query.keys() & {"host", "hostaddr", "service"} or not url.host:
        return "unix_socket" not in url.query
    return not is_local(url.host)


def _url(config: Config) -> URL:
    try:
        url = sqlalchemy.make_url(config.database.url)
        url = url.set(drivername=DRIVERS[url.get_backend_name()], password=config.database.password)
    except (ArgumentError, KeyError, ValueError):
        # The cause is left off, since it would show the password.
        raise CertoError(
            "The database url must be like postgresql://USER@HOST/NAME, mysql://USER@HOST/NAME or sqlite:///FILE."
        ) from None
    if "@" in (url.host or ""):
        raise CertoError("The database url has a second @; give the password under its own key, password.")
    if url.drivername != "sqlite":
        return url
    if not (file := config.path(url.database or "")).is_file():
        raise CertoError(f"There is no SQLite database at {file}.")
    return url.set(database=str(file))
