"""Steps 1 to 4 in order: from labelled photos to a classifier and its held-out answers."""

from dataclasses import dataclass

import numpy as np
import scipy
from scipy.special import log_softmax

from tagging.engine.method.classifier import Classifier, scores_from
from tagging.engine.method.examples import Examples
from tagging.engine.method.held_out import HeldOut
from tagging.engine.method.scope import fit_gate
from tagging.engine.question import QuestionSpec

FOLDS = 10
SENTENCE_SCALE = 100
VIEWS = [(0,), (0, 4), (0, 1, 2), (0, 3), (0, 1, 2, 4)]


@dataclass(frozen=True)
class Fit:
    classifier: Classifier
    held_out: HeldOut


def fit(question: QuestionSpec, sentences: np.ndarray, examples: Examples) -> Fit:
    n, k = len(examples), len(sentences)
    gate, confidence = fit_gate(examples)
    calibrated = len(np.unique(examples.labels)) > 1 and len(np.unique(examples.groups)) > 1
    if calibrated:
        weights, bias, logits = _calibrate(question, sentences, examples)
    else:
        weights, bias = SENTENCE_SCALE * sentences.T.astype(np.float32), np.zeros(k)
        logits = examples.embeddings[:, 0] @ weights if n else np.zeros((0, k))
    scores = scores_from(logits, confidence, confidence < gate.floor)
    held_out = HeldOut(
        labels=examples.labels,
        best=scores.best,
        probability=scores.probabilities.max(axis=1),
        label_probability=scores.probabilities[np.arange(n), examples.labels],
        margin=scores.margin,
        abstain=scores.abstain,
        measures=examples.measures & calibrated,
    )
    return Fit(Classifier(weights, bias, gate, calibrated), held_out)


def _calibrate(question: QuestionSpec, sentences: np.ndarray, examples: Examples) -> tuple[np.ndarray, ...]:
    n, k, labels = len(examples), len(sentences), examples.labels
    flat = examples.embeddings.reshape(n, -1).astype(np.float32)
    folds = np.unique(examples.groups, return_inverse=True)[1] % FOLDS
    scores = np.zeros((1 + len(VIEWS) * (question.method == "certo"), n, k))
    for fold in np.unique(folds):
        weights, bias = _views(question, sentences, examples[folds != fold])
        scores[:, folds == fold] = flat[folds == fold] @ weights + bias[:, None]
    spread = scores.std(axis=2).mean(axis=1) + 1e-9
    scores /= spread[:, None, None]

    def loss(x: np.ndarray) -> tuple[float, np.ndarray]:
        log = log_softmax(np.tensordot(x[k:], scores, 1) + x[:k], axis=1)
        error = np.exp(log) - np.eye(k)[labels]
        gradient = np.r_[error.sum(axis=0), np.tensordot(scores, error, 2)]
        return -log[np.arange(n), labels].sum() + 0.1 * x @ x, gradient + 0.2 * x

    bounds = [(None, None)] * k + [(0, None)] * len(scores)
    x = scipy.optimize.minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    weights, bias = _views(question, sentences, examples)
    mix = x[k:] / spread
    logits = np.tensordot(x[k:], scores, 1) + x[:k]
    return np.tensordot(mix, weights, 1).astype(np.float32), mix @ bias + x[:k], logits


def _views(question: QuestionSpec, sentences: np.ndarray, examples: Examples) -> tuple[np.ndarray, ...]:
    x = examples.embeddings.astype(np.float32)
    (n, blocks, width), k = x.shape, len(sentences)
    views = VIEWS if question.method == "certo" else []
    members = np.eye(k, dtype=np.float32)[examples.labels]
    members /= np.maximum(members.sum(axis=0), 1)
    weights, bias = np.zeros((1 + len(views), blocks, width, k), np.float32), np.zeros((1 + len(views), k))
    share = 0 if question.method == "plain" else 0.7
    blend = share * sentences + (1 - share) * (members.T @ x[:, 0])
    weights[0, 0] = (blend / (np.linalg.norm(blend, axis=1, keepdims=True) + 1e-9)).T
    centre = x.mean(axis=0)
    scale = np.linalg.norm(x - centre, axis=2).mean(axis=0)[:, None] + 1e-6
    for index, view in enumerate(map(list, views), 1):
        z = ((x - centre) / scale)[:, view].reshape(n, -1)
        prototypes = members.T @ z
        within = z - prototypes[examples.labels]
        ridge = max(float((within**2).sum()) / z.shape[1], 1e-4)
        if n < z.shape[1]:
            small = within @ within.T + ridge * np.eye(n)
            solved = (prototypes.T - within.T @ np.linalg.solve(small, within @ prototypes.T)) / ridge
        else:
            solved = np.linalg.solve(within.T @ within + ridge * np.eye(z.shape[1]), prototypes.T)
        weights[index, view] = solved.reshape(len(view), width, k) / scale[view, None]
        bias[index] = -0.5 * (prototypes.T * solved).sum(axis=0) - np.tensordot(centre, weights[index], 2)
    return weights.reshape(len(weights), -1, k), bias
