"""The accuracy/coverage curve, in percent of the plot's width and height from its top left corner."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagging.engine.method.threshold import Curve

# The lowest accuracy that the plot shows. Each divides evenly into ticks.
FLOORS = np.array([0.98, 0.96, 0.92, 0.88, 0.8, 0.6, 0.4, 0.2, 0])
TICKS = 5


@dataclass(frozen=True)
class Chart:
    """Coverage falls to the right, so that the handle moves the way that the margin's slider does."""

    curve: Curve
    drawn: int
    """How many of the curve's first points make up the line."""

    @cached_property
    def floor(self) -> float:
        return float(FLOORS[np.argmax(self.curve.lower[0] >= FLOORS)])

    @cached_property
    def least_coverage(self) -> float:
        return min(float(np.floor(self.curve.coverage[self.drawn - 1] * 5) / 5), 0.8)

    @property
    def line(self) -> str:
        return _path(self._points(self.curve.accuracy))

    @property
    def band(self) -> str:
        return _path(np.concatenate([self._points(self.curve.upper), self._points(self.curve.lower)[::-1]]))

    @property
    def accuracy_ticks(self) -> list[tuple[float, float]]:
        return _ticks(self.floor)

    @property
    def coverage_ticks(self) -> list[tuple[float, float]]:
        return _ticks(self.least_coverage)

    def place(self, curve: Curve) -> np.ndarray:
        """Of shape (points, 2). The height is NaN where nothing is tagged."""
        return self._scale(curve.coverage, curve.accuracy)

    def _points(self, accuracy: np.ndarray) -> np.ndarray:
        return self._scale(self.curve.coverage, accuracy)[: self.drawn][self.curve.tagged[: self.drawn] > 0]

    def _scale(self, coverage: np.ndarray, accuracy: np.ndarray) -> np.ndarray:
        shares = [(1 - coverage) / (1 - self.least_coverage), (1 - accuracy) / (1 - self.floor)]
        return 100 * np.column_stack(shares).clip(0, 1)


def _ticks(lowest: float) -> list[tuple[float, float]]:
    """Each one's place along its axis, and its value in percent."""
    return [(place, 100 - place * (1 - lowest)) for place in np.linspace(0, 100, TICKS).tolist()]


def _path(points: np.ndarray) -> str:
    return " ".join(f"{x:.2f},{y:.2f}" for x, y in points)
