from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from review.access import ADMINS, ProjectRequest, project_page
from review.choosing import chosen_question, posted_tag
from review.refusals import refusal_as_message
from tagging.disputes import change_disputed, disputes, keep_disputed
from tagging.models import HumanTag

LISTED = 12


@project_page(ADMINS)
def disputed(request: ProjectRequest) -> HttpResponse:
    question = chosen_question(request)
    if question is None:
        return render(request, "setup/disputed.html")
    run = question.run
    listed, total = disputes(run, LISTED) if run and run.calibrated else ([], 0)
    context = {"question": question, "disputes": listed, "total": total, "tags": question.tags.live()}
    return render(request, "setup/disputed.html", context)


@project_page(ADMINS)
@require_POST
def settle(request: ProjectRequest, pk: int) -> HttpResponse:
    human_tag = get_object_or_404(HumanTag, question__project=request.project, pk=pk)
    with refusal_as_message(request):
        if "change" in request.POST:
            tag = posted_tag(request, human_tag.question, required=False)
            change_disputed(human_tag, tag, request.user)
            messages.success(
                request, f"Changed to “{tag or 'None of these'}”. “{human_tag}” stays in the history."
            )
        else:
            keep_disputed(human_tag)
            messages.success(request, f"Kept as “{human_tag}”.")
    return redirect(
        reverse("disputed", args=[request.project.slug], query={"question": human_tag.question_id})
    )
