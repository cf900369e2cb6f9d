"""A report, arranged as its page shows it."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from django.utils import timezone

from review.report.charts import HOUR, MINUTE, charts_of
from review.report.evidence import Accuracy, Cell
from review.report.figures import Category, Report
from review.report.matrix import matrix_of

MISTAKES_LISTED = 3
RECENT_DAYS = (7, 30, 90)


@dataclass(frozen=True)
class TagRow:
    category: Category
    accuracy: Accuracy
    mistaken_for: list[tuple[str, Cell]]
    other_mistakes: int

    @property
    def measured(self) -> bool:
        return any(
            rate.total for rate in (self.accuracy.precision, self.accuracy.recall, self.category.automatic)
        )


def arrange(report: Report, kind: str, target: float) -> dict[str, Any]:
    """With no `kind` of evidence asked for, the tags are judged by whichever has more photos."""
    kinds = {"held-out": report.held_out, "audits": report.audits}
    kind = kind or max(kinds, key=lambda name: kinds[name].suggestions.total)
    evidence, total = kinds[kind], report.timeline.total
    labels: dict[int | None, str] = {category.tag_id: category.label for category in report.categories}
    rows = [_row(*pair, labels) for pair in zip(report.categories, evidence.tags, strict=True)]
    return {
        "report": report,
        "total": total,
        "kind": kind,
        "evidence": evidence,
        "rows": [row for row in rows if row.measured],
        "unmeasured": [row.category.label for row in rows if not row.measured],
        "matrix": matrix_of(evidence.confusion, labels | {None: "None of these"}),
        "charts": charts_of(report.timeline, target) if total else None,
        "time_saved": _duration(total.seconds_saved) if total and total.seconds_saved is not None else None,
    }


def recent_starts() -> dict[int, date]:
    """The first day of the last week, month and quarter."""
    return {days: timezone.localdate() - timedelta(days=days - 1) for days in RECENT_DAYS}


def _row(category: Category, accuracy: Accuracy, labels: dict[int | None, str]) -> TagRow:
    listed, others = accuracy.mistaken_for[:MISTAKES_LISTED], accuracy.mistaken_for[MISTAKES_LISTED:]
    named = [(labels[cell.suggestion_id], cell) for cell in listed]
    return TagRow(category, accuracy, named, sum(cell.count for cell in others))


def _duration(seconds: float) -> str:
    if seconds >= 2 * HOUR:
        return f"{seconds / HOUR:,.1f} h"
    return f"{seconds / MINUTE:.0f} min" if seconds >= MINUTE else f"{seconds:.0f} s"
