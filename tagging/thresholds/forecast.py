"""What applying each of many settings would come to. Nothing here writes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from django.db.models import Count

from tagging.engine.method.threshold import Curve
from tagging.models import CalibrationRun, Question
from tagging.models.answer import AnswerQuerySet
from tagging.runs import held_out_of
from tagging.thresholds.apply import plan_in_force, taggable, tightening
from tagging.thresholds.plan import Plan, Setting, plans_for, thresholds_of
from tagging.thresholds.tally import Tally, reaching


@dataclass(frozen=True)
class Forecast:
    """Each array has a row for each setting. Tags are in the order of the run's."""

    plans: list[Plan]
    by_tag: Tally
    """On held-out photos, as if no tag were held back."""
    given: np.ndarray
    """Of shape (settings, tags): whether the tag may be given without a person."""
    tags: np.ndarray
    """How many open photos Apply would tag."""
    reopens: np.ndarray
    """How many automatic tags Apply would send back to people."""

    @property
    def automatic(self) -> Curve:
        """The held-out photos that would have been tagged."""
        return self._curve(self.given)

    @property
    def all_tags(self) -> Curve:
        return self._curve(np.ones_like(self.given))

    def _curve(self, counted: np.ndarray) -> Curve:
        tagged, right = ((counts * counted).sum(axis=1) for counts in (self.by_tag.tagged, self.by_tag.right))
        return Curve(thresholds_of(self.plans), tagged, right, int(self.by_tag.suggested.sum()))


def forecast(question: Question, run: CalibrationRun, settings: Sequence[Setting]) -> Forecast:
    """`run` is the question's current one."""
    plans = plans_for(question, settings)
    thresholds = thresholds_of(plans)
    given = ~_marked(run.tag_ids, [plan.held_back for plan in plans])
    clear = _reaching(taggable(question), run.tag_ids, thresholds)
    return Forecast(
        plans=plans,
        by_tag=Tally.of(held_out_of(run), len(run.tag_ids), thresholds),
        given=given,
        tags=(clear * given).sum(axis=1),
        reopens=_reopens(question, run.tag_ids, plans),
    )


def _reopens(question: Question, tag_ids: list[int], plans: Sequence[Plan]) -> np.ndarray:
    in_force = plan_in_force(question)
    below, dropped = zip(*(tightening(in_force, plan) for plan in plans), strict=True)
    counts = _reaching(question.answers.automatic(), tag_ids, np.array([0, *below]))
    kept = counts[1:] * ~_marked(tag_ids, dropped)
    return counts[0].sum() - kept.sum(axis=1)


def _marked(tag_ids: list[int], chosen: Sequence[Collection[int]]) -> np.ndarray:
    return np.array([[tag_id in ids for tag_id in tag_ids] for ids in chosen])


def _reaching(answers: AnswerQuerySet, tag_ids: list[int], thresholds: np.ndarray) -> np.ndarray:
    """`reaching`, for stored answers. Most clear every threshold, and the database counts those itself."""
    finite = np.isfinite(thresholds)
    highest = float(thresholds[finite].max(initial=0))
    answers = answers.filter(suggestion__in=tag_ids)
    above = dict(answers.filter(margin__gte=highest).values_list("suggestion").annotate(photos=Count("*")))
    column = {tag_id: position for position, tag_id in enumerate(tag_ids)}
    rows = list(answers.filter(margin__lt=highest).values_list("margin", "suggestion"))
    margins, columns = np.array([row[0] for row in rows]), np.array([column[row[1]] for row in rows], int)
    counts = reaching(margins, columns, len(tag_ids), thresholds)
    return counts + np.outer(finite, [above.get(tag_id, 0) for tag_id in tag_ids])
