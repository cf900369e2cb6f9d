"""What a method's trials come to. Each figure is a mean over the splits, unless it says otherwise."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import roc_auc_score

from tagging.engine.evaluation.trials import Trial
from tagging.engine.method import HeldOut
from tagging.engine.method.metrics import summarise
from tagging.engine.method.threshold import curve
from tagging.engine.question import QuestionSpec

TARGETS = (0.9, 0.96, 0.99)


@dataclass(frozen=True)
class OutOfScope:
    rejected: float
    confidence_auroc: float
    probability_auroc: float


@dataclass(frozen=True)
class Figures:
    accuracy: float
    accuracy_spread: float
    """The standard deviation over the splits."""
    majority_rate: float
    calibration_error: float
    abstain_rate: float
    coverage: dict[str, float]
    """For each of TARGETS, the largest share that any threshold tags at that accuracy, known in hindsight."""
    automatic: float
    """The share tagged at the threshold that the labelled photos earned."""
    automatic_accuracy: float | None
    """Over all the splits together."""
    accuracy_per_tag: dict[str, float | None]
    """Over all the splits together."""
    level_error: float | None
    """For a score: the distance from the suggested level to the true one."""
    expected_level_error: float | None
    out_of_scope: dict[str, OutOfScope]


def figures_of(question: QuestionSpec, trials: Sequence[Trial]) -> Figures:
    tested, together = [trial.tested for trial in trials], pooled(trials)
    summaries = [summarise(each) for each in tested]
    levels = np.arange(len(question.tags))
    misses = [np.abs(each.best - each.labels).mean() for each in tested]
    expected = [np.abs(trial.scores.probabilities @ levels - trial.tested.labels).mean() for trial in trials]
    return Figures(
        accuracy=_mean([summary.accuracy for summary in summaries]),
        accuracy_spread=float(np.std([summary.accuracy for summary in summaries])),
        majority_rate=_mean([summary.majority_rate for summary in summaries]),
        calibration_error=_mean([summary.calibration_error for summary in summaries]),
        abstain_rate=_mean([summary.abstain_rate for summary in summaries]),
        coverage={f"{target:g}": _mean([_coverage(each, target) for each in tested]) for target in TARGETS},
        automatic=_mean([trial.automatic.mean() for trial in trials]),
        automatic_accuracy=_share(together.right[np.concatenate([trial.automatic for trial in trials])]),
        accuracy_per_tag={
            tag: _share(together.right[together.labels == index]) for index, tag in enumerate(question.tags)
        },
        level_error=_mean(misses) if question.kind.ordered else None,
        expected_level_error=_mean(expected) if question.kind.ordered else None,
        out_of_scope={name: _out_of_scope(trials, name) for name in trials[0].strangers},
    )


def pooled(trials: Sequence[Trial]) -> HeldOut:
    parts = [vars(trial.tested) for trial in trials]
    return HeldOut(**{name: np.concatenate([part[name] for part in parts]) for name in parts[0]})


def _coverage(tested: HeldOut, target: float) -> float:
    points = curve(tested, tested.margin)
    return float(points.coverage[points.accuracy >= target].max(initial=0))


def _out_of_scope(trials: Sequence[Trial], name: str) -> OutOfScope:
    pairs = [(trial.scores, trial.strangers[name]) for trial in trials]
    return OutOfScope(
        rejected=_mean([strangers.abstain.mean() for _, strangers in pairs]),
        confidence_auroc=_mean([_auroc(own.confidence, strangers.confidence) for own, strangers in pairs]),
        probability_auroc=_mean(
            [_auroc(*(side.probabilities.max(axis=1) for side in pair)) for pair in pairs]
        ),
    )


def _auroc(own: np.ndarray, strangers: np.ndarray) -> float:
    return roc_auc_score(np.arange(len(own) + len(strangers)) < len(own), np.r_[own, strangers])


def _mean(values: Sequence[float]) -> float:
    return float(np.mean(values))


def _share(right: np.ndarray) -> float | None:
    return float(right.mean()) if len(right) else None
