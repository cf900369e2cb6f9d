"""The two pages. A GET shows the page with its first card; a POST from that page gets more cards."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponse
from django.shortcuts import render
from django_htmx.http import trigger_client_event

from review.access import REVIEWERS, ProjectRequest, project_page
from review.queue.cards import cards_for
from review.queue.claims import Reviewer
from review.queue.dealing import Deal, deal, still_to_answer
from review.queue.forms import QueueForm
from review.queue.grid import deal_sheet, groups
from review.queue.outlook import Outlook
from review.queue.waiting import Queue
from tagging.models import Tag

UPLOADS_LISTED = 50


@project_page(REVIEWERS)
def review(request: ProjectRequest) -> HttpResponse:
    form = QueueForm.of(request)
    queue, wanted = form.queue(), form.wanted()
    reviewer = Reviewer(request.project, request.user)
    # A plain form comes back holding its photo, which may have more questions.
    unfinished = [] if request.POST else list(reviewer.claim(still_to_answer(reviewer, wanted.held)))
    dealt = Deal([], []) if unfinished else deal(reviewer, queue, wanted)
    context = {
        "queue": queue,
        "cards": cards_for(queue, unfinished or dealt.photo_ids),
        "lost": dealt.lost,
        "turn": wanted.turn + len(dealt.photo_ids),
        "outlook": Outlook(reviewer, queue),
        "exhausted": not unfinished and len(dealt.photo_ids) < wanted.count,
        "tags": Tag.objects.live().filter(question__in=queue.questions).select_related("question"),
    }
    return _render(request, "queue/review.html", form, context)


@project_page(REVIEWERS)
def grid(request: ProjectRequest) -> HttpResponse:
    form = QueueForm.of(request)
    queue, wanted = form.queue(), form.wanted()
    every_tag = replace(queue, tag=None)
    tags = groups(every_tag)
    tag = next((tag for tag, _ in tags if tag == queue.tag), tags[0][0] if tags else None)
    reviewer, queue = Reviewer(request.project, request.user, tag), replace(queue, tag=tag)
    sheet, lost = deal_sheet(reviewer, every_tag, tag, wanted) if tag else (None, [])
    context = {
        "queue": queue,
        "sheet": sheet,
        "lost": lost,
        "groups": tags,
        "outlook": Outlook(reviewer, queue),
        "exhausted": wanted.count and not sheet,
    }
    return _render(request, "queue/grid.html", form, context)


def _render(request: ProjectRequest, template: str, form: QueueForm, context: dict[str, Any]) -> HttpResponse:
    queue: Queue = context["queue"]
    filters = {"reason": queue.reason, "upload": queue.upload and queue.upload.pk}
    filters = {name: value for name, value in filters.items() if value}
    context |= {
        "form": form,
        "uploads": request.project.uploads.order_by("-pk")[:UPLOADS_LISTED],
        "filters_but_tag": urlencode(filters),
        "filters": urlencode(filters | ({"tag": queue.tag.pk} if queue.tag else {})),
    }
    if not request.POST:
        return render(request, template, context)
    return trigger_client_event(
        render(request, f"{template}#more", context), "lost", {"photos": context["lost"]}
    )
