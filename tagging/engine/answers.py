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
        **_fields_of_type(spec, by_tag),
        "margin": round(first - second, DIGITS),
        "confidence": round(float(confidence), DIGITS),
        "abstain": bool(abstain),
        "calibrated": bool(calibrated),
    }


def _fields_of_type(spec: QuestionSpec, by_tag: dict[str, float]) -> dict[str, Any]:
    rounded = {tag: round(probability, DIGITS) for tag, probability in by_tag.items()}
    if spec.type == "noul":
        return {"noul": rounded["true"]}
    if spec.type == "score":
        expected = sum(level * probability for level, probability in enumerate(by_tag.values()))
        return {"score": round(expected, DIGITS), "probabilities": rounded, "legend": dict(spec.sentences)}
    return {"choice": max(by_tag, key=by_tag.__getitem__), "probabilities": rounded}
