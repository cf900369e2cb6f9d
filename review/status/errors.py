"""The answer to a request that raised, whether in a view or in a middleware."""

import sys

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views import defaults

from tagging.outages import name_outage

RETRY_SECONDS = 30
ADVICE = "Nothing that was already saved is lost. Try again in a minute, and tell your admin if it lasts."


def server_error(request: HttpRequest) -> HttpResponse:
    if not (outage := name_outage(sys.exception())):
        return defaults.server_error(request)
    if "HX-Request" in request.headers:
        response = HttpResponse(f"{outage} {ADVICE}", content_type="text/plain")
    else:
        # Without the request, since finding its user takes the database.
        response = HttpResponse(render_to_string("503.html", {"outage": outage, "advice": ADVICE}))
    response.status_code = 503
    response["Retry-After"] = RETRY_SECONDS
    return response
