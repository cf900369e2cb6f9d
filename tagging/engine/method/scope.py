"""Step 4: abstain on a photo that is unlike the labelled photos of the tag it would get.

Distance is counted in units of the spacing of the labelled photos nearby. Scanned forms lie close together
and dents far apart, and no one radius fits both.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tagging.engine.method.blocks import LATE, POOLED, Scaling, chunks, fit_scaling, squared_distances
from tagging.engine.method.examples import Examples

# The pooled embedding alone lets through photos of another subject in a similar style.
LOOKS_AT = [POOLED, LATE]
ABSTAIN_RATE = 0.035
# Among this few photos, that rate is the two or three strays, which must not set the level.
FEW, ABSTAIN_RATE_OF_FEW = 75, 0.06
# A history full of strays may not open the gate to everything, nor a very even one shut it to everything new.
LOWEST_FLOOR, HIGHEST_FLOOR = 0.5, 0.8
# How many labelled photos are kept to compare with, which bounds the cost of every question.
PER_TAG = 256
IN_ALL = 5000
NEIGHBOURS = 5
# The outskirts of a mixed tag are so sparse that unrelated photos would fit in between. So spacing stops at
# the larger of this quantile and this value, on a scale where two labelled photos are typically 4 apart.
WIDE_QUANTILE, WIDE_SPACING = 0.8, 1.5


@dataclass(frozen=True)
class Hidden:
    """Groups, so that a labelled photo is not compared with the references of its own."""

    of_photos: np.ndarray
    of_references: np.ndarray


@dataclass(frozen=True)
class Gate:
    scaling: Scaling
    references: np.ndarray
    """(m, width) scaled labelled photos, in order of tag."""
    rows: np.ndarray
    """(m,) which example each is."""
    starts: np.ndarray
    """(tags + 1,) where each tag's references begin."""
    spacing: np.ndarray
    """(m,) the usual squared distance between labelled photos around each."""
    floor: float
    """The confidence below which Certo abstains."""

    @cached_property
    def _squared_lengths(self) -> np.ndarray:
        return np.vecdot(self.references, self.references)

    def _squared_distances(self, points: np.ndarray, among: slice) -> np.ndarray:
        return squared_distances(points, self.references[among], self._squared_lengths[among])

    def confidence(
        self, embeddings: np.ndarray, best: np.ndarray, hidden: Hidden | None = None
    ) -> np.ndarray:
        """1 at the usual distance from a photo with the tag `best` or nearer, and 0 if there is none."""
        nearest = np.empty(len(best))
        for rows in chunks(np.argsort(best, kind="stable")):
            points = _points(self.scaling, embeddings[rows[:, None], LOOKS_AT])
            tags, firsts = np.unique(best[rows], return_index=True)
            for tag, first, last in zip(tags, firsts, [*firsts[1:], len(rows)], strict=True):
                these, own = rows[first:last], slice(*self.starts[tag : tag + 2])
                relative = self._squared_distances(points[first:last], own) / self.spacing[own]
                if hidden:
                    relative[hidden.of_photos[these, None] == hidden.of_references[own]] = np.inf
                nearest[these] = relative.min(axis=1, initial=np.inf)
        return np.maximum(nearest, 1) ** -0.5

    def nearest(self, embeddings: np.ndarray, count: int) -> np.ndarray:
        """(n, count or fewer): the examples, of any tag, that are most like each photo, nearest first."""
        points = _points(self.scaling, embeddings[:, LOOKS_AT])
        further = self._squared_distances(points, slice(None))
        return self.rows[np.argpartition(further, np.arange(min(count, len(self.rows))))[:, :count]]


def open_gate(tag_count: int, width: int) -> Gate:
    """With nothing to compare with, confidence is 0 and Certo does not abstain."""
    blocks = len(LOOKS_AT)
    scaling = Scaling(np.zeros((blocks, width), np.float32), np.ones((blocks, 1), np.float32))
    references, starts = np.zeros((0, width), np.float32), np.zeros(tag_count + 1, int)
    return Gate(scaling, references, np.zeros(0, int), starts, np.zeros(0), 0.0)


def fit_gate(
    examples: Examples, probabilities: np.ndarray, corrections: np.ndarray
) -> tuple[Gate, np.ndarray]:
    """The gate, and each example's confidence in its held-out suggestion, with its own group left out."""
    best, tag_count = probabilities.argmax(axis=1), probabilities.shape[1]
    rows = _choose_references(examples, corrections)
    kept = examples[rows]
    scaling = fit_scaling(kept.embeddings[:, LOOKS_AT])
    references = _points(scaling, kept.embeddings[:, LOOKS_AT])
    starts = np.searchsorted(kept.labels, np.arange(tag_count + 1))
    gate = Gate(scaling, references, rows, starts, _spacing(references, kept, corrections[rows]), 0.0)
    confidence = gate.confidence(examples.embeddings, best, Hidden(examples.groups, kept.groups))
    return replace(gate, floor=_floor(confidence, corrections)), confidence


def _points(scaling: Scaling, blocks: np.ndarray) -> np.ndarray:
    """Blocks point in unrelated directions, so their sum keeps distances at a fraction of the cost."""
    return scaling.apply(blocks).sum(axis=1)


def _floor(confidence: np.ndarray, corrections: np.ndarray) -> float:
    # Queue answers are there because they were unusual, and would hold the gate open.
    stream = confidence[~corrections] if np.count_nonzero(~corrections) >= 1 / ABSTAIN_RATE else confidence
    if not stream.any():
        return HIGHEST_FLOOR
    rate = ABSTAIN_RATE if len(stream) > FEW else ABSTAIN_RATE_OF_FEW
    floor = np.quantile(stream[stream > 0], rate, method="weibull")
    return float(np.clip(floor, LOWEST_FLOOR, HIGHEST_FLOOR))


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


def _spacing(references: np.ndarray, kept: Examples, corrections: np.ndarray) -> np.ndarray:
    """For each reference, the median of its neighbours' distances to the nearest of another group."""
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
    around = np.where(known, around, usual)
    # Far from a dense history, a correction or a pair of photos is a new kind, with a spacing of its own.
    own = np.where(corrections, around[:, 0], around[:, :2].min(axis=1))
    spacing = np.maximum(np.median(around, axis=1), own)
    return spacing.clip(1e-4, max(WIDE_SPACING, np.quantile(spacing, WIDE_QUANTILE)))
