"""Where each mark of a chart goes. Positions are percentages, so one SVG fits a phone, a laptop and paper."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from django.utils.dateformat import format as format_date

from review.report.days import Step
from review.report.rates import Rate
from review.report.timeline import Period, Timeline

MINUTE, HOUR = 60, 3600
DATES_SHOWN = 3
# A chart of shares takes the first of these that holds every interval.
SPANS = [(0.9, 1), (0, 0.1), (0.8, 1), (0, 0.2), (0.6, 1), (0, 0.4), (0.4, 1), (0, 0.6), (0, 1)]


@dataclass(frozen=True)
class Mark:
    """A bar or, if it has an interval, a dot."""

    x: float
    y: float
    caption: str
    interval: tuple[float, float] | None = None
    enough: bool = True

    @property
    def height(self) -> float:
        return 100 - self.y


@dataclass(frozen=True)
class Chart:
    title: str
    marks: list[Mark]
    levels: list[tuple[float, str]]
    dates: list[tuple[float, str]]
    bar_width: float = 0
    target: float | None = None

    @property
    def links(self) -> list[tuple[Mark, Mark]]:
        """The line joins only dots that rest on enough photos."""
        return list(pairwise(mark for mark in self.marks if mark.interval and mark.enough))


@dataclass(frozen=True)
class Axis:
    """The periods, side by side."""

    step: Step
    periods: Sequence[Period]

    def x(self, index: int) -> float:
        return round(100 * (index + 0.5) / len(self.periods), 2)

    @cached_property
    def names(self) -> list[str]:
        return [format_date(one.start, "M Y" if self.step == "month" else "j M") for one in self.periods]

    @property
    def dates(self) -> list[tuple[float, str]]:
        every = math.ceil(len(self.periods) / DATES_SHOWN)
        return [(self.x(index), self.names[index]) for index in range(every // 2, len(self.periods), every)]


def charts_of(timeline: Timeline, target: float) -> dict[str, Chart]:
    periods = timeline.periods
    axis = Axis(timeline.step, periods)
    saved = [period.seconds_saved or 0 for period in periods]
    seconds, unit = (HOUR, "h") if max(saved) >= 2 * HOUR else (MINUTE, "min")
    return {
        "audited": _dots("Audited accuracy", axis, [period.audited for period in periods], target),
        "coverage": _dots("Coverage", axis, [period.coverage for period in periods]),
        "abstained": _dots("Abstain rate", axis, [period.abstained for period in periods]),
        "arrived": _bars("Photos that arrived", axis, [period.arrived for period in periods]),
        "backlog": _bars("Backlog", axis, [period.backlog for period in periods]),
        "saved": _bars("Review time saved", axis, [round(value / seconds, 1) for value in saved], f" {unit}"),
    }


def _dots(title: str, axis: Axis, rates: Sequence[Rate], target: float | None = None) -> Chart:
    shown = [bound for rate in rates if rate.total for bound in (rate.low, rate.high)]
    if target:
        shown.append(target)
    bottom, top = next(span for span in SPANS if all(span[0] <= share <= span[1] for share in shown))

    def y(share: float) -> float:
        return round(100 * (top - share) / (top - bottom), 2)

    marks = [
        Mark(
            x=axis.x(index),
            y=y(rate.share),
            caption=f"{axis.names[index]}: {rate}",
            interval=(y(rate.low), y(rate.high)),
            enough=rate.enough,
        )
        for index, rate in enumerate(rates)
        if rate.share is not None
    ]
    levels = [(y(share), f"{share:.0%}") for share in (bottom, (bottom + top) / 2, top)]
    return Chart(title, marks, levels, axis.dates, target=y(target) if target else None)


def _bars(title: str, axis: Axis, values: Sequence[float], unit: str = "") -> Chart:
    top = _round_up(max(values))
    width = min(70 / len(values), 12)
    marks = [
        Mark(axis.x(index) - width / 2, 100 * (1 - value / top), f"{axis.names[index]}: {value:,}{unit}")
        for index, value in enumerate(values)
    ]
    levels = [(100 * (1 - value / top), f"{value:,}{unit}") for value in (0, top // 2, top)]
    return Chart(title, marks, levels, axis.dates, bar_width=width)


def _round_up(value: float) -> int:
    """To a round number whose half is whole."""
    power = 10 ** int(math.log10(max(value, 1)))
    return next(power * factor for factor in (2, 4, 6, 8, 10) if power * factor >= value)
