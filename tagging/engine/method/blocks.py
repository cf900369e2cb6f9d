"""Step 1: the blocks of an embedding, each centred and scaled to unit mean length."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

# The encoder's rows, in its order: p, a6, a9, x9 and h9.
POOLED, MIDDLE, LATE, PEAKS, SIDES = range(5)
BLOCKS = 5
SAMPLE = 2000
CHUNK = 2048

Spread = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
"""`map`, or a pool's, which gives the same results in the same order."""


@dataclass(frozen=True)
class Scaling:
    centre: np.ndarray
    """(blocks, width)"""
    length: np.ndarray
    """(blocks, 1)"""

    def apply(self, embeddings: np.ndarray) -> np.ndarray:
        scaled = single(embeddings) - self.centre
        scaled /= self.length
        return scaled


def fit_scaling(embeddings: np.ndarray) -> Scaling:
    sample = embeddings[:: len(embeddings) // SAMPLE + 1].astype(np.float32)
    centre = sample.mean(axis=0)
    length = np.linalg.norm(sample - centre, axis=2).mean(axis=0)
    return Scaling(centre, np.maximum(length, 1e-4)[:, None])


def chunks(rows: np.ndarray, size: int = CHUNK) -> Iterator[np.ndarray]:
    """A large history fits in memory in half precision only, so it is widened a part at a time."""
    return (rows[start : start + size] for start in range(0, len(rows), size))


def single(values: np.ndarray) -> np.ndarray:
    """Finite values in single precision. NumPy's cast from half would be most of the cost of a question."""
    if values.dtype != np.float16:
        return values.astype(np.float32, copy=False)
    # Move sign, exponent and fraction to their places, and then make up for the exponent's wider bias.
    bits = values.view(np.int16).astype(np.int32)
    bits <<= 13
    bits &= ~0x7000_0000
    return np.multiply(bits.view(np.float32), 2.0**112, out=bits.view(np.float32))


def flat(blocks: np.ndarray) -> np.ndarray:
    """(n, blocks, width) as (n, blocks * width), also when n is 0."""
    return blocks.reshape(len(blocks), blocks.shape[1] * blocks.shape[2])


def unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-12)


def squared_distances(
    points: np.ndarray, others: np.ndarray, lengths: np.ndarray | None = None
) -> np.ndarray:
    """`lengths` are the squared lengths of `others`, for a caller that keeps them."""
    squared = points @ others.T
    squared *= -2
    squared += np.vecdot(points, points)[:, None]
    squared += np.vecdot(others, others) if lengths is None else lengths
    return np.maximum(squared, 0, out=squared)
