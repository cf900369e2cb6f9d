"""One POST, to an allowed address only. `http.client` follows no redirect and knows of no proxy."""

import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit

from django.utils.encoding import iri_to_uri

from tagging.engine.errors import CertoError
from tagging.webhooks.addresses import is_allowed

TIMEOUT_SECONDS = 10
PORTS = {"http": 80, "https": 443}
# A host may have many addresses, and each that is down costs a timeout.
ADDRESSES_TRIED = 3


class NotDelivered(CertoError):
    """The receiver did not accept the message."""


def post(url: str, headers: dict[str, str], body: bytes) -> None:
    try:
        status = _exchange(url, headers, body)
    except TimeoutError as error:
        raise NotDelivered(f"The receiver did not answer within {TIMEOUT_SECONDS} seconds.") from error
    except (OSError, ValueError) as error:
        raise NotDelivered(f"The receiver cannot be reached ({error}).") from error
    except HTTPException as error:
        raise NotDelivered("The receiver's answer is not HTTP.") from error
    if not 200 <= status < 300:
        redirect = ", and redirects are not followed" if 300 <= status < 400 else ""
        raise NotDelivered(f"The receiver answered with status {status}{redirect}.")


def _exchange(url: str, headers: dict[str, str], body: bytes) -> int:
    parts = urlsplit(url)
    host, port = parts.hostname or "", parts.port or PORTS[parts.scheme]
    target = iri_to_uri(parts._replace(scheme="", netloc="", fragment="").geturl()) or "/"
    with closing(HTTPConnection(host, port)) as connection:
        connection.default_port = PORTS[parts.scheme]
        connection.sock = _connect(host, port)
        if parts.scheme == "https":
            connection.sock = _tls().wrap_socket(connection.sock, server_hostname=host)
        with _deadline(connection.sock):
            connection.request("POST", target, body, headers)
            return connection.getresponse().status


def _connect(host: str, port: int) -> socket.socket:
    """The name is looked up once, so the address that was checked is the one that is connected to."""
    addresses = [str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    if not all(map(is_allowed, addresses)):
        raise NotDelivered(f"{host} is a private address, and is not in CERTO_WEBHOOK_NETWORKS.")
    *first, last = addresses[:ADDRESSES_TRIED]
    for address in first:
        with suppress(OSError):
            return socket.create_connection((address, port), TIMEOUT_SECONDS)
    return socket.create_connection((last, port), TIMEOUT_SECONDS)


@contextmanager
def _deadline(connected: socket.socket) -> Iterator[None]:
    """A socket's own timeout starts again with each byte, so it would never stop an answer that trickles."""
    expired = threading.Event()

    def cut() -> None:
        expired.set()
        with suppress(OSError):
            connected.shutdown(socket.SHUT_RDWR)

    timer = threading.Timer(TIMEOUT_SECONDS, cut)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        if expired.is_set():
            raise TimeoutError


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()
