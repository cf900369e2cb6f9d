"""The endpoints joined into one API, with its schema and its docs page."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import URLPattern, re_path
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI
from ninja.errors import AuthenticationError

from review.api import photos, questions
from review.api.auth import ProjectToken
from review.api.errors import EXPLAINED, explain, refusal

View = Callable[..., HttpResponse]

api = NinjaAPI(
    title="Certo API",
    version="1",
    description="Upload photos, read their tags and give human ones. A token opens one project.",
    urls_namespace="api",
    auth=ProjectToken(),
    openapi_url=None,
)
api.add_router("", photos.router)
api.add_router("", questions.router)
for kind in EXPLAINED:
    api.add_exception_handler(kind, explain)


@login_not_required
def openapi(request: HttpRequest) -> HttpResponse:
    """For the docs page, which has a login, and for code generators, which have a token."""
    if not (request.user.is_authenticated or ProjectToken()(request)):
        return explain(request, AuthenticationError())
    return JsonResponse(api.get_openapi_schema(path_prefix="/api/v1/"))


def endpoints() -> tuple[list[Any], str, str]:
    patterns, app_name, namespace = api.urls
    # Ninja's root would answer with the site's page for a 404.
    routes = [route for route in cast(list[URLPattern], patterns) if route.name != "api-root"]
    routes.append(re_path(r"", _no_such_endpoint))
    for route in routes:
        route.callback = _for_programs(route.callback)
    return routes, app_name, namespace


def _no_such_endpoint(request: HttpRequest) -> HttpResponse:
    return refusal(404, "There is no such endpoint; /api/v1/docs lists them.")


def _for_programs(view: View) -> View:
    """A token takes the place of the login and of its CSRF check, and a wrong method is refused in JSON."""

    @login_not_required
    @csrf_exempt
    @wraps(view)
    def endpoint(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        response = view(request, **kwargs)
        if response.status_code == 405:
            allowed = response["Allow"]
            response = refusal(405, f"This endpoint takes only {allowed}.")
            response["Allow"] = allowed
        return response

    return endpoint
