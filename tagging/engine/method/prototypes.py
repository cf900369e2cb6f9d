"""Each tag's average embedding, over all the examples or with one fold left out."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tagging.engine.method.blocks import Spread, chunks, fit_scaling, flat
from tagging.engine.method.examples import Examples
from tagging.engine.method.groups import deal_folds

# Past this many examples, five folds are as good as ten.
PLENTY = 800
# Past this many, whitening works from scatter matrices, and the latest corrections get extra weight.
LARGE = 1500
CORRECTIONS = 200
FEW_CORRECTIONS = 30
CORRECTIONS_SHARE = 0.15


@dataclass(frozen=True)
class Prototypes:
    fold: int | None
    """The fold that was left out."""
    rows: np.ndarray
    """The examples that remain."""
    means: np.ndarray
    """(tags, blocks, width), scaled. Zero for a tag with no example."""
    totals: np.ndarray
    """(tags,) the weight of each tag's examples."""
    variance: np.ndarray
    """(tags,) the variance of each mean, as a share of one photo's."""

    @property
    def taught(self) -> np.ndarray:
        return self.totals > 0

    @property
    def freedom(self) -> float:
        return float(self.totals.sum() - self.taught.sum())


class Lesson:
    """Examples that are scaled, weighted, dealt into folds and summed by fold and tag."""

    def __init__(
        self, examples: Examples, tag_count: int, corrections: np.ndarray, spread: Spread = map
    ) -> None:
        self.embeddings, self.labels, self.tag_count = examples.embeddings, examples.labels, tag_count
        self.scaling = fit_scaling(examples.embeddings)
        self.weights = _weights(corrections)
        self.folds = deal_folds(examples, 5 if len(examples) > PLENTY else 10)
        self.group_count = len(np.unique(examples.groups))
        self.fold_count = int(self.folds.max()) + 1
        self.spread = spread
        self._sums = self.by_fold(
            lambda rows: self._membership(rows) @ flat(self.scaled(rows)),
            (tag_count, self.scaling.centre.size),
        )

    def by_fold(self, term: Callable[[np.ndarray], np.ndarray], shape: tuple[int, int]) -> np.ndarray:
        """For each fold, the sum of `term` over its rows, which it is given a few at a time."""
        sums = np.zeros((self.fold_count, *shape), np.float32)
        parts = [
            rows for fold in range(self.fold_count) for rows in chunks(np.flatnonzero(self.folds == fold))
        ]
        for rows, part in zip(parts, self.spread(term, parts), strict=True):
            sums[self.folds[rows[0]]] += part
        return sums

    def scaled(self, rows: np.ndarray) -> np.ndarray:
        return self.scaling.apply(self.embeddings[rows])

    def averaging(self, rows: np.ndarray) -> np.ndarray:
        """The matrix (tags, rows) that takes each tag's mean over `rows`."""
        membership = self._membership(rows)
        return membership / np.maximum(membership.sum(axis=1, keepdims=True), 1)

    def prototypes(self, fold: int | None) -> Prototypes:
        rows = np.flatnonzero(self.folds != fold)
        totals, squares = (
            np.bincount(self.labels[rows], self.weights[rows] ** power, self.tag_count).astype(np.float32)
            for power in (1, 2)
        )
        divisor = np.maximum(totals, 1)
        means = self._sums[np.arange(self.fold_count) != fold].sum(axis=0) / divisor[:, None]
        return Prototypes(
            fold, rows, means.reshape(-1, *self.scaling.centre.shape), totals, squares / divisor**2
        )

    def _membership(self, rows: np.ndarray) -> np.ndarray:
        return (np.arange(self.tag_count)[:, None] == self.labels[rows]) * self.weights[rows]


def _weights(corrections: np.ndarray) -> np.ndarray:
    """However long the history, a few dozen of the latest corrections have a fixed share of the say."""
    count, latest = len(corrections), np.flatnonzero(corrections)[-CORRECTIONS:]
    weights = np.ones(count, np.float32)
    if count > LARGE:
        weights[latest] = max(count * CORRECTIONS_SHARE / max(len(latest), FEW_CORRECTIONS), 1)
    return weights
