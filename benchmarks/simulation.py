"""Calibrations on made-up streams whose true accuracy is known at every margin."""

from collections.abc import Callable

import numpy as np

from tagging.engine.method import HeldOut
from tagging.engine.method.threshold import DEFAULT_TARGET, choose_margin

Stream = Callable[[np.ndarray], np.ndarray]

# From a margin, which is uniform between 0 and 1, to the chance that the suggestion is right.
STREAMS: dict[str, Stream] = {
    "steep": lambda margin: 1 - 0.5 * (1 - margin) ** 6,
    "gentle": lambda margin: 0.92 + 0.06 * margin,
    "a hair short at every margin": lambda margin: np.full_like(margin, DEFAULT_TARGET - 0.001),
}


def miss_rate(stream: Stream, photos: int, runs: int) -> float:
    """The share of calibrations that choose a threshold whose true accuracy is below the target."""
    random, misses = np.random.default_rng(0), 0
    for _ in range(runs):
        margin = random.random(photos)
        chance, everyone = stream(margin), np.ones(photos, bool)
        best = (random.random(photos) >= chance).astype(int)
        held_out = HeldOut(np.zeros(photos, int), best, chance, chance, margin, ~everyone, everyone)
        threshold = choose_margin(held_out, DEFAULT_TARGET)
        misses += threshold is not None and stream(np.linspace(threshold, 1, 1000)).mean() < DEFAULT_TARGET
    return misses / runs
