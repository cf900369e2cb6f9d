"""What every export is made from: one row for each photo and question."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db.models.functions import Coalesce

from tagging.engine.answers import DIGITS
from tagging.models import Project


class Row(NamedTuple):
    file_name: str
    sha256: str
    question: str
    tag: str | None
    source: str
    suggestion: str | None
    probability: float | None
    margin: float | None
    confidence: float | None
    abstain: bool
    tagged_by: str | None
    tagged_at: str | None
    origin: str | None
    group: str


def read_rows(project: Project) -> Iterator[Row]:
    """A photo's rows are together. One statement reads them all, so they show the project at one moment."""
    return (row for row, _ in read_rows_with_locations(project))


def read_rows_with_locations(project: Project) -> Iterator[tuple[Row, str]]:
    answers = project.answers.order_by("photo_id", "question_id").values_list(
        *("photo__name", "photo__sha256", "question__key", "tag__key", "source", "suggestion__key"),
        *("probability", "margin", "confidence", "abstain", "human_tag__author_name"),
        Coalesce("human_tag__created_at", "automatic_at"),
        *("human_tag__origin", "photo__reference", "photo__location"),
    )
    for values in answers.iterator():
        tidy: list[Any] = [round(value, DIGITS) if type(value) is float else value for value in values]
        *start, tagged_at, origin, group, location = tidy
        yield (
            Row._make((*start, tagged_at and tagged_at.isoformat(timespec="seconds"), origin, group)),
            location,
        )
