from typing import cast

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import trigger_client_event

from review.access import EVERYONE, REVIEWERS, ProjectRequest, project_page
from review.projects.forms import NewProjectForm
from review.projects.overview import standings, steps_done
from review.projects.progress import progress_of
from review.refusals import refusal_on
from tagging.models import Project, Role
from tagging.projects import create_project

OWN_PAGE = {Role.REVIEWER: "review", Role.MANAGER: "report"}


def home(request: HttpRequest) -> HttpResponse:
    projects = [(one, Role(one.role)) for one in Project.objects.with_role_of(cast(User, request.user))]
    return render(request, "projects/home.html", {"projects": projects})


def new_project(request: HttpRequest) -> HttpResponse:
    if not cast(User, request.user).is_superuser:
        raise PermissionDenied("Only whoever runs this install can make a project.")
    form = NewProjectForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with refusal_on(form):
            return redirect(
                "overview", create_project(form.cleaned_data["name"], form.cleaned_data["recipe"]).slug
            )
    return render(request, "projects/new.html", {"form": form})


@project_page(EVERYONE)
def overview(request: ProjectRequest) -> HttpResponse:
    if request.role in OWN_PAGE:
        return redirect(OWN_PAGE[request.role], request.project.slug)
    questions = standings(request.project)
    done = steps_done(request.project, questions)
    context = {"standings": questions, "done": done, "progress": progress_of(request.project)}
    return render(request, "projects/overview.html", context)


@project_page(REVIEWERS)
def progress(request: ProjectRequest) -> HttpResponse:
    """Tells its page, by the event `progressed`, when the stage differs from the one last shown."""
    now = progress_of(request.project)
    response = render(request, "projects/progress.html", {"progress": now})
    if request.GET.get("shown", now.stage) != now.stage:
        trigger_client_event(response, "progressed")
    return response
