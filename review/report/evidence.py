"""The two things that may measure accuracy, held-out photos and audits, each reduced to the same figures.

Answers from the queue are the hard cases, so neither reads them.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.db.models import Count

from review.report.days import Days
from review.report.rates import Rate
from tagging.models import Question
from tagging.models.answer import AnswerQuerySet
from tagging.runs import held_out_of, photo_ids_of
from tagging.thresholds.apply import plan_in_force


@dataclass(frozen=True)
class Cell:
    """One cell of the confusion matrix."""

    tag_id: int | None
    """What people said. None is "none of these"."""
    suggestion_id: int
    count: int
    automatic: int
    """How many of them were, or would be, tagged automatically."""


@dataclass(frozen=True)
class Accuracy:
    """How the suggestions of one tag compare with what people said."""

    tag_id: int
    precision: Rate
    recall: Rate
    automatic: Rate
    """The precision of its automatic tags alone."""
    mistaken_for: list[Cell]
    """What was suggested instead of it, commonest first."""


@dataclass(frozen=True)
class Evidence:
    suggestions: Rate
    """The accuracy of every suggestion, however doubtful."""
    automatic: Rate
    """The accuracy of those that were, or would be, tagged automatically."""
    tags: list[Accuracy]
    confusion: list[Cell]
    """Only the cells that hold a photo."""


@dataclass(frozen=True)
class Measured:
    """The held-out photos that measure, one entry each, with tags as ids."""

    photo_ids: np.ndarray
    tag_ids: np.ndarray
    suggestion_ids: np.ndarray
    automatic: np.ndarray


def held_out_photos(question: Question) -> Measured:
    run = question.run
    if run is None:
        nothing = np.empty(0, dtype=np.int64)
        return Measured(nothing, nothing, nothing, nothing.astype(bool))
    held_out = held_out_of(run)
    photos, ids = held_out.measured(), np.array(run.tag_ids)
    needed = plan_in_force(question).bar.by_tag(run.tag_ids)
    automatic = (photos.margin >= needed[photos.best]) & ~photos.abstain
    return Measured(photo_ids_of(run)[held_out.measures], ids[photos.labels], ids[photos.best], automatic)


def audits(question: Question, days: Days) -> AnswerQuerySet:
    return question.answers.audited().filter(days.arrivals, suggestion__isnull=False)


def held_out_cells(question: Question) -> list[Cell]:
    photos = held_out_photos(question)
    pairs, cell, counts = np.unique(
        photos.tag_ids << 32 | photos.suggestion_ids, return_inverse=True, return_counts=True
    )
    automatic = np.bincount(cell[photos.automatic], minlength=len(pairs))
    return [Cell(*row) for row in np.transpose([*np.divmod(pairs, 1 << 32), counts, automatic]).tolist()]


def audit_cells(question: Question, days: Days) -> list[Cell]:
    pairs = audits(question, days).values_list("tag", "suggestion")
    return [Cell(*row) for row in pairs.annotate(photos=Count("*"), automatic=Count("automatic_at"))]


def weigh(cells: Sequence[Cell], tag_ids: Sequence[int]) -> Evidence:
    ordered = sorted(cells, key=lambda cell: (-cell.count, cell.tag_id or 0, cell.suggestion_id))
    given: defaultdict[int | None, list[Cell]] = defaultdict(list)
    suggested: defaultdict[int, list[Cell]] = defaultdict(list)
    for cell in ordered:
        given[cell.tag_id].append(cell)
        suggested[cell.suggestion_id].append(cell)
    tags = [
        Accuracy(
            tag_id=pk,
            precision=_right(suggested[pk]),
            recall=_right(given[pk]),
            automatic=_right_automatically(suggested[pk]),
            mistaken_for=[cell for cell in given[pk] if cell.suggestion_id != pk],
        )
        for pk in tag_ids
    ]
    return Evidence(_right(cells), _right_automatically(cells), tags, ordered)


def _right(cells: Sequence[Cell]) -> Rate:
    right = sum(cell.count for cell in cells if cell.tag_id == cell.suggestion_id)
    return Rate.of(right, sum(cell.count for cell in cells))


def _right_automatically(cells: Sequence[Cell]) -> Rate:
    right = sum(cell.automatic for cell in cells if cell.tag_id == cell.suggestion_id)
    return Rate.of(right, sum(cell.automatic for cell in cells))
