import io

from django import forms
from django.http import FileResponse, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from review.access import ADMINS, ProjectRequest, project_page
from review.choosing import chosen_question
from review.refusals import refusal_as_message
from tagging.models import CalibrationRun
from tagging.runs import calibration_file

LISTED = 25


class RunsForm(forms.Form):
    beside = forms.IntegerField(required=False)
    before = forms.IntegerField(required=False)


@project_page(ADMINS)
def run_list(request: ProjectRequest) -> HttpResponse:
    """The latest run, beside the one before it or the one that was asked for."""
    question = chosen_question(request)
    if question is None:
        return render(request, "setup/runs.html")
    form = RunsForm(request.GET)
    asked = form.cleaned_data if form.is_valid() else {}
    runs = question.runs.all()
    latest = list(runs[:2])
    beside = list(runs.filter(pk=asked.get("beside") or 0)) or latest[1:]
    listed = list((runs.filter(pk__lt=asked["before"]) if asked.get("before") else runs)[: LISTED + 1])
    context = {
        "question": question,
        "compared": latest[:1] + beside,
        "runs": listed[:LISTED],
        "older": listed[LISTED - 1].pk if len(listed) > LISTED else None,
    }
    return render(request, "setup/runs.html", context)


@project_page(ADMINS)
def download_run(request: ProjectRequest, pk: int) -> HttpResponseBase:
    run = get_object_or_404(CalibrationRun, question__project=request.project, pk=pk)
    with refusal_as_message(request):
        name = f"{request.project.slug}-run-{pk}.certo"
        return FileResponse(io.BytesIO(calibration_file(run)), as_attachment=True, filename=name)
    return redirect("runs", request.project.slug)
