"""As many embeddings as a benchmark needs, made by perturbing real ones of 24 tags."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.support import shared_dir
from tagging.engine.encoder import Encoder
from tagging.engine.question import Framing
from tagging.engine.standalone.embedding import embed_files

SETS = ("handover", "leaves", "bananas", "figures")
PER_TAG = 25


@dataclass(frozen=True)
class Stock:
    tags: list[str]
    real: np.ndarray
    """Of shape (tags, PER_TAG, blocks, width)."""
    noise: np.ndarray

    def draw(self, count: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Labels and embeddings. Each mixes two photos of its tag, noise, and a part of some other photo."""
        labels = random.integers(len(self.tags), size=count)
        strangers = random.integers(len(self.tags), size=count)
        one, other, stranger = (
            self.real[tags, random.integers(PER_TAG, size=count)] for tags in (labels, labels, strangers)
        )
        blend, doubt = random.random((2, count, 1, 1), dtype=np.float32)
        mixed = one + blend * (other - one)
        mixed += 0.55 * doubt * (stranger - mixed)
        for _ in range(2):
            mixed += self.noise[random.integers(len(self.noise), size=count)]
        mixed[:, 0] /= np.linalg.norm(mixed[:, 0], axis=1, keepdims=True)
        return labels, mixed.astype("<f2")


def read_stock(encoder: Encoder) -> Stock:
    folders = [
        path for name in SETS for path in sorted((shared_dir() / "photos" / name).iterdir()) if path.is_dir()
    ]
    real = np.stack([embed(encoder, sorted(folder.iterdir())[:PER_TAG]) for folder in folders]).astype(
        np.float32
    )
    spread = real.std(axis=1).mean(axis=0)
    noise = 0.5 * spread * np.random.default_rng(0).standard_normal((8000, *spread.shape), dtype=np.float32)
    return Stock([folder.name for folder in folders], real, noise)


def embed(encoder: Encoder, paths: list[Path]) -> np.ndarray:
    return np.stack([found[Framing()] for found in embed_files(encoder, paths, [Framing()]).values()])
