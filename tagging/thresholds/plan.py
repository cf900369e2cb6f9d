"""What an admin's setting comes to under a calibration run. Nothing here writes."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from tagging.engine.errors import CertoError
from tagging.engine.method import HeldOut
from tagging.engine.method.threshold import choose_margin, curve, lower_bound, photos_needed, upper_bound
from tagging.models import CalibrationRun, Question, Tag, TagPolicy
from tagging.runs import held_out_of

# With fewer, a tag's prototype is mostly its sentence, and no held-out photo has tested it.
MIN_EXAMPLES = 5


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


def plan_for(question: Question, setting: Setting) -> Plan:
    run = question.run
    tags = list(question.tags.live())
    by_policy = {
        tag.pk: "It is set to always go to a person." for tag in tags if tag.policy == TagPolicy.PERSON
    }
    if run is None:
        return Plan(None, setting.accuracy, by_policy, "The question has not been calibrated yet.")

    held_out = held_out_of(run)
    measured = held_out.measured()
    threshold = choose_margin(held_out, setting.accuracy) if setting.margin is None else setting.margin
    if threshold is None or not run.calibrated:
        return Plan(None, setting.accuracy, by_policy, _what_is_missing(len(measured.labels), setting))

    accuracy = setting.accuracy
    if setting.margin is not None:
        # An admin who fixes a generous margin has accepted the accuracy that goes with it.
        point = curve(held_out, np.array([threshold]))
        if point.tagged[0]:
            accuracy = min(accuracy, float(lower_bound(point.right, point.tagged)[0]))
    return Plan(threshold, accuracy, _unproven(tags, run, held_out, Plan(threshold, accuracy)) | by_policy)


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


def _unproven(tags: Sequence[Tag], run: CalibrationRun, held_out: HeldOut, plan: Plan) -> dict[int, str]:
    measured = held_out.measured()
    tagged = (measured.margin >= plan.threshold) & ~measured.abstain
    reasons = {}
    for tag in tags:
        index = run.tag_ids.index(tag.pk)
        examples = int(np.sum(held_out.labels == index))
        labels = measured.labels[tagged & (measured.best == index)]
        right = int(np.sum(labels == index))
        if examples < MIN_EXAMPLES:
            reasons[tag.pk] = f"It needs {MIN_EXAMPLES} human tags, and has {examples}."
        elif (
            tag.policy == TagPolicy.EARNED and len(labels) and upper_bound(right, len(labels)) < plan.accuracy
        ):
            reasons[tag.pk] = (
                f"It was right on {right} of {len(labels)} held-out photos, clearly below {plan.accuracy:.1%}."
            )
    return reasons
