"""Tagged photos and labels files, which an admin previews before any tag is applied."""

from itertools import chain

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from review.access import ADMINS, ProjectRequest, project_page
from review.upload.views import LEFT_OUT_SHOWN, show, start, uploads_of
from tagging.engine.errors import CertoError
from tagging.imports import history, left_out
from tagging.imports.from_page import left_out_of
from tagging.imports.routing import Choices


def choices_from(data: QueryDict) -> Choices:
    return Choices(question=data.get("question", ""), new_tags="new_tags" in data)


@project_page(ADMINS)
@require_http_methods(["GET", "HEAD", "POST"])
def page(request: ProjectRequest) -> HttpResponse:
    return start(request, history=True) if request.method == "POST" else show(request, history=True)


@project_page(ADMINS)
@require_GET
def preview(request: ProjectRequest, pk: int) -> HttpResponse:
    upload = get_object_or_404(uploads_of(request), pk=pk, waiting=True)
    choices = choices_from(request.GET)
    context = {"upload": upload, "choices": choices, "questions": request.project.questions.all()}
    try:
        previewed = history.preview(upload, choices)
    except CertoError as error:
        return render(request, "upload/preview.html", context | {"error": error})
    plan = previewed.plan
    omitted = list(chain(left_out_of(upload), plan.left_out))
    tables = [(question, plan.counts(question.key).most_common()) for question in plan.questions]
    found = {
        "plan": plan,
        "notes": previewed.notes,
        "tables": [(question, counts) for question, counts in tables if counts],
        "left_out": left_out.by_reason(omitted)[:LEFT_OUT_SHOWN],
        "left_out_count": len(omitted),
    }
    return render(request, "upload/preview.html", context | found)


@project_page(ADMINS)
@require_POST
def confirm(request: ProjectRequest, pk: int) -> HttpResponse:
    upload = get_object_or_404(uploads_of(request), pk=pk)
    try:
        tags = history.confirm(upload, choices_from(request.POST)).tag_count
        messages.success(request, f"Imported {tags:,} human tag{pluralize(tags)}.")
    except CertoError as error:
        messages.error(request, str(error))
    return redirect("upload_detail", request.project.slug, pk)


@project_page(ADMINS)
@require_POST
def discard(request: ProjectRequest, pk: int) -> HttpResponse:
    upload = get_object_or_404(uploads_of(request), pk=pk)
    try:
        history.discard(upload)
        messages.success(request, "The upload was discarded.")
    except CertoError as error:
        messages.error(request, str(error))
    return redirect("upload_history", request.project.slug)
