"""How every request finds its project, and whether its user may be there."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django_htmx.middleware import HtmxDetails

from tagging.models import Project, Role

EVERYONE = tuple(Role)
REVIEWERS = (Role.REVIEWER, Role.ADMIN)
MANAGERS = (Role.MANAGER, Role.ADMIN)
ADMINS = (Role.ADMIN,)


class ProjectRequest(HttpRequest):
    """What a view behind `project_page` receives. Look every object up through `project`."""

    user: User
    htmx: HtmxDetails
    project: Project
    role: Role


ProjectView = Callable[Concatenate[ProjectRequest, ...], HttpResponseBase]


def project_page(roles: tuple[Role, ...]) -> Callable[[ProjectView], Callable[..., HttpResponseBase]]:
    """Turn the URL's slug into `request.project`. To anyone but a member, the project does not exist."""

    def decorate(view: ProjectView) -> Callable[..., HttpResponseBase]:
        @wraps(view)
        def guarded(request: ProjectRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
            project = get_object_or_404(Project.objects.with_role_of(request.user), slug=slug)
            request.project, request.role = project, Role(project.role)
            if request.role not in roles:
                raise PermissionDenied(f"This page is not open to a {request.role}.")
            return view(request, **kwargs)

        return guarded

    return decorate


class LoginMiddleware(LoginRequiredMiddleware):
    """Every view needs a login unless it says otherwise."""

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        # A script would follow a redirect to the login page and take its 200 for success.
        if "HX-Request" in request.headers:
            return HttpResponse("You have been logged out. Reload the page to log in again.", status=401)
        return super().handle_no_permission(request, view_func)
