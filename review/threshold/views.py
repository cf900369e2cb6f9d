from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from review.access import ADMINS, ProjectRequest, project_page
from review.choosing import chosen_question
from review.projects.progress import progress_of
from review.refusals import refusal_as_message
from review.threshold.photos import either_side, photos_a_day
from review.threshold.stops import offer
from tagging.models import Question, ThresholdChange
from tagging.thresholds import apply
from tagging.thresholds.drift import drift_of
from tagging.thresholds.plan import Setting, plan_for

CHANGES_SHOWN = 20


class ApplyForm(forms.Form):
    target = forms.FloatField()
    margin = forms.FloatField(required=False)
    run = forms.IntegerField()
    warned = forms.BooleanField(required=False)

    def setting(self, question: Question) -> Setting:
        if (margin := self.cleaned_data["margin"]) is None:
            return Setting(self.cleaned_data["target"])
        return Setting(question.target_accuracy, margin)


class NearForm(forms.Form):
    threshold = forms.FloatField(required=False)


@project_page(ADMINS)
def threshold(request: ProjectRequest) -> HttpResponse:
    question = chosen_question(request)
    if question is None:
        return render(request, "threshold/page.html")
    if request.method != "POST":
        return _page(request, question, Setting.of(question))
    form = ApplyForm(request.POST)
    if not form.is_valid():
        raise BadRequest
    with refusal_as_message(request):
        # Every human tag brings a new run. Refusing more than once could keep a busy project from applying.
        seen_run = None if form.cleaned_data["warned"] else form.cleaned_data["run"]
        try:
            _report(request, apply.set_threshold(question, form.setting(question), request.user, seen_run))
        except apply.RunChanged as error:
            messages.warning(request, f"{error} These are the new figures; press Apply again if they suit.")
            return _page(request, question, form.setting(question), warned=True)
        if question.run_id != form.cleaned_data["run"]:
            messages.warning(request, "It was calibrated once more meanwhile, so its figures have moved.")
    return _back_to(request, question)


@project_page(ADMINS)
def near(request: ProjectRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(request.project.questions, pk=pk).run
    form = NearForm(request.GET)
    line = form.cleaned_data["threshold"] if form.is_valid() else None
    sides = either_side(run, line) if run and line is not None else None
    return render(request, "threshold/near.html", {"sides": sides})


@project_page(ADMINS)
@require_POST
def revert(request: ProjectRequest, pk: int) -> HttpResponse:
    change = get_object_or_404(ThresholdChange, question__project=request.project, pk=pk)
    _report(request, apply.revert(change, request.user))
    return _back_to(request, change.question)


@project_page(ADMINS)
@require_POST
def resume(request: ProjectRequest, pk: int) -> HttpResponse:
    question = get_object_or_404(request.project.questions, pk=pk)
    apply.resume(question)
    messages.success(request, "Automatic tagging is on again. Only audits from now on can pause it.")
    return _back_to(request, question)


def _page(request: ProjectRequest, question: Question, chosen: Setting, warned: bool = False) -> HttpResponse:
    context: dict[str, Any] = {
        "question": question,
        "missing": plan_for(question, Setting.of(question)).missing if question.threshold is None else "",
        "drift": drift_of(question),
        "changes": question.threshold_changes.select_related("author")[:CHANGES_SHOWN],
        "warned": warned,
    }
    if (run := question.run) and run.calibrated and run.summary:
        offered = offer(question, run, chosen)
        context |= {
            "offer": offered,
            "chosen": offered.settings.index(chosen),
            "in_force": offered.settings.index(Setting.of(question)),
            "photos_a_day": photos_a_day(question),
        }
    else:
        context["busy"] = question.answers.human().exists() and progress_of(request.project).stage != "idle"
    return render(request, "threshold/page.html", context)


def _report(request: ProjectRequest, change: ThresholdChange) -> None:
    messages.success(
        request, f"Applied. Photos tagged: {change.tagged:,}. Sent back to people: {change.reopened:,}."
    )


def _back_to(request: ProjectRequest, question: Question) -> HttpResponse:
    return redirect(reverse("threshold", args=[request.project.slug], query={"question": question.pk}))
