"""Counting photos by tag at many thresholds at once."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tagging.engine.method import HeldOut


def reaching(margins: np.ndarray, columns: np.ndarray, width: int, thresholds: np.ndarray) -> np.ndarray:
    """How many photos of each column have at least its margin. `thresholds` are (n, width) or (n, 1)."""
    lines, rows = np.unique(thresholds, return_inverse=True)
    cleared = np.searchsorted(lines, margins, side="right")
    counts = np.bincount(cleared * width + columns, minlength=(len(lines) + 1) * width).reshape(-1, width)
    return counts[::-1].cumsum(axis=0)[::-1][1:][rows.reshape(thresholds.shape), np.arange(width)]


@dataclass(frozen=True)
class Tally:
    """What each threshold would have done to the held-out photos that measure, by suggested tag."""

    tagged: np.ndarray
    """Of shape (thresholds, tags), as is `right`."""
    right: np.ndarray
    suggested: np.ndarray
    """Of shape (tags,), abstentions included."""

    @classmethod
    def of(cls, held_out: HeldOut, width: int, thresholds: np.ndarray) -> Self:
        photos = held_out.measured()

        def count(chosen: np.ndarray) -> np.ndarray:
            return reaching(photos.margin[chosen], photos.best[chosen], width, thresholds)

        answered = ~photos.abstain
        return cls(count(answered), count(answered & photos.right), np.bincount(photos.best, minlength=width))
