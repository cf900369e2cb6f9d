from typing import Any

from django.contrib import messages
from django.db.models import Count, Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from review.access import ADMINS, ProjectRequest, project_page
from review.refusals import refusal_as_message, refusal_on
from review.setup.question_forms import NEW_QUESTION_FORMS, QuestionForm
from tagging import questions
from tagging.models import Answer, Question


@project_page(ADMINS)
def question_list(request: ProjectRequest) -> HttpResponse:
    listed = request.project.questions.annotate(tag_count=Count("tags", filter=Q(tags__retired=False)))
    return render(request, "setup/questions.html", {"questions": listed.order_by("pk")})


@project_page(ADMINS)
def new_question(request: ProjectRequest) -> HttpResponse:
    form_class = NEW_QUESTION_FORMS.get(request.GET.get("type", "choice"))
    if form_class is None:
        raise Http404
    form = form_class(request.POST or None)
    if form.is_valid():
        with refusal_on(form):
            question = questions.add_question(request.project, form.new_spec())
            messages.success(request, "The question is added, and will be asked of every photo.")
            return redirect("question", request.project.slug, question.pk)
    return render(
        request, "setup/new_question.html", _form_context(request, form) | {"types": Question.TYPES}
    )


@project_page(ADMINS)
def question_detail(request: ProjectRequest, pk: int) -> HttpResponse:
    question = get_object_or_404(request.project.questions, pk=pk)
    tags = list(question.tags.select_related("merged_into__question"))
    # Found by tag and not by question, so that one index answers without reading a row.
    counts = dict(Answer.objects.human().filter(tag__in=tags).values_list("tag").annotate(photos=Count("*")))
    context = {
        "question": question,
        "live": [(tag, counts.get(tag.pk, 0)) for tag in tags if not tag.retired],
        "retired": [tag for tag in tags if tag.retired],
    }
    return render(request, "setup/question.html", context)


@project_page(ADMINS)
def edit_question(request: ProjectRequest, pk: int) -> HttpResponse:
    question = get_object_or_404(request.project.questions, pk=pk)
    form = QuestionForm.of(question, request.POST or None)
    if form.is_valid():
        with refusal_on(form):
            questions.define_question(request.project, form.spec(question.key, question.type))
            messages.success(request, "The question is saved.")
            return redirect("question", request.project.slug, pk)
    return render(request, "setup/edit_question.html", _form_context(request, form) | {"question": question})


@project_page(ADMINS)
@require_POST
def delete_question(request: ProjectRequest, pk: int) -> HttpResponse:
    with refusal_as_message(request):
        questions.delete_question(get_object_or_404(request.project.questions, pk=pk))
        messages.success(request, "The question is deleted.")
    return redirect("settings", request.project.slug)


def _form_context(request: ProjectRequest, form: QuestionForm) -> dict[str, Any]:
    """With a photo to draw the crop region on."""
    sample = request.project.photos.exclude(preview_turns=None).order_by("created_at").first()
    return {"form": form, "sample": sample}
