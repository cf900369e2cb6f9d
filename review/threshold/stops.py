"""Every setting that the page offers, with its figures, so that a drag needs no request and no maths."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from review.threshold.chart import Chart
from tagging.models import CalibrationRun, Question, Tag
from tagging.thresholds.audits import audit_share
from tagging.thresholds.forecast import Forecast, forecast
from tagging.thresholds.plan import Setting

MARGINS = (*(step / 100 for step in range(100)), 0.995)
TARGETS = (0.7, 0.8, 0.85, 0.9, 0.92, 0.93, 0.94, 0.95, 0.96, 0.97, 0.98, 0.99, 0.995, 0.999)


@dataclass(frozen=True)
class Offer:
    settings: list[Setting]
    """The fixed margins in rising order, and then the targets."""
    stops: list[dict[str, Any]]
    chart: Chart
    audit_share: float
    tags: list[tuple[int, Tag]]
    """Most suggested first, each with its place in a stop's figures by tag."""


def offer(question: Question, run: CalibrationRun, chosen: Setting) -> Offer:
    ours = (Setting.of(question), chosen)
    margins = sorted({*MARGINS, *(setting.margin for setting in ours if setting.margin is not None)})
    targets = sorted({*TARGETS, *(setting.accuracy for setting in ours)})
    settings = [*(Setting(question.target_accuracy, margin) for margin in margins), *map(Setting, targets)]
    expected = forecast(question, run, settings)
    chart = Chart(expected.all_tags, len(margins))
    audited = audit_share(question)
    columns = _figures(expected, audited) | _places(expected, chart)
    stops = [
        {name: values[row] for name, values in columns.items()}
        | {"target": setting.accuracy, "margin": setting.margin}
        | {"threshold": plan.threshold, "missing": plan.missing}
        | {"heldBack": plan.held_back, "raised": plan.raised}
        for row, (setting, plan) in enumerate(zip(settings, expected.plans, strict=True))
    ]
    by_id = question.tags.in_bulk()
    order = np.argsort(-expected.by_tag.suggested, kind="stable").tolist()
    return Offer(settings, stops, chart, audited, [(column, by_id[run.tag_ids[column]]) for column in order])


def _figures(expected: Forecast, audited: float) -> dict[str, list[Any]]:
    automatic, by_tag = expected.automatic, expected.by_tag
    given = by_tag.tagged * expected.given
    with np.errstate(invalid="ignore"):
        return {
            "accuracy": _listed(automatic.accuracy),
            "lower": _listed(np.where(automatic.tagged, automatic.lower, np.nan)),
            "tagged": automatic.tagged.tolist(),
            "coverage": _listed(automatic.coverage),
            "toPeople": _listed(1 - automatic.coverage * (1 - audited)),
            "wrong": _listed((automatic.tagged - automatic.right) / automatic.total),
            "tags": expected.tags.tolist(),
            "reopens": expected.reopens.tolist(),
            "tagCoverage": _listed(given / by_tag.suggested, digits=3),
            "tagPrecision": _listed(by_tag.right / by_tag.tagged, digits=3),
            "tagTagged": by_tag.tagged.tolist(),
        }


def _places(expected: Forecast, chart: Chart) -> dict[str, list[Any]]:
    """Where the handle goes, and the mark for what is left once some tags are held to more."""
    return {
        "handle": _listed(chart.place(expected.all_tags), digits=1),
        "mark": _listed(chart.place(expected.automatic), digits=1),
    }


def _listed(values: np.ndarray, digits: int = 6) -> list[Any]:
    """With None for NaN, which JSON lacks."""
    return np.ma.masked_invalid(values.round(digits)).tolist()
