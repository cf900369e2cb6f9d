"""An encoder that needs no model, for tests that are about something else."""

import zlib

import numpy as np
from PIL import Image

WIDTH = 32
GRID = 8


class StandInEncoder:
    """Random projections of an 8x8 copy of the photo, in the real encoder's layout.

    Photos of different colours or shapes land far apart, and similar ones close together. Another `id` gives
    unrelated embeddings, as another model would.
    """

    def __init__(self, id="stand-in", threads=2):
        self.id = id
        self.threads = threads
        random = self._random("weights")
        self._pooling = random.normal(size=(GRID * GRID * 4, WIDTH))
        self._layers = random.normal(size=(2, 4, WIDTH))
        self._positions = 0.3 * random.normal(size=(GRID, GRID, WIDTH))

    def embed(self, images, detail=False):
        return np.array([self._blocks(image) for image in images], np.float16).reshape(-1, 5, WIDTH)

    def embed_sentences(self, sentences):
        rows = [self._random(sentence).normal(size=WIDTH) for sentence in sentences]
        return _unit(np.array(rows, np.float32).reshape(-1, WIDTH))

    def _blocks(self, image):
        colours = np.asarray(image.convert("RGB").resize((GRID, GRID), Image.Resampling.BOX)) / 127.5 - 1
        # The constant channel gives a mid-grey photo a direction too.
        patches = np.dstack([colours, np.full((GRID, GRID), 0.2)])
        middle, late = (_unit(np.tanh(patches @ layer + self._positions)) for layer in self._layers)
        sides = late[:, :3].mean((0, 1)) - late[:, -3:].mean((0, 1))
        pooled = _unit(patches.ravel() @ self._pooling)
        return [pooled, middle.mean((0, 1)), late.mean((0, 1)), late.max((0, 1)), sides]

    def _random(self, purpose):
        return np.random.default_rng(zlib.crc32(f"{self.id}:{purpose}".encode()))


def _unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)
