"""Fetching from a web server that the config names."""

from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import urllib3
from urllib3.exceptions import HTTPError

from tagging.connector.config import is_local
from tagging.engine.errors import CertoError

CONNECTIONS = 4
TIMEOUT = urllib3.Timeout(connect=10, read=30)
RETRIES = urllib3.Retry(2, backoff_factor=0.3, respect_retry_after_header=False)

_pool = urllib3.PoolManager(maxsize=CONNECTIONS, timeout=TIMEOUT, retries=RETRIES)


def require_tls(url: str) -> None:
    parts = urlsplit(url)
    if parts.scheme != "https" and not (parts.scheme == "http" and is_local(parts.hostname)):
        raise CertoError(f"The address of {parts.hostname or url} must begin with https://.")


@contextmanager
def open_url(url: str) -> Iterator[urllib3.BaseHTTPResponse]:
    """Raises ConnectionError if the server is away, and CertoError if it will not give this one address."""
    try:
        # A redirect could lead anywhere, and the config has named only this server.
        with _pool.request("GET", url, redirect=False, preload_content=False) as response:
            if response.status != 200:
                raise CertoError(f"{urlsplit(url).hostname} answered with status {response.status}.")
            try:
                yield response
            except HTTPError as error:
                raise CertoError(f"{urlsplit(url).hostname} broke off its answer.") from error
    except HTTPError as error:
        cause = getattr(error, "reason", error)
        raise ConnectionError(f"{urlsplit(url).hostname} cannot be reached: {cause}") from error
