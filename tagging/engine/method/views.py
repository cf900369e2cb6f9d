"""The ways of scoring a photo that a question mixes. Each is a linear map of the embedding."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tagging.engine.method.blocks import LATE, MIDDLE, PEAKS, POOLED, SIDES, flat, single, unit
from tagging.engine.method.detail import ODD_QUARTERS, ODD_WHOLE, ODDNESS
from tagging.engine.method.prototypes import Lesson, Prototypes
from tagging.engine.method.whitening import View, whitener_for
from tagging.engine.question import Method

# The sentence's share in each prototype that is compared by cosine.
SENTENCE_SHARES: dict[Method, list[float]] = {"plain": [0], "blended": [0.7], "certo": [0.7, 1]}
# The blocks of each whitened view, as far as the embedding has them.
WHITENED = [
    [POOLED],
    [POOLED, SIDES],
    [POOLED, MIDDLE, LATE],
    [MIDDLE, LATE, PEAKS],
    [LATE, PEAKS],
    [LATE, SIDES],
    [MIDDLE, SIDES],
    [ODD_WHOLE, ODD_QUARTERS],
    [LATE, PEAKS, ODD_WHOLE, ODD_QUARTERS],
    [ODDNESS],
]


@dataclass(frozen=True)
class LinearMap:
    weights: np.ndarray
    """(tags, blocks * width), after an axis of views until those are mixed."""
    bias: np.ndarray
    taught: np.ndarray
    """(tags,) whether the tag had an example. The scores of the others mean nothing."""

    def apply(self, embeddings: np.ndarray) -> np.ndarray:
        """(n, tags), or (n, views, tags)."""
        return np.tensordot(flat(single(embeddings)), self.weights, (1, -1)) + self.bias

    def mixed(self, view_weights: np.ndarray, bias: np.ndarray) -> Self:
        mix = view_weights.astype(np.float32)
        return type(self)(np.tensordot(mix, self.weights, 1), mix @ self.bias + bias, self.taught)


class Views:
    def __init__(self, method: Method, sentences: np.ndarray, lesson: Lesson) -> None:
        self.sentences, self.lesson = sentences, lesson
        self.shares = SENTENCE_SHARES[method]
        self.whitener = whitener_for(lesson) if method == "certo" else None
        self.whitened = [view for view in WHITENED if max(view) < len(lesson.scaling.centre)]

    def without(self, fold: int | None) -> LinearMap:
        """Every view, fitted on the examples outside `fold`."""
        prototypes = self.lesson.prototypes(fold)
        views = [self._by_cosine(share, prototypes) for share in self.shares]
        if self.whitener:
            views += [
                self._unscaled(view, *self.whitener.discriminant(view, prototypes)) for view in self.whitened
            ]
        weights, bias = zip(*views, strict=True)
        return LinearMap(np.array(weights), np.array(bias), prototypes.taught)

    def _by_cosine(self, share: float, prototypes: Prototypes) -> tuple[np.ndarray, np.ndarray]:
        centre, length = self.lesson.scaling.centre[POOLED], self.lesson.scaling.length[POOLED]
        average = prototypes.means[:, POOLED] * length + centre
        blend = unit(share * self.sentences + (1 - share) * average)
        # Some sentences are nearer than others to every photo, which says nothing about this one.
        bias = -blend @ centre if share == 1 else np.zeros(len(blend), np.float32)
        return self._widened([POOLED], blend[:, None]), bias

    def _unscaled(self, view: View, weights: np.ndarray, bias: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The same map of scaled blocks, for blocks as the encoder gives them."""
        scaling = self.lesson.scaling
        widened = self._widened(view, weights / scaling.length[view])
        return widened, bias - widened @ scaling.centre.ravel()

    def _widened(self, view: View, weights: np.ndarray) -> np.ndarray:
        widened = np.zeros((len(weights), *self.lesson.scaling.centre.shape), np.float32)
        widened[:, view] = weights
        return flat(widened)
