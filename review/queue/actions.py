"""What a reviewer does to a photo.

The page's outbox sends these until it hears 204 (done), 409 (someone was first) or 422 (refused for good).
A plain form is sent back to its page instead, with any such sentence as a message.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from review.access import REVIEWERS, ProjectRequest, project_page
from review.queue import answering
from review.queue.claims import Reviewer
from review.queue.forms import AnswerForm, PhotosForm, RotateForm, UndoForm
from tagging.engine.errors import CertoError
from tagging.human_tags import AlreadyTagged
from tagging.models import HumanTag
from tagging.photos import rotate_photo

Action = Callable[[ProjectRequest, Reviewer], None]


class Beaten(CertoError):
    """Someone else answered first."""


def action(page: str) -> Callable[[Action], Callable[..., Any]]:
    def decorate(act: Action) -> Callable[..., Any]:
        @project_page(REVIEWERS)
        @require_POST
        @wraps(act)
        def view(request: ProjectRequest) -> HttpResponse:
            status, sentence = 204, ""
            try:
                act(request, Reviewer(request.project, request.user))
            except CertoError as error:
                status, sentence = 409 if isinstance(error, Beaten) else 422, str(error)
            if request.htmx:
                return HttpResponse(sentence, status=status, content_type="text/plain; charset=utf-8")
            messages.warning(request, sentence)
            return redirect(reverse(page, args=[request.project.slug], query=request.GET))

        return view

    return decorate


@action("review")
def answer(request: ProjectRequest, reviewer: Reviewer) -> None:
    _tell_who_was_first(answering.record(reviewer, AnswerForm(request.project, request.POST).given()))


@action("grid")
def confirm(request: ProjectRequest, reviewer: Reviewer) -> None:
    _tell_who_was_first(answering.confirm_sheet(reviewer, AnswerForm(request.project, request.POST).given()))


@action("review")
def skip(request: ProjectRequest, reviewer: Reviewer) -> None:
    reviewer.skip(PhotosForm(request.project, request.POST).checked()["photo"])


@action("review")
def forget_skips(request: ProjectRequest, reviewer: Reviewer) -> None:
    reviewer.forget_skips()


@action("review")
def undo(request: ProjectRequest, reviewer: Reviewer) -> None:
    data = UndoForm(request.project, request.POST).checked()
    answering.undo(reviewer, data["request_key"], data["photo"])


@action("review")
def rotate(request: ProjectRequest, reviewer: Reviewer) -> None:
    data = RotateForm(request.project, request.POST).checked()
    for photo in reviewer.photos(data["photo"]):
        rotate_photo(photo, data["turns"])


def _tell_who_was_first(standing: list[HumanTag]) -> None:
    if len(standing) == 1:
        raise Beaten(f"{AlreadyTagged(standing[0])} That answer stands.")
    if standing:
        names = " and ".join(sorted({tag.author_name or "Someone" for tag in standing}))
        raise Beaten(f"{names} already tagged {len(standing)} of these photos. Those answers stand.")
