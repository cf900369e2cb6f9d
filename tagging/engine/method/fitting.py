"""Steps 1 to 4 in order: from labelled photos to a classifier and its held-out answers."""

from dataclasses import dataclass, replace

import numpy as np

from tagging.engine.method.blocks import BLOCKS, POOLED, SAMPLE
from tagging.engine.method.calibration import calibrate
from tagging.engine.method.classifier import Classifier, Scores, from_sentences, probabilities_of
from tagging.engine.method.detail import fit_detail
from tagging.engine.method.examples import Examples
from tagging.engine.method.groups import join_repeats
from tagging.engine.method.held_out import HeldOut
from tagging.engine.method.prototypes import Lesson
from tagging.engine.method.scope import fit_gate
from tagging.engine.method.sentences import Sentences, fit_sentences
from tagging.engine.method.views import LinearMap, Views
from tagging.engine.question import QuestionSpec


@dataclass(frozen=True)
class Fit:
    classifier: Classifier
    held_out: HeldOut


def fit(question: QuestionSpec, sentences: np.ndarray, examples: Examples) -> Fit:
    """Learn a question from its tags' sentence embeddings (tags, width) and any number of examples."""
    sentences = sentences.astype(np.float32)
    if not len(examples):
        # With no example, the caller had no embedding to take a shape from.
        examples = Examples(
            np.zeros((0, BLOCKS, sentences.shape[1])), *np.zeros((2, 0), int), np.zeros(0, bool)
        )
    corrections = ~examples.measures
    examples = join_repeats(examples)
    # Calibration needs something to tell apart, and something to hold out.
    if min(len(np.unique(examples.labels)), len(np.unique(examples.groups))) < 2:
        classifier = from_sentences(sentences)
        # Nothing measures, so that no threshold can be earned.
        unmeasured = replace(examples, measures=np.zeros(len(examples), bool))
        return Fit(classifier, hold_out(classifier.score(examples.embeddings), unmeasured))

    detail, blocks = fit_detail(examples.embeddings, examples.groups)
    examples = replace(examples, embeddings=blocks)
    lesson = Lesson(examples, len(sentences), corrections)
    linear, by_fold = calibrate(
        Views(question.method, sentences, lesson), with_bias=question.method != "plain"
    )

    probabilities = np.empty((len(examples), len(sentences)))
    for fold, unseen in enumerate(by_fold):
        inside = lesson.folds == fold
        fallback = _fallback(sentences, examples, np.flatnonzero(~inside), unseen)
        probabilities[inside] = probabilities_of(blocks, np.flatnonzero(inside), unseen, fallback)
    gate, confidence = fit_gate(examples, probabilities, corrections)

    fallback = _fallback(sentences, examples, np.arange(len(examples)), linear)
    scores = Scores.of(probabilities, confidence, gate.floor)
    return Fit(Classifier(detail, linear, fallback, gate), hold_out(scores, examples))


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


def _fallback(sentences: np.ndarray, examples: Examples, rows: np.ndarray, linear: LinearMap) -> Sentences:
    return fit_sentences(
        sentences, examples.embeddings[rows[:: len(rows) // SAMPLE + 1], : POOLED + 1], linear.taught
    )
