"""Every figure of the report, as plain frozen dataclasses. The page, its CSV and the API all read these."""

from collections import Counter
from dataclasses import dataclass
from datetime import date

from django.db.models import Count

from review.report.days import Days
from review.report.evidence import Evidence, audit_cells, held_out_cells, weigh
from review.report.rates import Rate
from review.report.timeline import Timeline, timeline_for
from tagging.engine.errors import CertoError
from tagging.models import Answer, Question, Source, Tag


@dataclass(frozen=True)
class Category:
    tag_id: int
    key: str
    label: str
    retired: bool
    held_back: str
    """Why it goes to people, if it does."""
    automatic: Rate
    """The automatic tags among the photos that ended up with this tag, history and audits aside."""


@dataclass(frozen=True)
class Report:
    question: str
    start: date | None
    end: date | None
    categories: list[Category]
    held_out: Evidence
    """From the current calibration run, whatever the dates. Its `tags` are in the order of `categories`."""
    audits: Evidence
    timeline: Timeline


def report_for(question: Question, start: date | None = None, end: date | None = None) -> Report:
    """About the photos that arrived from `start` to `end`, both included."""
    if start and end and start > end:
        raise CertoError("The first day must not be after the last.")
    days = Days(start, end)
    audited = audit_cells(question, days)
    seen = {pk for cell in audited for pk in (cell.tag_id, cell.suggestion_id)}
    categories = [
        category
        for category in _categories(list(question.tags.all()), days)
        if not category.retired or category.automatic.total or category.tag_id in seen
    ]
    tag_ids = [category.tag_id for category in categories]
    return Report(
        question=question.key,
        start=start,
        end=end,
        categories=categories,
        held_out=weigh(held_out_cells(question), tag_ids),
        audits=weigh(audited, tag_ids),
        timeline=timeline_for(question, days),
    )


def _categories(tags: list[Tag], days: Days) -> list[Category]:
    answers = Answer.objects.filter(days.arrivals, tag__in=tags, audit=False, suggestion__isnull=False)
    rows = answers.values_list("tag", "source").annotate(photos=Count("*"))
    counts = Counter({(tag_id, source): photos for tag_id, source, photos in rows})

    def automatic(tag: Tag) -> Rate:
        count = counts[tag.pk, Source.AUTO]
        return Rate.of(count, count + counts[tag.pk, Source.HUMAN])

    return [Category(tag.pk, tag.key, str(tag), tag.retired, tag.held_back, automatic(tag)) for tag in tags]
