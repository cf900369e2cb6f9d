"""Steps 1 to 4 in order: from labelled photos to a classifier and its held-out answers."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from tagging.engine.method.blocks import Spread, chunks
from tagging.engine.method.calibration import calibrate
from tagging.engine.method.classifier import Classifier, Scores, from_sentences, probabilities_of
from tagging.engine.method.detail import fit_detail
from tagging.engine.method.examples import Examples
from tagging.engine.method.groups import join_repeats
from tagging.engine.method.held_out import HeldOut
from tagging.engine.method.prototypes import Lesson
from tagging.engine.method.scope import fit_gate
from tagging.engine.method.sentences import fit_sentences
from tagging.engine.method.views import Views
from tagging.engine.question import Method, QuestionSpec

# In a large fit each holds matrices of its own, which would add up on a machine of many cores.
MOST_THREADS = 4


@dataclass(frozen=True)
class Fit:
    classifier: Classifier
    held_out: HeldOut


def fit(question: QuestionSpec, sentences: np.ndarray, examples: Examples, threads: int = 1) -> Fit:
    """Learn a question from its tags' sentence embeddings (tags, width) and any number of examples."""
    # BLAS's own threads spin while they wait for each other, which makes a fit crawl on a busy machine.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(min(threads, MOST_THREADS)) as pool:
        return _fit(question.method, sentences.astype(np.float32), examples, pool.map)


def _fit(method: Method, sentences: np.ndarray, examples: Examples, spread: Spread) -> Fit:
    corrections = ~examples.measures
    if len(examples):
        examples = join_repeats(examples, spread)
    # Calibration needs something to tell apart, and something to hold out.
    if min(len(np.unique(examples.labels)), len(np.unique(examples.groups))) < 2:
        return _uncalibrated(sentences, examples)

    detail, blocks = fit_detail(examples.embeddings, examples.groups)
    examples = replace(examples, embeddings=blocks)
    lesson = Lesson(examples, len(sentences), corrections, spread)
    linear, by_fold = calibrate(Views(method, sentences, lesson), with_bias=method != "plain")

    probabilities = np.empty((len(examples), len(sentences)))
    for fold, unseen in enumerate(by_fold):
        inside, outside = np.flatnonzero(lesson.folds == fold), np.flatnonzero(lesson.folds != fold)
        fallback = fit_sentences(sentences, blocks, outside, unseen.taught)
        for rows in chunks(inside):
            probabilities[rows] = probabilities_of(blocks[rows], unseen, fallback)
    gate, confidence = fit_gate(examples, probabilities, corrections)

    fallback = fit_sentences(sentences, blocks, np.arange(len(examples)), linear.taught)
    scores = Scores.of(probabilities, confidence, gate.floor)
    return Fit(Classifier(detail, linear, fallback, gate), hold_out(scores, examples))


def _uncalibrated(sentences: np.ndarray, examples: Examples) -> Fit:
    classifier = from_sentences(sentences)
    # Nothing measures, so that no threshold can be earned.
    unmeasured = replace(examples, labels=examples.labels.astype(int), measures=np.zeros(len(examples), bool))
    return Fit(classifier, hold_out(classifier.score(examples.embeddings), unmeasured))


def hold_out(scores: Scores, examples: Examples) -> HeldOut:
    """Set the scores of photos that a classifier did not learn from beside their human tags."""
    return HeldOut(
        labels=examples.labels,
        best=scores.best,
        probability=scores.probabilities.max(axis=1),
        label_probability=scores.probabilities[np.arange(len(examples)), examples.labels],
        margin=scores.margin,
        abstain=scores.abstain,
        measures=examples.measures,
    )
