"""The days that a report covers, and how they are grouped for its charts."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby
from typing import Literal

from django.db.models import Q

Step = Literal["day", "week", "month"]

MOST_DAYS = 31
MOST_WEEKS = 60


@dataclass(frozen=True)
class Days:
    """Both ends are included, and a missing end is open."""

    start: date | None = None
    end: date | None = None

    @property
    def arrivals(self) -> Q:
        """Selects the answers whose photo arrived on one of these days."""
        bounds = {"arrived_on__gte": self.start, "arrived_on__lte": self.end}
        return Q(**{lookup: day for lookup, day in bounds.items() if day})


def split(first: date, last: date) -> tuple[Step, list[list[date]]]:
    """Every day from `first` to `last`, in calendar periods few enough to chart."""
    days = [first + timedelta(days=offset) for offset in range((last - first).days + 1)]
    if len(days) <= MOST_DAYS:
        return "day", [[day] for day in days]
    if len(days) <= 7 * MOST_WEEKS:
        return "week", [list(week) for _, week in groupby(days, lambda day: day.isocalendar().week)]
    return "month", [list(month) for _, month in groupby(days, lambda day: day.month)]
