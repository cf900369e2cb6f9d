"""What applying each of many settings would come to. Nothing here writes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from django.db.models import Count

from tagging.engine.method.threshold import Curve, curve
from tagging.models import CalibrationRun, Question
from tagging.models.answer import AnswerQuerySet
from tagging.runs import held_out_of
from tagging.thresholds.apply import plan_in_force, taggable, tightening
from tagging.thresholds.bar import Bar
from tagging.thresholds.plan import Plan, Setting, plans_for, thresholds_of
from tagging.thresholds.tally import Tally, reaching


@dataclass(frozen=True)
class Forecast:
    """Each array has a row for each setting. Tags are in the order of the run's."""

    plans: list[Plan]
    by_tag: Tally
    """On held-out photos, with each tag at its own margin, as if none were held back."""
    given: np.ndarray
    """Of shape (settings, tags): whether the tag may be given without a person."""
    all_tags: Curve
    """As if every tag were given at the question's threshold."""
    tags: np.ndarray
    """How many open photos Apply would tag."""
    reopens: np.ndarray
    """How many automatic tags Apply would send back to people."""

    @property
    def automatic(self) -> Curve:
        """The held-out photos that would have been tagged."""
        tagged, right = ((each * self.given).sum(axis=1) for each in (self.by_tag.tagged, self.by_tag.right))
        return replace(self.all_tags, tagged=tagged, right=right)


def forecast(question: Question, run: CalibrationRun, settings: Sequence[Setting]) -> Forecast:
    """`run` is the question's current one."""
    plans, in_force, held_out = plans_for(question, settings), plan_in_force(question), held_out_of(run)

    def margins(bars: Iterable[Bar]) -> np.ndarray:
        return np.array([bar.by_tag(run.tag_ids) for bar in bars])

    taken_back = margins([Bar(0), *(tightening(in_force, plan) for plan in plans)])
    automatic, *kept = _reaching(question.answers.automatic(), run.tag_ids, taken_back)
    return Forecast(
        plans=plans,
        by_tag=Tally.of(held_out, len(run.tag_ids), margins(Bar(p.bar.general, p.raised) for p in plans)),
        given=np.array([[tag_id not in plan.held_back for tag_id in run.tag_ids] for plan in plans]),
        all_tags=curve(held_out, thresholds_of(plans)),
        tags=_reaching(taggable(question), run.tag_ids, margins(plan.bar for plan in plans)),
        reopens=automatic - np.array(kept),
    )


def _reaching(answers: AnswerQuerySet, tag_ids: list[int], thresholds: np.ndarray) -> np.ndarray:
    """How many answers reach each row of thresholds. Most reach them all, and the database counts those."""
    finite = np.isfinite(thresholds)
    highest = float(thresholds[finite].max(initial=0))
    answers = answers.filter(suggestion__in=tag_ids)
    above = dict(answers.filter(margin__gte=highest).values_list("suggestion").annotate(photos=Count("*")))
    column = {tag_id: position for position, tag_id in enumerate(tag_ids)}
    rows = list(answers.filter(margin__lt=highest).values_list("margin", "suggestion"))
    margins, columns = np.array([row[0] for row in rows]), np.array([column[row[1]] for row in rows], int)
    counts = reaching(margins, columns, len(tag_ids), thresholds)
    return (counts + finite * [above.get(tag_id, 0) for tag_id in tag_ids]).sum(axis=1)
