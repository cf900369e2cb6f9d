"""How good a fit is, in the few numbers that a person can act on."""

from dataclasses import dataclass

import numpy as np

from tagging.engine.method.held_out import HeldOut
from tagging.engine.question import QuestionSpec

BINS = 10
ENOUGH_PER_TAG = 10


@dataclass(frozen=True)
class Summary:
    """Over the photos that measure, abstentions included. Every rate is 0 when `count` is."""

    count: int
    accuracy: float
    calibration_error: float
    majority_rate: float
    abstain_rate: float


@dataclass(frozen=True)
class Reliability:
    """Stated probability beside accuracy, for each tenth of the scale that holds a photo."""

    count: np.ndarray
    probability: np.ndarray
    accuracy: np.ndarray

    @property
    def error(self) -> float:
        return float(np.average(np.abs(self.accuracy - self.probability), weights=self.count))


def reliability(photos: HeldOut) -> Reliability:
    _, bins = np.unique(np.minimum(photos.probability * BINS, BINS - 1).astype(int), return_inverse=True)
    count = np.bincount(bins)
    return Reliability(
        count, np.bincount(bins, photos.probability) / count, np.bincount(bins, photos.right) / count
    )


def summarise(held_out: HeldOut) -> Summary:
    photos = held_out.measured()
    if not len(photos):
        return Summary(0, 0.0, 0.0, 0.0, 0.0)
    return Summary(
        count=len(photos),
        accuracy=float(photos.right.mean()),
        calibration_error=reliability(photos).error,
        majority_rate=float(np.bincount(photos.labels).max() / len(photos)),
        abstain_rate=float(photos.abstain.mean()),
    )


def checks(question: QuestionSpec, held_out: HeldOut) -> list[str]:
    """Reasons to distrust a fit, as sentences for the person who labelled the photos."""
    warnings = []
    counts = np.bincount(held_out.labels, minlength=len(question.tags))
    scarce = [f"{tag} ({n})" for tag, n in zip(question.tags, counts, strict=True) if n < ENOUGH_PER_TAG]
    if scarce:
        warnings.append(f"These tags have fewer than {ENOUGH_PER_TAG} labelled photos: {', '.join(scarce)}.")
    summary = summarise(held_out)
    if summary.count and summary.accuracy <= summary.majority_rate:
        warnings.append(
            f"Accuracy ({summary.accuracy:.1%}) does not beat the majority rate "
            f"({summary.majority_rate:.1%}), which always giving the commonest tag would reach."
        )
    return warnings
