"""Step 3: one non-negative weight per view and one bias per tag, fitted to out-of-fold scores by log loss."""

from dataclasses import dataclass, replace

import numpy as np
import scipy
from scipy.special import log_softmax

from tagging.engine.method.prototypes import Lesson
from tagging.engine.method.views import LinearMap, Views

MOST_ROWS = 6000
# With fewer groups, a mix that has seen a fold flatters it by a point or more. With more, that is no greater
# than what the fold loses by being scored from fewer examples.
GROUPS_TO_SHARE_A_MIX = 300
# Penalties against the summed log loss, so they decide only while there are few examples.
# A looser bias tags a little more at home, but sends an unseen camera's photos to the most varied tag.
BIAS_PENALTY = 0.7
UNEVEN_PENALTY = 0.5
SHARPNESS_PENALTY = 0.03
USUAL_SHARPNESS = 3.0
IMPOSSIBLE = np.float32(-1e4)


@dataclass(frozen=True)
class Evidence:
    """Out-of-fold scores of a sample of the examples."""

    scores: np.ndarray
    """(views, n, tags), each view at unit spread."""
    spread: np.ndarray
    """(views,) what each was divided by."""
    taught: np.ndarray
    """(n, tags) whether the tag had an example outside this row's fold."""
    labels: np.ndarray
    folds: np.ndarray
    weights: np.ndarray
    """How much each row counts against the penalties."""


def calibrate(views: Views, with_bias: bool) -> tuple[LinearMap, list[LinearMap]]:
    """The map from all the examples, and for each fold one whose views did not see it."""
    lesson = views.lesson
    *by_fold, whole = lesson.spread(views.without, [*range(lesson.fold_count), None])
    evidence = _gather(lesson, by_fold)
    overall = _minimise(evidence, with_bias)

    def mix_for(fold: int) -> tuple[np.ndarray, np.ndarray]:
        if lesson.group_count >= GROUPS_TO_SHARE_A_MIX:
            return overall
        return _minimise(replace(evidence, weights=evidence.weights * (evidence.folds != fold)), with_bias)

    return whole.mixed(*overall), [maps.mixed(*mix_for(fold)) for fold, maps in enumerate(by_fold)]


def _gather(lesson: Lesson, by_fold: list[LinearMap]) -> Evidence:
    rows, weights = _sample(lesson)
    folds, labels = lesson.folds[rows], lesson.labels[rows]
    scores = np.empty((len(rows), *by_fold[0].bias.shape), np.float32)
    for fold, maps in enumerate(by_fold):
        scores[folds == fold] = maps.apply(lesson.embeddings[rows[folds == fold]])
    taught = np.array([maps.taught for maps in by_fold])[folds]
    scores = scores.transpose(1, 0, 2)
    scores = (scores - scores.mean(axis=2, where=taught, keepdims=True)) * taught
    spread = np.maximum(scores.std(axis=(1, 2), where=taught), 1e-4)
    # A tag's only example cannot say how well the tag is recognised.
    weights = weights * taught[np.arange(len(rows)), labels]
    return Evidence(
        np.ascontiguousarray(scores / spread[:, None, None]), spread, taught, labels, folds, weights
    )


def _sample(lesson: Lesson) -> tuple[np.ndarray, np.ndarray]:
    """Rows, and how many examples each stands for. Rare tags and the latest corrections are all in."""
    labels = lesson.labels
    counts = np.bincount(labels)
    most = MOST_ROWS / np.count_nonzero(counts) if len(labels) > MOST_ROWS else len(labels)
    weights = np.where(lesson.weights > 1, 1, np.maximum(counts[labels] / most, 1))
    rows = np.flatnonzero(np.random.default_rng(0).random(len(labels)) * weights < 1)
    return rows, (weights * lesson.weights)[rows]


def _minimise(evidence: Evidence, with_bias: bool) -> tuple[np.ndarray, np.ndarray]:
    """The views' weights, and the tags' biases."""
    count, rows, tags = evidence.scores.shape
    scores, truth = evidence.scores.reshape(count, -1), (np.arange(rows), evidence.labels)
    absent = ~evidence.taught * IMPOSSIBLE

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        mix, bias = np.split(parameters, [count])
        log = log_softmax((mix.astype(np.float32) @ scores).reshape(rows, tags) + absent + bias, axis=1)
        error = np.exp(log)
        error[truth] -= 1
        error *= evidence.weights[:, None]
        penalty, slope = _penalty(mix, bias)
        gradient = np.r_[scores @ error.ravel().astype(np.float32), error.sum(axis=0)]
        return penalty - evidence.weights @ log[truth], slope + gradient

    bounds = [(0, None)] * count + [(None, None) if with_bias else (0, 0)] * tags
    start = np.r_[np.full(count, USUAL_SHARPNESS / count), np.zeros(tags)]
    best = scipy.optimize.minimize(loss, start, jac=True, bounds=bounds, options={"ftol": 1e-6})
    return best.x[:count] / evidence.spread, best.x[count:]


def _penalty(mix: np.ndarray, bias: np.ndarray) -> tuple[float, np.ndarray]:
    """What draws a fit toward equal weights of the usual sharpness and no bias, and its gradient."""
    uneven, excess = mix - mix.mean(), mix.mean() - USUAL_SHARPNESS / len(mix)
    value = (
        UNEVEN_PENALTY * uneven @ uneven
        + SHARPNESS_PENALTY * len(mix) * excess**2
        + BIAS_PENALTY * bias @ bias
    )
    return value, 2 * np.r_[UNEVEN_PENALTY * uneven + SHARPNESS_PENALTY * excess, BIAS_PENALTY * bias]
