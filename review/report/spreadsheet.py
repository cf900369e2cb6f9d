"""The whole report as one table with a figure on each row, which a spreadsheet can filter and pivot."""

from collections.abc import Iterable, Iterator
from typing import Any

from review.report.evidence import Evidence
from review.report.figures import Report
from review.report.rates import Rate
from review.report.timeline import Period

COLUMNS = [
    *("question", "section", "figure", "tag", "suggestion", "start", "end"),
    *("value", "count", "total", "low", "high", "enough"),
]
Row = dict[str, Any]


def report_rows(report: Report) -> Iterator[list[Any]]:
    yield COLUMNS
    for row in _rows(report):
        yield [{"question": report.question, **row}.get(column) for column in COLUMNS]


def _rows(report: Report) -> Iterator[Row]:
    keys: dict[int | None, str] = {category.tag_id: category.key for category in report.categories}
    timeline, days = report.timeline, {"start": report.start, "end": report.end}
    if timeline.total:
        yield from _under("total", _period(timeline.total))
    pace = {"figure": "seconds_per_answer", "value": timeline.pace.seconds, "total": timeline.pace.answers}
    yield from _under("total", [pace])
    coverage = [_rate("coverage", category.automatic, tag=category.key) for category in report.categories]
    yield from _under("tags", coverage, **days)
    yield from _under("held_out", _evidence(report.held_out, keys))
    yield from _under("audits", _evidence(report.audits, keys), **days)
    for period in timeline.periods:
        yield from _under(timeline.step, _period(period))


def _under(section: str, rows: Iterable[Row], **shared: Any) -> Iterator[Row]:
    return ({"section": section, **shared, **row} for row in rows)


def _evidence(evidence: Evidence, keys: dict[int | None, str]) -> Iterator[Row]:
    yield _rate("accuracy", evidence.suggestions)
    yield _rate("automatic_accuracy", evidence.automatic)
    for accuracy in evidence.tags:
        tag = keys[accuracy.tag_id]
        yield _rate("precision", accuracy.precision, tag=tag)
        yield _rate("recall", accuracy.recall, tag=tag)
        yield _rate("automatic_accuracy", accuracy.automatic, tag=tag)
    for cell in evidence.confusion:
        tags = {"tag": keys.get(cell.tag_id), "suggestion": keys.get(cell.suggestion_id)}
        yield {"figure": "confusion", "value": cell.count, **tags}


def _period(period: Period) -> list[Row]:
    rows = [
        {"figure": "arrived", "value": period.arrived},
        _rate("coverage", period.coverage),
        _rate("abstain_rate", period.abstained),
        _rate("audited_accuracy", period.audited),
        {"figure": "backlog", "value": period.backlog},
        {"figure": "seconds_saved", "value": period.seconds_saved and round(period.seconds_saved)},
    ]
    return [{"start": period.start, "end": period.end, **row} for row in rows]


def _rate(figure: str, rate: Rate, tag: str | None = None) -> Row:
    row: Row = {"figure": figure, "tag": tag, "count": rate.count, "total": rate.total, "enough": rate.enough}
    if rate.share is not None:
        row |= {"value": round(rate.share, 4), "low": round(rate.low, 4), "high": round(rate.high, 4)}
    return row
