"""Tags that have no example yet, and so answer from their sentences."""

from dataclasses import dataclass

import numpy as np

from tagging.engine.method.blocks import POOLED, SAMPLE

# About the temperature that SigLIP was trained with.
SCALE = 100
STOLEN = 0.01
"""The share of the labelled photos that tags with no example may take from their own tags."""


@dataclass(frozen=True)
class Sentences:
    embeddings: np.ndarray
    """(tags, width)"""
    handicap: float
    """By how much a tag with no example has to lead, in logits."""

    def logits(self, embeddings: np.ndarray) -> np.ndarray:
        return SCALE * (embeddings[:, POOLED] @ self.embeddings.T)

    def lead(self, embeddings: np.ndarray, taught: np.ndarray) -> np.ndarray:
        """(n, tags with no example): how far each one's sentence is ahead of the best taught tag's."""
        logits = self.logits(embeddings)
        return logits[:, ~taught] - logits[:, taught].max(axis=1, keepdims=True)

    def fill_in(self, logits: np.ndarray, embeddings: np.ndarray, taught: np.ndarray) -> np.ndarray:
        """Give the tags that were not taught their place among the logits of those that were."""
        if not taught.any():
            return self.logits(embeddings).astype(float)
        if not taught.all():
            best = logits[:, taught].max(axis=1, keepdims=True)
            logits[:, ~taught] = best + self.lead(embeddings, taught) - self.handicap
        return logits


def fit_sentences(
    sentences: np.ndarray, embeddings: np.ndarray, rows: np.ndarray, taught: np.ndarray
) -> Sentences:
    """The photos in `rows` have tags that are `taught`, so another tag's lead on them is a mistake."""
    if taught.all():
        return Sentences(sentences, 0.0)
    mistaken = (
        Sentences(sentences, 0.0).lead(embeddings[rows[:: len(rows) // SAMPLE + 1]], taught).max(axis=1)
    )
    return Sentences(sentences, max(float(np.quantile(mistaken, 1 - STOLEN)), 0.0))
