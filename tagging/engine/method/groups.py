"""Which photos may not vouch for each other, and folds that keep those together."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import scipy

from tagging.engine.method.blocks import POOLED, Spread, single, squared_distances
from tagging.engine.method.examples import Examples

# A photo repeats another that is this much nearer to it than its NEIGHBOUR-th nearest of the same tag.
# No fixed distance would do: a fixed camera's different objects are closer than a phone's retakes.
NEARER = 0.35
NEIGHBOUR = 30
# Nor would that rule alone, which takes a new camera's first photos for retakes of one.
FARTHEST = 0.2
BUCKET = 1500


def join_repeats(examples: Examples, spread: Spread = map) -> Examples:
    """Put near duplicates in one group. They are one piece of evidence, so only one of them measures."""
    count = len(examples)
    pairs = list(spread(partial(_repeats, examples.embeddings[:, POOLED]), _buckets(examples)))
    _, first, given = np.unique(examples.groups, return_index=True, return_inverse=True)
    repeats = _components(count, pairs)
    measuring = np.flatnonzero(examples.measures)
    measures = np.zeros(count, bool)
    measures[measuring[np.unique(repeats[measuring], return_index=True)[1]]] = True
    groups = _components(count, [*pairs, np.array([np.arange(count), first[given]])])
    return replace(examples, groups=groups, measures=measures)


def deal_folds(examples: Examples, count: int) -> np.ndarray:
    """Each example's fold, from 0. Groups are dealt out tag by tag, so every fold has its share of each."""
    _, first, group = np.unique(examples.groups, return_index=True, return_inverse=True)
    order = np.lexsort((np.random.default_rng(0).permutation(len(first)), examples.labels[first]))
    return (np.argsort(order) % count)[group]


def _buckets(examples: Examples) -> Iterator[np.ndarray]:
    """Rows of one tag, few enough to compare in pairs. A large tag is halved across its widest direction."""
    pending = [np.flatnonzero(examples.labels == tag) for tag in np.unique(examples.labels)]
    while pending:
        rows = pending.pop()
        if len(rows) <= BUCKET:
            yield rows
            continue
        some = examples.embeddings[rows[:: len(rows) // 100], POOLED].astype(np.float32)
        widest = np.linalg.svd(some - some.mean(axis=0), full_matrices=False)[2][0]
        pending += np.array_split(rows[np.argsort(single(examples.embeddings[rows, POOLED]) @ widest)], 2)


def _repeats(pooled: np.ndarray, rows: np.ndarray) -> np.ndarray:
    points = single(pooled[rows])
    points -= points.mean(axis=0)
    squared = squared_distances(points, points)
    rank = min(NEIGHBOUR, len(rows) // 2 + 1, len(rows) - 1)
    reach = np.minimum(NEARER**2 * np.partition(squared, rank, axis=1)[:, rank], FARTHEST**2)
    # Where all the neighbours are copies, there is only rounding left to compare.
    return rows[np.argwhere(squared < np.minimum(reach[:, None], reach) + 1e-6).T]


def _components(count: int, pairs: list[np.ndarray]) -> np.ndarray:
    edges = np.hstack([np.empty((2, 0), int), *pairs])
    graph = scipy.sparse.coo_array((np.ones(edges.shape[1]), tuple(edges)), shape=(count, count))
    return scipy.sparse.csgraph.connected_components(graph, directed=False)[1]
