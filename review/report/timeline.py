"""What happened to the photos that arrived, period by period.

Each query counts by day along one covering index, and the days are added up here.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from statistics import median
from typing import cast

from django.db.models import Count, F, Q
from django.utils import timezone

from review.report.days import Days, Step, split
from review.report.evidence import audits
from review.report.rates import ENOUGH, Rate
from tagging.models import Answer, Question, Source
from tagging.models.answer import AnswerQuerySet

LATEST_TIMED = 1000


@dataclass(frozen=True)
class Pace:
    """How long people take over an answer. The median, which a page left open over lunch does not move."""

    seconds: float | None
    """None until enough answers have been timed."""
    answers: int


@dataclass(frozen=True)
class Period:
    """The photos that arrived from `start` to `end`, both included."""

    start: date
    end: date
    arrived: int
    coverage: Rate
    """The automatic tags among the suggestions. People tag audits either way, so those are left out."""
    abstained: Rate
    audited: Rate
    """The automatic tags that audits agreed with."""
    backlog: int
    """All the photos, whenever they arrived, that had no tag at the close of `end`."""
    seconds_saved: float | None


@dataclass(frozen=True)
class Timeline:
    step: Step
    periods: list[Period]
    total: Period | None
    """None if the days end before the first photo arrived, or begin after today."""
    pace: Pace


def timeline_for(question: Question, days: Days) -> Timeline:
    counts, pace = _daily_counts(question, days), pace_of(question)
    today = timezone.localdate()
    first = max(min(counts["arrived"], default=date.max), days.start or date.min)
    last = min(max([today, *counts["arrived"]]), days.end or date.max)
    step, groups = split(first, last)
    periods = [_period(counts, group, pace) for group in groups]
    total = _period(counts, [day for group in groups for day in group], pace) if groups else None
    return Timeline(step, periods, total, pace)


def pace_of(question: Question) -> Pace:
    timed = question.human_tags.filter(seconds__isnull=False).order_by("-pk")
    seconds = cast(list[float], list(timed.values_list("seconds", flat=True)[:LATEST_TIMED]))
    return Pace(median(seconds) if len(seconds) >= ENOUGH else None, len(seconds))


def _period(counts: dict[str, Counter[date]], days: Sequence[date], pace: Pace) -> Period:
    def within(name: str) -> int:
        return sum(counts[name][day] for day in days)

    return Period(
        start=days[0],
        end=days[-1],
        arrived=within("arrived"),
        coverage=Rate.of(within("automatic"), within("suggested")),
        abstained=Rate.of(within("abstained"), within("suggested")),
        audited=Rate.of(within("agreed"), within("audited")),
        backlog=sum(change for day, change in counts["backlog"].items() if day <= days[-1]),
        seconds_saved=None if pace.seconds is None else pace.seconds * within("automatic"),
    )


def _daily_counts(question: Question, days: Days) -> dict[str, Counter[date]]:
    """Not limited to `days`, except for the audits, since a backlog carries over from before them."""
    answers = question.answers.all()
    unreadable = Answer.objects.filter(photo__in=question.project.photos.failed())
    counts = {
        **_by_day(
            answers,
            "arrived_on",
            arrived=Count("*"),
            suggested=Count("suggestion", filter=Q(audit=False)),
            automatic=Count("source", filter=Q(source=Source.AUTO, audit=False)),
            abstained=Count("source", filter=Q(abstain=True, audit=False)),
        ),
        **_by_day(answers.filter(tagged_on__isnull=False), "tagged_on", tagged=Count("*")),
        **_by_day(
            unreadable, "arrived_on", unreadable=Count("pk", filter=Q(question=question, source=Source.OPEN))
        ),
        **_by_day(
            audits(question, days).filter(automatic_at__isnull=False),
            "arrived_on",
            audited=Count("*"),
            agreed=Count("tag", filter=Q(tag=F("suggestion"))),
        ),
    }
    counts["backlog"] = counts["arrived"].copy()
    counts["backlog"].subtract(counts["tagged"] + counts["unreadable"])
    return counts


def _by_day(answers: AnswerQuerySet, field: str, **counts: Count) -> dict[str, Counter[date]]:
    rows = list(answers.values(field).annotate(**counts))
    return {name: Counter({row[field]: row[name] for row in rows}) for name in counts}
