"""Step 4: abstain on photos that are unlike the labelled ones."""

from dataclasses import dataclass

import numpy as np

from tagging.engine.method.examples import Examples


@dataclass(frozen=True)
class Gate:
    references: np.ndarray
    typical: float
    floor: float

    def confidence(self, embeddings: np.ndarray) -> np.ndarray:
        if not len(self.references):
            return np.zeros(len(embeddings))
        nearest = (_pooled(embeddings) @ self.references.T).max(axis=1)
        return np.clip(nearest.astype(float) / self.typical, 0, 1)


def fit_gate(examples: Examples) -> tuple[Gate, np.ndarray]:
    """The gate, and each example's confidence with its own group left out."""
    pooled = _pooled(examples.embeddings)
    if len(np.unique(examples.groups)) < 2:
        return Gate(pooled[:0], 1.0, 0.0), np.zeros(len(examples))
    kept = slice(None, None, len(examples) // 2000 + 1)
    others = examples.groups[:, None] != examples.groups[kept]
    nearest = np.where(others, pooled @ pooled[kept].T, -1).max(axis=1)
    typical = max(float(np.median(nearest)), 1e-6)
    confidence = np.clip(nearest / typical, 0, 1)
    return Gate(pooled[kept], typical, float(np.quantile(confidence, 0.05))), confidence


def _pooled(embeddings: np.ndarray) -> np.ndarray:
    pooled = embeddings[:, 0].astype(np.float32)
    return pooled / np.linalg.norm(pooled, axis=1, keepdims=True)
