from typing import cast

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from tagging.models import Project


def home(request: HttpRequest) -> HttpResponse:
    projects = Project.objects.visible_to(cast(User, request.user))
    return render(request, "projects/home.html", {"projects": projects})
