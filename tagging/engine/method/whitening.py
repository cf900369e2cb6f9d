"""Step 2: compare a photo with the prototypes under the within-tag covariance.

With prototypes P, within-tag scatter S and ridge r, the whitened directions are r (S + r)^-1 P. A fit needs
them for every view and every fold, so what those have in common is worked out once: the Gram matrix when
there are few photos, and each fold's scatter matrix when there are many.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import reduce

import numpy as np
import scipy

from tagging.engine.method.blocks import flat
from tagging.engine.method.prototypes import LARGE, Lesson, Prototypes

View = list[int]
"""Blocks, in rising order."""


@dataclass(frozen=True)
class Solved:
    directions: np.ndarray
    """(tags, blocks of the view * width)"""
    noise: float
    """The squared whitened distance that is expected between a new photo and its tag's true centre."""


class Whitener(ABC):
    def __init__(self, lesson: Lesson) -> None:
        self.lesson = lesson
        # Products of what is left after the tags' means are taken off lose nothing in single precision.
        self.overall = lesson.prototypes(None).means

    def residuals(self, rows: np.ndarray) -> np.ndarray:
        return self.lesson.scaled(rows) - self.overall[self.lesson.labels[rows]]

    def discriminant(self, view: View, prototypes: Prototypes) -> tuple[np.ndarray, np.ndarray]:
        """Weights (tags, blocks of the view, width) and bias (tags,) that rank tags by whitened distance."""
        means = prototypes.means[:, view]
        solved = self._solve(view, prototypes)
        # An average of few photos looks further from everything than it is, by its own noise.
        length = np.vecdot(flat(means), solved.directions) - solved.noise * prototypes.variance
        return solved.directions.reshape(means.shape), -length / 2

    @abstractmethod
    def _solve(self, view: View, prototypes: Prototypes) -> Solved: ...


class GramWhitener(Whitener):
    """Solves the photos-by-photos system, by the Woodbury identity."""

    def __init__(self, lesson: Lesson) -> None:
        super().__init__(lesson)
        self.rest = self.residuals(np.arange(len(lesson.labels)))
        self.grams = [block @ block.T for block in self.rest.transpose(1, 0, 2).copy()]

    def _solve(self, view: View, prototypes: Prototypes) -> Solved:
        rows, means = prototypes.rows, flat(prototypes.means[:, view])
        labels = self.lesson.labels[rows]
        average = self.lesson.averaging(rows)

        def centred(matrix: np.ndarray) -> np.ndarray:
            return matrix - (average @ matrix)[labels]

        rest = flat(self.rest[rows[:, None], view])
        gram = centred(centred(reduce(np.add, (self.grams[block] for block in view))[rows][:, rows]).T)
        solution, _, noise = _ridge_solve(gram, centred(rest @ means.T), means.shape[1], prototypes.freedom)
        return Solved(means - centred(solution).T @ rest, noise)


class ScatterWhitener(Whitener):
    """Solves the dimensions-by-dimensions system, whose size does not grow with the history."""

    def __init__(self, lesson: Lesson) -> None:
        super().__init__(lesson)
        size = self.overall[0].size
        self.scatters = lesson.by_fold(self._scatter, (size, size))

    def _scatter(self, rows: np.ndarray) -> np.ndarray:
        rest = flat(self.residuals(rows))
        rest *= np.sqrt(self.lesson.weights[rows, None])
        return rest.T @ rest

    def _solve(self, view: View, prototypes: Prototypes) -> Solved:
        _, blocks, width = self.overall.shape
        means = flat(prototypes.means[:, view])
        by_block = self.scatters.reshape(-1, blocks, width, blocks, width)
        kept = (np.arange(len(by_block)) != prototypes.fold).astype(np.float32)
        scatter = np.block([[np.einsum("f,fij->ij", kept, by_block[:, a, :, b]) for b in view] for a in view])
        shift = (means - flat(self.overall[:, view])) * np.sqrt(prototypes.totals[:, None])
        scatter -= shift.T @ shift
        solution, ridge, noise = _ridge_solve(scatter, means.T, means.shape[1], prototypes.freedom)
        return Solved(ridge * solution.T, noise)


def whitener_for(lesson: Lesson) -> Whitener:
    return GramWhitener(lesson) if len(lesson.labels) <= LARGE else ScatterWhitener(lesson)


def _ridge_solve(
    matrix: np.ndarray, right: np.ndarray, dimensions: int, freedom: float
) -> tuple[np.ndarray, float, float]:
    """(matrix + ridge)^-1 right, the ridge, and `Solved.noise`. The ridge is S's mean eigenvalue."""
    ridge = max(float(np.trace(matrix)) / dimensions, 1e-6)
    matrix[np.diag_indices_from(matrix)] += ridge
    factor = scipy.linalg.cholesky(matrix.T, lower=True, overwrite_a=True, check_finite=False)
    inverse, _ = scipy.linalg.lapack.strtri(factor, lower=True, overwrite_c=True)
    # Generalised cross-validation gives a new photo's distance from the degrees of freedom that were used.
    used = len(matrix) - ridge * float(np.vecdot(inverse.T, inverse.T).sum())
    noise = ridge * used / max(freedom - used, 1e-3) if freedom else 0.0
    return inverse.T @ (inverse @ right), ridge, noise
