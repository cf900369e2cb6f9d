"""A fitted question: one linear map and a scope gate."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from tagging.engine.method.scope import Gate


@dataclass(frozen=True)
class Scores:
    probabilities: np.ndarray
    best: np.ndarray
    margin: np.ndarray
    confidence: np.ndarray
    abstain: np.ndarray


def scores_from(logits: np.ndarray, confidence: np.ndarray, abstain: np.ndarray) -> Scores:
    probabilities = softmax(logits.astype(float), axis=1)
    second, first = np.partition(probabilities, -2, axis=1)[:, -2:].T
    return Scores(probabilities, probabilities.argmax(axis=1), first - second, confidence, abstain)


@dataclass(frozen=True)
class Classifier:
    weights: np.ndarray
    bias: np.ndarray
    gate: Gate
    calibrated: bool

    def score(self, embeddings: np.ndarray) -> Scores:
        flat = embeddings.reshape(len(embeddings), embeddings.shape[1] * embeddings.shape[2])
        logits = flat[:, : len(self.weights)].astype(np.float32) @ self.weights + self.bias
        confidence = self.gate.confidence(embeddings)
        return scores_from(logits, confidence, confidence < self.gate.floor)
