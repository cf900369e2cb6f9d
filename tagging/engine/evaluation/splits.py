"""Seeded splits that keep every group on one side."""

import numpy as np

from tagging.engine.method.groups import join_repeats
from tagging.engine.question import QuestionSpec
from tagging.engine.standalone.photo_set import PhotoSet


def split(photos: PhotoSet, question: QuestionSpec, fraction: float, seed: int) -> tuple[PhotoSet, PhotoSet]:
    """The labelled part, with as near `fraction` of each tag as its groups allow, and the rest to test on."""
    answering, examples = photos.answering(question), join_repeats(photos.examples(question))
    _, first, group, sizes = np.unique(
        examples.groups, return_index=True, return_inverse=True, return_counts=True
    )
    random, labelled = np.random.default_rng(seed), np.zeros(len(sizes), bool)
    for tag in np.unique(examples.labels[first]):
        order = random.permutation(np.flatnonzero(examples.labels[first] == tag))
        running = np.cumsum(sizes[order])
        labelled[order[: np.abs(running - fraction * running[-1]).argmin() + 1]] = True
    sides = ([answering[row] for row in np.flatnonzero(side)] for side in (labelled[group], ~labelled[group]))
    return photos.only(next(sides)), photos.only(next(sides))
