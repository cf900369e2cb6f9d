"""Detail mode: find what is unusual in a photo's patches, and make blocks of that.

A scratch fills one patch in a hundred, and an average drowns it. It is also unlike the patches of most other
photos, so weighting each patch by its distance from those brings it out, with no label on any patch.
"""

from dataclasses import dataclass

import numpy as np

from tagging.engine.method.blocks import BLOCKS, chunks, unit

ZOOMS = 2
"""After its blocks, an embedding holds equally many patches of the whole photo and of its quarters."""
USUAL_PATCHES = 2000
PHOTOS_AT_ONCE = 128
TOP = 0.5


@dataclass(frozen=True)
class Detail:
    usual: np.ndarray
    """(zooms, m, width) unit patches of labelled photos. No zooms outside detail mode."""

    def blocks(self, embeddings: np.ndarray, hidden: np.ndarray | None = None) -> np.ndarray:
        """The encoder's blocks, and one more for each zoom. `hidden` (n, m) keeps a photo from usual patches."""
        if not len(self.usual):
            return embeddings[:, :BLOCKS]
        found = np.empty((len(embeddings), ZOOMS, embeddings.shape[2]), embeddings.dtype)
        for rows in chunks(np.arange(len(embeddings)), PHOTOS_AT_ONCE):
            for zoom, patches in enumerate(_patches(embeddings[rows])):
                likeness = np.tensordot(patches, self.usual[zoom], (2, 1))
                if hidden is not None:
                    likeness -= 2 * hidden[rows, None]
                found[rows, zoom] = _pool(patches, -likeness.max(axis=2), self.usual[zoom].mean(axis=0))
        return np.concatenate([embeddings[:, :BLOCKS], found], axis=1)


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


def _patches(embeddings: np.ndarray) -> list[np.ndarray]:
    return np.split(unit(embeddings[:, BLOCKS:].astype(np.float32)), ZOOMS, axis=1)


def _pool(patches: np.ndarray, oddness: np.ndarray, centre: np.ndarray) -> np.ndarray:
    weights = np.maximum(oddness - np.quantile(oddness, TOP, axis=1, keepdims=True), 0) ** 2
    return unit(np.einsum("np,npw->nw", weights, patches - centre))
