"""One method, fitted on the labelled part of one split and tried on photos that it has not seen."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
from sklearn.linear_model import LogisticRegression

from tagging.engine.method import HeldOut, Scores, from_sentences
from tagging.engine.method.blocks import POOLED, fit_scaling
from tagging.engine.method.fitting import hold_out
from tagging.engine.method.threshold import DEFAULT_TARGET, choose_margin
from tagging.engine.question import Method, QuestionSpec
from tagging.engine.standalone.photo_set import PhotoSet

METHODS = ("sentences", "plain", "blended", "logistic", "certo")
# scikit-learn's inverse strength of regularisation, for embeddings of unit spread.
LOGISTIC_C = 30.0


@dataclass(frozen=True)
class Trial:
    scores: Scores
    """Of the test photos."""
    tested: HeldOut
    threshold: float | None
    """Chosen from the labelled part alone, for the default target."""
    strangers: dict[str, Scores]
    """Of each out-of-scope folder."""

    @property
    def automatic(self) -> np.ndarray:
        threshold = np.inf if self.threshold is None else self.threshold
        return (self.tested.margin >= threshold) & ~self.tested.abstain


@dataclass(frozen=True)
class Split:
    question: QuestionSpec
    labelled: PhotoSet
    test: PhotoSet
    strangers: Mapping[str, np.ndarray]

    def trial(self, method: str) -> Trial:
        score, threshold = self._fit(method)
        examples = self.test.examples(self.question)
        scores = score(examples.embeddings)
        strangers = {name: score(embeddings) for name, embeddings in self.strangers.items()}
        return Trial(scores, hold_out(scores, examples), threshold, strangers)

    def _fit(self, method: str) -> tuple[Callable[[np.ndarray], Scores], float | None]:
        if method == "sentences":
            sentences = self.labelled.encoder.embed_sentences(list(self.question.sentences.values()))
            return from_sentences(sentences).score, None
        if method == "logistic":
            return self._logistic(), None
        fitted = self.labelled.fit(replace(self.question, method=cast(Method, method)))
        return fitted.classifier.score, choose_margin(fitted.held_out, DEFAULT_TARGET)

    def _logistic(self) -> Callable[[np.ndarray], Scores]:
        """Logistic regression on the pooled embedding. It has no gate, so it never abstains."""
        examples = self.labelled.teaching(self.question)
        scaling = fit_scaling(examples.embeddings[:, [POOLED]])
        model = LogisticRegression(C=LOGISTIC_C, max_iter=1000)
        model.fit(scaling.apply(examples.embeddings[:, [POOLED]])[:, 0], examples.labels)

        def score(embeddings: np.ndarray) -> Scores:
            probabilities = np.zeros((len(embeddings), len(self.question.tags)))
            probabilities[:, model.classes_] = model.predict_proba(
                scaling.apply(embeddings[:, [POOLED]])[:, 0]
            )
            return Scores.of(probabilities, np.zeros(len(embeddings)), floor=0)

        return score
