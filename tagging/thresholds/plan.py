"""What an admin's setting comes to under a calibration run. Nothing here writes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from tagging.engine.errors import CertoError
from tagging.engine.method import HeldOut
from tagging.engine.method.threshold import choose_margins, curve, lower_bound, photos_needed, upper_bound
from tagging.models import Question, Tag, TagPolicy
from tagging.runs import held_out_of
from tagging.thresholds.bar import Bar
from tagging.thresholds.tally import Tally

# With fewer, a tag's prototype is mostly its sentence, and no held-out photo has tested it.
MIN_EXAMPLES = 5
# The margins that are tried for a tag which misses the target. So few leave little room for luck.
OWN_MARGINS = np.array([0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99])


@dataclass(frozen=True)
class Setting:
    """A fixed margin or, where there is none, an accuracy to aim at."""

    accuracy: float
    margin: float | None = None

    def __post_init__(self) -> None:
        if not 0.5 <= self.accuracy < 1:
            raise CertoError("The accuracy must be at least 0.5 and below 1, such as 0.96.")
        if self.margin is not None and not 0 <= self.margin <= 1:
            raise CertoError("The margin must be between 0 and 1.")

    @classmethod
    def of(cls, question: Question) -> "Setting":
        return cls(question.target_accuracy, question.fixed_margin)


@dataclass(frozen=True)
class Plan:
    threshold: float | None
    """The lowest margin that is tagged automatically; None if everything goes to people."""
    accuracy: float
    """What audits, and each tag's own precision, are held to."""
    held_back: dict[int, str] = field(default_factory=dict)
    """By tag id, why the tag goes to people."""
    missing: str = ""
    """If there is no threshold, what stands in the way."""
    raised: dict[int, float] = field(default_factory=dict)
    """By tag id, the higher margin that a tag needs to be as accurate as the others."""

    @property
    def bar(self) -> Bar:
        general = math.inf if self.threshold is None else self.threshold
        return Bar(general, self.raised | dict.fromkeys(self.held_back, math.inf))


def plan_for(question: Question, setting: Setting) -> Plan:
    [plan] = plans_for(question, [setting])
    return plan


def plans_for(question: Question, settings: Sequence[Setting]) -> list[Plan]:
    """Many at once take little longer than one."""
    run = question.run
    tags = list(question.tags.live())
    by_policy = {
        tag.pk: "It is set to always go to a person." for tag in tags if tag.policy == TagPolicy.PERSON
    }
    if run is None or not run.calibrated:
        missing = "It has too few human tags to be calibrated." if run else "It is waiting to be calibrated."
        return [Plan(None, setting.accuracy, by_policy, missing) for setting in settings]

    held_out = held_out_of(run)
    plans = [replace(plan, held_back=dict(by_policy)) for plan in _lines(held_out, settings)]
    in_use = [plan for plan in plans if plan.threshold is not None]
    _hold_back_scarce(run.tag_ids, held_out, in_use)
    _restrain_inaccurate(tags, run.tag_ids, held_out, in_use)
    return plans


def thresholds_of(plans: Sequence[Plan]) -> np.ndarray:
    """No threshold is one that no margin reaches."""
    return np.array([plan.bar.general for plan in plans])


def _lines(held_out: HeldOut, settings: Sequence[Setting]) -> list[Plan]:
    """Each setting's threshold, and the accuracy that it is held to."""
    targets = [setting.accuracy for setting in settings if setting.margin is None]
    earned = dict(zip(targets, choose_margins(held_out, targets), strict=True))
    fixed = curve(held_out, [setting.margin or 0 for setting in settings])
    plans = []
    for setting, tagged, shown in zip(settings, fixed.tagged, fixed.lower.tolist(), strict=True):
        if setting.margin is not None:
            # An admin who fixes a generous margin has accepted the accuracy that goes with it.
            plans.append(Plan(setting.margin, min(setting.accuracy, shown) if tagged else setting.accuracy))
        elif (threshold := earned[setting.accuracy]) is not None:
            plans.append(Plan(threshold, setting.accuracy))
        else:
            plans.append(Plan(None, setting.accuracy, missing=_what_is_missing(fixed.total, setting)))
    return plans


def _what_is_missing(measured: int, setting: Setting) -> str:
    needed = photos_needed(setting.accuracy)
    if measured < needed:
        return (
            f"Showing {setting.accuracy:.1%} accuracy takes at least {needed} imported or audited photos, "
            f"and there are {measured}."
        )
    return (
        f"No margin reaches {setting.accuracy:.1%} accuracy on the {measured} imported or audited photos. "
        "More tagged photos, or a lower target, would help."
    )


def _hold_back_scarce(ids: list[int], held_out: HeldOut, plans: Sequence[Plan]) -> None:
    examples = np.bincount(held_out.labels, minlength=len(ids))
    for plan, column in product(plans, np.flatnonzero(examples < MIN_EXAMPLES)):
        plan.held_back.setdefault(
            ids[column], f"It needs {MIN_EXAMPLES} human tags, and has {examples[column]}."
        )


def _restrain_inaccurate(
    tags: Sequence[Tag], ids: list[int], held_out: HeldOut, plans: Sequence[Plan]
) -> None:
    """A tag that clearly misses the target gets a margin that is shown to meet it, or is held back."""
    tally = Tally.of(held_out, len(ids), np.r_[thresholds_of(plans), OWN_MARGINS][:, None])
    (right, own_right), (tagged, own_tagged) = (
        np.split(each, [len(plans)]) for each in (tally.right, tally.tagged)
    )
    shown = lower_bound(own_right, own_tagged)
    promised = np.array([plan.accuracy for plan in plans])
    judged = np.isin(ids, [tag.pk for tag in tags if tag.policy == TagPolicy.EARNED])
    # The bound is slow, and only a tag that falls short at all can clearly fall short.
    rows, columns = np.nonzero(judged & (right < promised[:, None] * tagged))
    clearly = upper_bound(right[rows, columns], tagged[rows, columns]) < promised[rows]
    for row, column in zip(rows[clearly], columns[clearly], strict=True):
        plan, tag_id = plans[row], ids[column]
        if tag_id in plan.held_back:
            continue
        enough = OWN_MARGINS[(shown[:, column] >= plan.accuracy) & (plan.threshold < OWN_MARGINS)]
        if len(enough):
            plan.raised[tag_id] = float(enough[0])
        else:
            plan.held_back[tag_id] = (
                f"It was right on {right[row, column]} of {tagged[row, column]} held-out photos, "
                f"clearly below {plan.accuracy:.1%}."
            )
