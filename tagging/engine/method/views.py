"""The ways of scoring a photo that a question mixes. Each is a linear map of the embedding."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tagging.engine.method.blocks import BLOCKS, LATE, MIDDLE, PEAKS, POOLED, SIDES, flat, unit
from tagging.engine.method.prototypes import Lesson
from tagging.engine.method.whitening import whitener_for
from tagging.engine.question import Method

# The sentence's share in each prototype that is compared by cosine.
SENTENCE_SHARES: dict[Method, list[float]] = {"plain": [0], "blended": [0.7], "certo": [0.7, 1]}
WHITENED = [
    [POOLED],
    [POOLED, SIDES],
    [POOLED, MIDDLE, LATE],
    [MIDDLE, LATE, PEAKS],
    [LATE, PEAKS],
    [LATE, SIDES],
    [MIDDLE, SIDES],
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
        return np.tensordot(flat(embeddings), self.weights, (1, -1)) + self.bias

    def mixed(self, view_weights: np.ndarray, bias: np.ndarray) -> Self:
        mix = view_weights.astype(np.float32)
        return type(self)(np.tensordot(mix, self.weights, 1), mix @ self.bias + bias, self.taught)


class Views:
    def __init__(self, method: Method, sentences: np.ndarray, lesson: Lesson) -> None:
        self.sentences, self.lesson = sentences, lesson
        self.shares = SENTENCE_SHARES[method]
        self.whitener = whitener_for(lesson) if method == "certo" else None
        details = list(range(BLOCKS, len(lesson.scaling.centre)))
        in_detail = [details, [*details, LATE, PEAKS]] if details else []
        self.whitened = WHITENED + in_detail if self.whitener else []

    def without(self, fold: int | None) -> LinearMap:
        """Every view, fitted on the examples outside `fold`."""
        prototypes, scaling = self.lesson.prototypes(fold), self.lesson.scaling
        weights = np.zeros((len(self.shares) + len(self.whitened), *prototypes.means.shape), np.float32)
        bias = np.zeros(weights.shape[:2], np.float32)
        average = prototypes.means[:, POOLED] * scaling.length[POOLED] + scaling.centre[POOLED]
        for index, share in enumerate(self.shares):
            weights[index, :, POOLED] = unit(share * self.sentences + (1 - share) * average)
            if share == 1:
                # Some sentences are nearer than others to every photo, which says nothing about this one.
                bias[index] = -weights[index, :, POOLED] @ scaling.centre[POOLED]
        for index, view in enumerate(self.whitened, len(self.shares)):
            assert self.whitener
            directions, offset = self.whitener.discriminant(view, prototypes)
            weights[index][:, view] = directions / scaling.length[view]
            bias[index] = offset - flat(weights[index]) @ scaling.centre.ravel()
        return LinearMap(weights.reshape(*bias.shape, -1), bias, prototypes.taught)
