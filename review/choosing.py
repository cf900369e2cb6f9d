"""Finding the question or tag that a request names."""

from typing import Any

from django import forms
from django.http import Http404

from review.access import ProjectRequest
from tagging.engine.errors import CertoError
from tagging.models import Question


def chosen_question(request: ProjectRequest) -> Question | None:
    """The one that `?question=` names, or else the first. None if the project has none."""
    wanted = request.GET.get("question") or None
    for question in request.project.questions.select_related("run"):
        if wanted in (None, str(question.pk)):
            return question
    if wanted:
        raise Http404
    return None


def posted_tag(request: ProjectRequest, question: Question, required: bool = True) -> Any:
    try:
        return forms.ModelChoiceField(question.tags.live(), required=required).clean(request.POST.get("tag"))
    except forms.ValidationError:
        raise CertoError("Choose one of the question's tags in use.") from None
