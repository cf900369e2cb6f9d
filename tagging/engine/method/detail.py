"""Detail mode: find what is unusual in a photo's patches, and make blocks of that.

A scratch fills one patch in a hundred, and an average drowns it. It is also unlike the patches of most other
photos, so weighting each patch by its distance from those brings it out, with no label on any patch.
"""

from dataclasses import dataclass

import numpy as np

from tagging.engine.method.blocks import BLOCKS, chunks, unit

ZOOMS = 2
"""After its blocks, an embedding holds equally many patches of the whole photo and of its quarters."""
# The blocks that are made of them: what the odd patches look like at each zoom, and how odd they are.
ODD_WHOLE, ODD_QUARTERS, ODDNESS = range(BLOCKS, BLOCKS + 3)
USUAL_PATCHES = 2000
PHOTOS_AT_ONCE = 128


@dataclass(frozen=True)
class Detail:
    usual: np.ndarray
    """(zooms, m, width) unit patches of labelled photos. Empty outside detail mode."""

    def blocks(self, embeddings: np.ndarray, hidden: np.ndarray | None = None) -> np.ndarray:
        """The encoder's blocks, then detail's. `hidden` (n, m) marks usual patches to keep from a photo."""
        if not len(self.usual):
            return embeddings[:, :BLOCKS]
        blocks = embeddings[:, : ODDNESS + 1].copy()
        for rows in chunks(np.arange(len(embeddings)), PHOTOS_AT_ONCE):
            patches = np.split(unit(embeddings[rows, BLOCKS:].astype(np.float32)), ZOOMS, axis=1)
            blocks[rows, BLOCKS:] = self._summarise(patches, 0 if hidden is None else hidden[rows, None])
        return blocks

    def _summarise(self, zooms: list[np.ndarray], hidden: np.ndarray | int) -> np.ndarray:
        looks, profiles = [], []
        for patches, usual in zip(zooms, self.usual, strict=True):
            oddness = 1 - np.where(hidden, -1, np.tensordot(patches, usual, (2, 1))).max(axis=2)
            weights = np.maximum(oddness - np.median(oddness, axis=1, keepdims=True), 0) ** 2
            looks.append(unit(np.einsum("np,npw->nw", weights, patches - usual.mean(axis=0))))
            profiles.append(np.sort(oddness, axis=1))
        # Repeating the sorted values gives them the width of a block.
        profile = np.hstack(profiles).take(np.arange(self.usual.shape[2]), axis=1, mode="wrap")
        return np.stack([*looks, profile], axis=1)


def no_detail() -> Detail:
    return Detail(np.zeros((0, 0, 0), np.float32))


def fit_detail(embeddings: np.ndarray, groups: np.ndarray) -> tuple[Detail, np.ndarray]:
    """The usual patches, and the examples' blocks as they would be without their own group's among them."""
    per_zoom = (embeddings.shape[1] - BLOCKS) // ZOOMS
    if not per_zoom:
        return no_detail(), embeddings
    drawn = np.random.default_rng(0).permutation(len(embeddings) * per_zoom)[:USUAL_PATCHES]
    photos, places = np.divmod(drawn, per_zoom)
    usual = [embeddings[photos, BLOCKS + zoom * per_zoom + places] for zoom in range(ZOOMS)]
    detail = Detail(unit(np.array(usual, np.float32)))
    return detail, detail.blocks(embeddings, groups[:, None] == groups[photos])
