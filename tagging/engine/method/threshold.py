"""Step 5: choose the margin from which a suggestion becomes an automatic tag."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtrc, betaincinv

from tagging.engine.method.held_out import HeldOut

DEFAULT_TARGET = 0.96
RISK = 0.05
# Trying more margins than this gains under a thousandth of coverage.
MOST_CANDIDATES = 2000


def lower_bound(right: ArrayLike, total: ArrayLike) -> np.ndarray:
    """The one-sided Clopper-Pearson bound on accuracy; 0 where nothing was right."""
    right, total = np.asarray(right), np.asarray(total)
    return np.where(right > 0, betaincinv(np.maximum(right, 1), total - right + 1, RISK), 0.0)


def upper_bound(right: ArrayLike, total: ArrayLike) -> np.ndarray:
    return 1 - lower_bound(np.subtract(total, right), total)


@dataclass(frozen=True)
class Curve:
    """What each margin threshold would have done to the `total` photos that measure."""

    margins: np.ndarray
    tagged: np.ndarray
    right: np.ndarray
    total: int

    @property
    def accuracy(self) -> np.ndarray:
        """NaN where nothing is tagged."""
        return self.right / np.where(self.tagged > 0, self.tagged, np.nan)

    @property
    def lower(self) -> np.ndarray:
        return lower_bound(self.right, self.tagged)

    @property
    def upper(self) -> np.ndarray:
        return upper_bound(self.right, self.tagged)

    @property
    def coverage(self) -> np.ndarray:
        return self.tagged / max(self.total, 1)


def curve(held_out: HeldOut, margins: ArrayLike) -> Curve:
    """Count the photos that each of `margins` would tag. An abstention is never tagged."""
    photos, thresholds = held_out.measured(), np.asarray(margins, dtype=float)

    def reaching(chosen: np.ndarray) -> np.ndarray:
        ordered = np.sort(photos.margin[chosen & ~photos.abstain])
        return len(ordered) - np.searchsorted(ordered, thresholds)

    return Curve(thresholds, reaching(np.ones(len(photos), bool)), reaching(photos.right), len(photos))


def choose_margin(held_out: HeldOut, target: float) -> float | None:
    """The lowest margin that is shown to reach `target` accuracy, or None if none is."""
    [margin] = choose_margins(held_out, [target])
    return margin


def choose_margins(held_out: HeldOut, targets: Sequence[float]) -> list[float | None]:
    """`choose_margin` for each target. The bounds are the slow part, and serve them all."""
    margins = np.unique(held_out.margin[held_out.measures & ~held_out.abstain])
    candidates = curve(held_out, margins[:: len(margins) // MOST_CANDIDATES + 1])
    lower = candidates.lower
    return [
        float(candidates.margins[lower >= target][0]) if _is_beyond_luck(candidates, target) else None
        for target in targets
    ]


def _is_beyond_luck(candidates: Curve, target: float) -> bool:
    """Whether some margin reaches `target` at a risk that is small enough to pay for the scan.

    A scan has one chance to be lucky for each number of mistakes that could still pass. Where accuracy is a
    hair short at every margin, it would pass up to a quarter of the time. The chances overlap, so the risk
    need shrink only by a root of their number, which `benchmarks/simulation.py` checks.
    """
    most = int(candidates.tagged.max(initial=0))
    chances = bisect_left(
        range(most + 1), True, key=lambda wrong: bool(_luck(most - wrong, most, target) > RISK)
    )
    luck = _luck(candidates.right, candidates.tagged, target)
    return bool((luck < RISK / max(chances, 1) ** 0.6).any())


def _luck(right: np.ndarray | int, total: ArrayLike, accuracy: float) -> np.ndarray:
    """The chance of at least this many right if the true accuracy is `accuracy`."""
    return bdtrc(right - 1, total, accuracy)


def photos_needed(target: float) -> int:
    """The fewest held-out photos that can earn `target`, which they do only if all are right."""
    return math.ceil(math.log(RISK) / math.log(target))
