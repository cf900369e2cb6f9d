"""Step 4: abstain on a photo that is unlike the labelled photos of the tag it would get.

Distance is counted in units of the spacing of the labelled photos nearby. Scanned forms lie close together
and dents far apart, and no one radius fits both.
"""

from dataclasses import dataclass, replace

import numpy as np

from tagging.engine.method.blocks import LATE, POOLED, Scaling, chunks, fit_scaling, flat, squared_distances
from tagging.engine.method.examples import Examples

# The pooled embedding alone lets through photos of another subject in a similar style.
LOOKS_AT = [POOLED, LATE]
ABSTAIN_RATE = 0.035
PER_TAG = 256
IN_ALL = 5000
NEIGHBOURS = 5


@dataclass(frozen=True)
class Gate:
    scaling: Scaling
    references: np.ndarray
    """(m, dimensions) scaled labelled photos, in order of tag."""
    starts: np.ndarray
    """(tags + 1,) where each tag's references begin."""
    spacing: np.ndarray
    """(m,) the usual squared distance between labelled photos around each."""
    floor: float
    """The confidence below which Certo abstains."""

    def confidence(
        self, embeddings: np.ndarray, best: np.ndarray, hidden: "Hidden | None" = None
    ) -> np.ndarray:
        """1 at the usual distance from a photo with the tag `best` or nearer, and 0 if there is none."""
        confidence = np.zeros(len(best))
        for tag in np.unique(best):
            own = slice(self.starts[tag], self.starts[tag + 1])
            for rows in chunks(np.flatnonzero(best == tag)):
                points = flat(self.scaling.apply(embeddings[np.ix_(rows, LOOKS_AT)]))
                relative = squared_distances(points, self.references[own]) / self.spacing[own]
                if hidden:
                    relative[hidden.of_photos[rows, None] == hidden.of_references[own]] = np.inf
                confidence[rows] = relative.min(axis=1, initial=np.inf).clip(min=1) ** -0.5
        return confidence


@dataclass(frozen=True)
class Hidden:
    """Groups, so that a labelled photo is not compared with the references of its own."""

    of_photos: np.ndarray
    of_references: np.ndarray


def open_gate(tag_count: int, width: int) -> Gate:
    """With nothing to compare with, confidence is 0 and Certo does not abstain."""
    blocks = len(LOOKS_AT)
    scaling = Scaling(np.zeros((blocks, width), np.float32), np.ones((blocks, 1), np.float32))
    return Gate(scaling, np.zeros((0, blocks * width)), np.zeros(tag_count + 1, int), np.zeros(0), 0.0)


def fit_gate(
    examples: Examples, probabilities: np.ndarray, corrections: np.ndarray
) -> tuple[Gate, np.ndarray]:
    """The gate, and each example's confidence in its held-out suggestion, with its own group left out."""
    best, tag_count = probabilities.argmax(axis=1), probabilities.shape[1]
    kept = examples[_choose_references(examples, corrections)]
    scaling = fit_scaling(kept.embeddings[:, LOOKS_AT])
    references = flat(scaling.apply(kept.embeddings[:, LOOKS_AT]))
    starts = np.searchsorted(kept.labels, np.arange(tag_count + 1))
    gate = Gate(scaling, references, starts, _spacing(references, kept), 0.0)
    confidence = gate.confidence(examples.embeddings, best, Hidden(examples.groups, kept.groups))
    # Queue answers are there because they were unusual, and would hold the gate open.
    usual = confidence[(confidence > 0) & (examples.measures | (examples.measures.sum() < 20))]
    floor = np.quantile(usual, ABSTAIN_RATE, method="weibull") if len(usual) else 0.8
    return replace(gate, floor=float(np.clip(floor, 0.5, 0.95))), confidence


def _choose_references(examples: Examples, corrections: np.ndarray) -> np.ndarray:
    """Each tag's latest corrections, up to half of its room, and a random draw of its other examples."""
    tags, random = np.unique(examples.labels), np.random.default_rng(0)
    room = min(PER_TAG, IN_ALL // len(tags))
    chosen = []
    for tag in tags:
        rows = np.flatnonzero(examples.labels == tag)
        latest = rows[corrections[rows]][-(room // 2) :]
        chosen += [latest, random.permutation(np.setdiff1d(rows, latest))[: room - len(latest)]]
    return np.concatenate(chosen)


def _spacing(references: np.ndarray, kept: Examples) -> np.ndarray:
    """For each reference, the median over its neighbours of their distance to the nearest of another group."""
    # The spare column, and those that a small tag leaves empty, pull the median toward that of all the tags.
    around = np.full((len(references), NEIGHBOURS + 1), np.inf, np.float32)
    for tag in np.unique(kept.labels):
        rows = np.flatnonzero(kept.labels == tag)
        squared = squared_distances(references[rows], references[rows])
        squared[kept.groups[rows, None] == kept.groups[rows]] = np.inf
        nearest = squared.min(axis=1)
        np.fill_diagonal(squared, 0)
        neighbours = np.argsort(squared, axis=1)[:, :NEIGHBOURS]
        around[rows, : neighbours.shape[1]] = nearest[neighbours]
    known = np.isfinite(around)
    usual = np.median(around[known]) if known.any() else 1.0
    return np.maximum(np.median(np.where(known, around, usual), axis=1), 1e-4)
