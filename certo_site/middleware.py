"""What stands between the network and every page."""

import ipaddress
import socket
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponseBadRequest
from django.http.request import split_domain_port
from django.http.response import HttpResponseBase
from django.middleware.gzip import GZipMiddleware
from django.utils.deprecation import MiddlewareMixin

TEXT_TYPES = ("text/", "application/json", "application/x-ndjson", "image/svg+xml")
LOCAL_ENDINGS = (".local", ".localhost", ".lan", ".internal", ".home.arpa")


class HostMiddleware(MiddlewareMixin):
    """Answers to the public URL, and to addresses and local names, which no other site can claim.

    ALLOWED_HOSTS cannot say "any address", and which one a phone on the LAN uses is not known beforehand.
    """

    def process_request(self, request: HttpRequest) -> HttpResponseBase | None:
        host, _ = split_domain_port(request.get_host())
        public = urlsplit(settings.PUBLIC_URL)
        if host != public.hostname and not _is_local(host):
            advice = "Certo does not answer to this name. Set CERTO_PUBLIC_URL to the address people use."
            return HttpResponseBadRequest(advice, content_type="text/plain")
        if settings.BEHIND_HTTPS:
            # Some proxies pass on the name by which they reach Certo, and links must not be built from it.
            request.META["HTTP_HOST"] = public.netloc
        return None


class CompressTextMiddleware(GZipMiddleware):
    """Photos and archives gain nothing from it, and would lose their length."""

    def process_request(self, request: HttpRequest) -> None:
        # Compressing makes an ETag weak, and WhiteNoise knows only the strong one that it gave.
        if tag := request.META.get("HTTP_IF_NONE_MATCH"):
            request.META["HTTP_IF_NONE_MATCH"] = tag.removeprefix("W/")

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if response.status_code == 200 and response.get("Content-Type", "").startswith(TEXT_TYPES):
            return super().process_response(request, response)
        return response


class NoStoreMiddleware(MiddlewareMixin):
    """Unless a view says otherwise. A browser would show its copy of a page to whoever presses Back."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        response.setdefault("Cache-Control", "private, no-store")
        return response


def _is_local(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")) is not None
    except ValueError:
        return "." not in host or host.endswith(LOCAL_ENDINGS) or host == socket.gethostname().lower()
