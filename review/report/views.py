from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from review.access import MANAGERS, ProjectRequest, project_page
from review.choosing import chosen_question
from review.photos.gallery import cursor_of, gallery_of
from review.report.behind import NONE_OF_THESE, suggestions_behind, with_mistakes_noted
from review.report.figures import report_for
from review.report.forms import EVIDENCE, ReportForm, SelectionForm
from review.report.page import arrange, recent_starts
from review.report.spreadsheet import report_rows
from tagging.exports.spreadsheet import csv_lines
from tagging.models import Question
from tagging.thresholds.drift import drift_of


@project_page(MANAGERS)
@require_safe
def report(request: ProjectRequest) -> HttpResponse:
    question, form = chosen_question(request), ReportForm(request.GET)
    context: dict[str, Any] = {"question": question, "form": form, "recent": recent_starts()}
    if question and form.is_valid():
        figures = report_for(question, form.days.start, form.days.end)
        context |= arrange(figures, form.cleaned_data["evidence"], question.promised_accuracy)
        context["drift"] = drift_of(question)
    return render(request, "report/report.html", context | {"kinds": EVIDENCE})


@project_page(MANAGERS)
@require_safe
def download(request: ProjectRequest) -> HttpResponse:
    question, form = _question(request), ReportForm(request.GET)
    if not form.is_valid():
        return HttpResponse(form.errors.as_text(), content_type="text/plain; charset=utf-8", status=400)
    rows = report_rows(report_for(question, form.days.start, form.days.end))
    disposition = content_disposition_header(True, f"{request.project.slug}-report.csv")
    # Without a byte order mark, Excel reads accented tags in the wrong encoding.
    content = "".join(csv_lines(rows)).encode("utf-8-sig")
    return HttpResponse(content, "text/csv; charset=utf-8", headers={"Content-Disposition": disposition})


@project_page(MANAGERS)
@require_safe
def photos_behind(request: ProjectRequest) -> HttpResponse:
    question, form = _question(request), SelectionForm(request.GET)
    labels = {tag.pk: str(tag) for tag in question.tags.all()} | {NONE_OF_THESE: "None of these"}
    if not form.is_valid() or {form.selection.tag_id, form.selection.suggestion_id} - {None, *labels}:
        raise Http404
    selection = form.selection
    suggestions = suggestions_behind(question, selection, cursor_of(request))
    context = {
        "question": question,
        "selection": selection,
        "evidence": EVIDENCE[selection.evidence],
        "tag": None if selection.tag_id is None else labels[selection.tag_id],
        "suggestion": selection.suggestion_id and labels[selection.suggestion_id],
        "gallery": with_mistakes_noted(gallery_of(request, question, list(suggestions)), suggestions, labels),
    }
    return render(request, "report/behind.html", context)


def _question(request: ProjectRequest) -> Question:
    if question := chosen_question(request):
        return question
    raise Http404
