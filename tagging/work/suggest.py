"""From an embedding to a suggestion and, where it is clear, an automatic tag."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from more_itertools import chunked

from tagging import runs
from tagging.bulk import update_rows
from tagging.engine.method import Classifier
from tagging.locking import changing
from tagging.models import Answer, CalibrationRun, Question
from tagging.models.answer import AnswerQuerySet
from tagging.storage.inventory import forget_files
from tagging.thresholds.apply import tag_clear_cases
from tagging.thresholds.audits import audit_share, is_drawn
from tagging.work.examples import read_embeddings

# Answers scored for one question in a batch, and written in one transaction.
BATCH = 10_000
CHUNK = 250
NEIGHBOURS = 3


@dataclass(frozen=True)
class Scorer:
    """A run, read back from its files."""

    run: CalibrationRun
    classifier: Classifier
    photo_ids: np.ndarray

    def suggestions(self, answer_ids: Sequence[int], embeddings: np.ndarray) -> list[dict[str, Any]]:
        """The columns of each answer that its suggestion fills."""
        run, scores = self.run, self.classifier.score(embeddings)
        neighbours = self.photo_ids[self.classifier.gate.nearest(embeddings, NEIGHBOURS)].tolist()
        probabilities = scores.probabilities.round(6).tolist()
        return [
            {
                "id": answer_id,
                "run_id": run.pk,
                "scored_revision": run.revision,
                "suggestion_id": run.tag_ids[scores.best[row]],
                "probabilities": dict(zip(run.tag_ids, probabilities[row], strict=True)),
                "probability": float(scores.probabilities[row, scores.best[row]]),
                "margin": float(scores.margin[row]),
                "confidence": float(scores.confidence[row]),
                "abstain": bool(scores.abstain[row]),
                "calibrated": run.calibrated,
                "neighbours": neighbours[row],
            }
            for row, answer_id in enumerate(answer_ids)
        ]


# By question, so that a new run takes the place of the last in memory.
_scorers: dict[int, Scorer] = {}


def unscored(question: Question) -> AnswerQuerySet:
    if question.run is None:
        return Answer.objects.none()
    return question.answers.open().filter(scored_revision__lt=question.run.revision)


def suggest() -> int:
    """Score the open answers that their question's run has not yet seen, those with no suggestion first."""
    done = 0
    for question in Question.objects.select_related("run", "project"):
        ids = list(unscored(question).order_by("scored_revision").values_list("pk", flat=True)[:BATCH])
        if ids and question.run:
            try:
                for some in chunked(ids, CHUNK):
                    _score(question, _scorer(question.run), some)
            except FileNotFoundError:
                forget_files(question.run)
        done += len(ids)
    return done


def _scorer(run: CalibrationRun) -> Scorer:
    if run.question_id not in _scorers or _scorers[run.question_id].run.folder != run.folder:
        [calibrated] = runs.calibration_of(run).questions.values()
        _scorers[run.question_id] = Scorer(run, calibrated.classifier, runs.photo_ids_of(run))
    return _scorers[run.question_id]


def _score(question: Question, scorer: Scorer, ids: list[int]) -> None:
    waiting = unscored(question).filter(pk__in=ids)
    photo_ids = dict(waiting.values_list("pk", "photo"))
    embeddings, found = read_embeddings(question, scorer.run.encoder, list(photo_ids.values()))
    scored = scorer.suggestions(list(compress(photo_ids, found)), embeddings) if found.any() else []
    with changing(question.project_id) as version:
        # Read again under the lock: a person may have answered, or an admin moved the threshold.
        current = Question.objects.filter(pk=question.pk, run=scorer.run).select_related("project").first()
        if current is None:
            return
        still_open = dict(waiting.values_list("pk", "margin"))
        if first_time := [pk for pk, margin in still_open.items() if margin is None]:
            _draw_audits(current, Answer.objects.filter(pk__in=first_time), version)
        update_rows(Answer, [row for row in scored if row["id"] in still_open])
        # These have lost their embedding, and wait for another.
        unembedded = still_open.keys() - {row["id"] for row in scored}
        Answer.objects.filter(pk__in=unembedded).update(scored_revision=None)
        tag_clear_cases(current, Answer.objects.filter(pk__in=still_open), version)


def _draw_audits(question: Question, first_time: AnswerQuerySet, version: int) -> None:
    share, hashes = audit_share(question), first_time.values_list("pk", "photo__sha256")
    first_time.update(version=version)
    Answer.objects.filter(pk__in=[pk for pk, sha256 in hashes if is_drawn(sha256, share)]).update(audit=True)
