"""The real encoder, spared from embedding the same pixels again when a benchmark repeats a photo set."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np
from PIL import Image

from tagging.engine.encoder import load_encoder


class RememberingEncoder:
    def __init__(self) -> None:
        self.real = load_encoder()
        self.id, self.threads, self.embed_sentences = (
            self.real.id,
            self.real.threads,
            self.real.embed_sentences,
        )
        self.seen: dict[tuple[bytes, bool], np.ndarray] = {}

    def embed(self, images: Sequence[Image.Image], detail: bool = False) -> np.ndarray:
        return np.stack([self._embed_one(image, detail) for image in images])

    def _embed_one(self, image: Image.Image, detail: bool) -> np.ndarray:
        key = (hashlib.sha256(image.tobytes()).digest(), detail)
        if key not in self.seen:
            self.seen[key] = self.real.embed([image], detail)[0]
        return self.seen[key]


@contextmanager
def workers_remember() -> Iterator[None]:
    """For accuracy only: nothing timed inside this says anything about the encoder."""
    from tagging.work import batch

    batch.current_encoder.cache_clear()
    with patch.object(batch, "load_encoder", RememberingEncoder):
        yield
    batch.current_encoder.cache_clear()
