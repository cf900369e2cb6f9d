"""A fitted question: one linear map and a scope gate."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

from tagging.engine.method.blocks import BLOCKS, CHUNK, single
from tagging.engine.method.detail import Detail, no_detail
from tagging.engine.method.scope import Gate, open_gate
from tagging.engine.method.sentences import Sentences
from tagging.engine.method.views import LinearMap


@dataclass(frozen=True)
class Scores:
    probabilities: np.ndarray
    """(n, tags); the rest are (n,)."""
    best: np.ndarray
    margin: np.ndarray
    confidence: np.ndarray
    abstain: np.ndarray

    @classmethod
    def of(cls, probabilities: np.ndarray, confidence: np.ndarray, floor: float) -> Self:
        second, first = np.partition(probabilities, -2, axis=1)[:, -2:].T
        return cls(
            probabilities, probabilities.argmax(axis=1), first - second, confidence, confidence < floor
        )


@dataclass(frozen=True)
class Classifier:
    detail: Detail
    linear: LinearMap
    sentences: Sentences
    gate: Gate

    @property
    def calibrated(self) -> bool:
        return bool(self.linear.taught.any())

    def score(self, embeddings: np.ndarray) -> Scores:
        """`embeddings` are (n, blocks, width), of the framing that the question was fitted on."""
        probabilities, confidence = (
            np.empty((len(embeddings), len(self.linear.taught))),
            np.empty(len(embeddings)),
        )
        for start in range(0, len(embeddings), CHUNK):
            rows = slice(start, start + CHUNK)
            blocks = single(self.detail.blocks(embeddings[rows]))
            probabilities[rows] = probabilities_of(blocks, self.linear, self.sentences)
            confidence[rows] = self.gate.confidence(blocks, probabilities[rows].argmax(axis=1))
        return Scores.of(probabilities, confidence, self.gate.floor)


def from_sentences(sentences: np.ndarray) -> Classifier:
    """The classifier that has learnt from no photo."""
    tags, width = sentences.shape
    linear = LinearMap(np.zeros((tags, BLOCKS * width), np.float32), np.zeros(tags), np.zeros(tags, bool))
    return Classifier(no_detail(), linear, Sentences(sentences, 0.0), open_gate(tags, width))


def probabilities_of(blocks: np.ndarray, linear: LinearMap, sentences: Sentences) -> np.ndarray:
    return softmax(sentences.fill_in(linear.apply(blocks), blocks, linear.taught), axis=1)
