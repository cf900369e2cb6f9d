"""A suggestion in the shape that `decide` prints and the API returns."""

from collections.abc import Sequence
from typing import Any

from tagging.engine.question import QuestionSpec

DIGITS = 6


def answer(
    spec: QuestionSpec, probabilities: Sequence[float], confidence: float, abstain: bool, calibrated: bool
) -> dict[str, Any]:
    """`probabilities` are in the order of `spec.tags`. The result holds only what JSON can."""
    by_tag = dict(zip(spec.tags, map(float, probabilities), strict=True))
    second, first = sorted(by_tag.values())[-2:]
    return {
        "type": spec.type,
        **_rounded(spec.kind.answer(spec.sentences, by_tag)),
        "margin": round(first - second, DIGITS),
        "confidence": round(float(confidence), DIGITS),
        "abstain": bool(abstain),
        "calibrated": bool(calibrated),
    }


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    return round(value, DIGITS) if isinstance(value, float) else value
