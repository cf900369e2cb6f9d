"""Every method's trials on a question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from tqdm import tqdm

from tagging.engine.errors import CertoError
from tagging.engine.evaluation.figures import Figures, figures_of
from tagging.engine.evaluation.splits import split
from tagging.engine.evaluation.trials import METHODS, Split, Trial
from tagging.engine.labels.label import LeftOut
from tagging.engine.question import QuestionSpec
from tagging.engine.standalone.embedding import embed_files
from tagging.engine.standalone.folder import leave_out, photos_in
from tagging.engine.standalone.photo_set import PhotoSet


@dataclass(frozen=True)
class Protocol:
    fraction: float
    """The share of each tag that is labelled."""
    seeds: int
    test: PhotoSet | None = None
    """Photos to test on instead of the rest, such as another camera's."""
    out_of_scope: Mapping[str, Path] = field(default_factory=dict)
    methods: Sequence[str] = METHODS


@dataclass(frozen=True)
class Evaluation:
    question: QuestionSpec
    labelled: int
    tested: int
    """Like `labelled`, a mean over the splits."""
    trials: dict[str, list[Trial]]

    @property
    def figures(self) -> dict[str, Figures]:
        return {method: figures_of(self.question, trials) for method, trials in self.trials.items()}


def evaluate_all(photos: PhotoSet, protocol: Protocol) -> dict[str, Evaluation]:
    """A question that no photo answers is skipped, since a recipe may leave it to its sentences."""
    for question in photos.questions:
        if not photos.answering(question):
            leave_out(LeftOut(f"the question {question.key}", "No photo has a tag for it."))
    return {each.key: evaluate(photos, each, protocol) for each in photos.questions if photos.answering(each)}


def evaluate(photos: PhotoSet, question: QuestionSpec, protocol: Protocol) -> Evaluation:
    strangers = {name: _embed_all(photos, question, folder) for name, folder in protocol.out_of_scope.items()}
    sides = [split(photos, question, protocol.fraction, seed) for seed in range(protocol.seeds)]
    if any(len({photo.tags[question.key] for photo in labelled.photos}) < 2 for labelled, _ in sides):
        raise CertoError(f"{question.key} cannot be evaluated without labelled photos of at least two tags.")
    splits = [Split(question, labelled, protocol.test or rest, strangers) for labelled, rest in sides]
    tested = [len(each.test.answering(question)) for each in splits]
    if not all(tested):
        raise CertoError(f"No photo is left to test {question.key} on: add some, or lower the fraction.")
    trials = {
        method: [each.trial(method) for each in splits]
        for method in tqdm(protocol.methods, question.key, unit=" methods", delay=2, leave=False)
    }
    labelled = [len(each.labelled.photos) for each in splits]
    return Evaluation(question, round(np.mean(labelled)), round(np.mean(tested)), trials)


def _embed_all(photos: PhotoSet, question: QuestionSpec, folder: Path) -> np.ndarray:
    found = embed_files(photos.encoder, [folder / name for name in photos_in(folder)], [question.framing])
    if not found:
        raise CertoError(f"The out-of-scope folder {folder} holds no photo.")
    return np.array([embeddings[question.framing] for embeddings in found.values()])
