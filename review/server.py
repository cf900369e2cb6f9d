"""The web server. Waitress takes in a whole request before Django sees it, so slow phones hold no thread."""

import ctypes
import gc
import platform
from collections.abc import Mapping
from functools import cached_property
from importlib import import_module
from typing import Any

import waitress
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.core.wsgi import get_wsgi_application
from django.db import Error as DatabaseError
from django.db import close_old_connections
from django.http import parse_cookie
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from review.models import Token
from tagging.imports.from_page import MAX_ARCHIVE_BYTES

THREADS = 8
M_ARENA_MAX = -8
# What a request may hold beside its file.
FORM_BYTES = 1_000_000
# Far more than the forms that need no login.
STRANGER_BYTES = 64_000
# A browser keeps six open, so waitress's own limit of 100 would stall the seventeenth reviewer.
CONNECTIONS = 500
# Waitress drops these headers unless told to trust them, and takes the address that the last proxy added.
BEHIND_PROXY = {
    "url_scheme": "https",
    "trusted_proxy": "*",
    "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"},
}


class Body(OverflowableBuffer):
    """Keeps only the start of a stranger's request, which Django then refuses as it would the whole."""

    def __init__(self, overflow: int, headers: Mapping[str, str]) -> None:
        super().__init__(overflow)
        self.headers = headers

    def append(self, data: bytes) -> None:
        if len(self) < STRANGER_BYTES or self.sender_is_known:
            super().append(data)

    @cached_property
    def sender_is_known(self) -> bool:
        token = self.headers.get("AUTHORIZATION", "").partition(" ")[2].strip()
        session = parse_cookie(self.headers.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME)
        try:
            close_old_connections()
            return SESSION_KEY in SessionStore(session) or Token.objects.with_secret(token).exists()
        except DatabaseError:
            # The database may be back by the end of the request, which must then be whole.
            return True


class Parser(HTTPRequestParser):
    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = Body(self.adj.inbuf_overflow, self.headers)


class Channel(HTTPChannel):
    parser_class = Parser


def listen(host: str, port: int) -> Any:
    """A server that is ready to `run`. Raises OSError or ValueError if the address cannot be had."""
    _share_one_heap()
    sockets: dict[int, Any] = {}
    server = waitress.create_server(
        get_wsgi_application(),
        map=sockets,
        host=host,
        port=port,
        threads=THREADS,
        connection_limit=CONNECTIONS,
        asyncore_use_poll=True,
        max_request_body_size=MAX_ARCHIVE_BYTES + FORM_BYTES,
        **(BEHIND_PROXY if settings.BEHIND_HTTPS else {}),
    )
    for listener in sockets.values():
        listener.channel_class = Channel
    # What has been imported lasts for good, and the collector would stall a request to go over it.
    import_module(settings.ROOT_URLCONF)
    gc.freeze()
    return server


def _share_one_heap() -> None:
    """glibc would give each thread a heap of its own, and each would keep the memory of its largest page."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
