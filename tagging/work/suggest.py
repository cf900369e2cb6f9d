"""From an embedding to a suggestion and, where it is clear, an automatic tag."""

from dataclasses import dataclass

import numpy as np

from tagging import runs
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
SUGGESTION_FIELDS = [
    *("run", "scored_revision", "suggestion", "probabilities", "probability", "margin"),
    *("confidence", "abstain", "calibrated", "neighbours"),
]


@dataclass(frozen=True)
class Scorer:
    """A run, read back from its files."""

    run: CalibrationRun
    classifier: Classifier
    photo_ids: np.ndarray

    def attach_suggestions(self, answers: list[Answer], embeddings: np.ndarray) -> None:
        scores = self.classifier.score(embeddings)
        neighbours = self.photo_ids[self.classifier.gate.nearest(embeddings, NEIGHBOURS)].tolist()
        tag_ids = self.run.tag_ids
        for row, answer in enumerate(answers):
            probabilities = scores.probabilities[row].astype(float)
            answer.run, answer.scored_revision = self.run, self.run.revision
            answer.suggestion_id = tag_ids[scores.best[row]]
            answer.probabilities = dict(zip(tag_ids, probabilities.round(6).tolist(), strict=True))
            answer.probability = float(probabilities[scores.best[row]])
            answer.margin = float(scores.margin[row])
            answer.confidence = float(scores.confidence[row])
            answer.abstain = bool(scores.abstain[row])
            answer.calibrated = self.run.calibrated
            answer.neighbours = neighbours[row]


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
                for start in range(0, len(ids), CHUNK):
                    _score(question, _scorer(question.run), ids[start : start + CHUNK])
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
    answers = list(waiting.defer("probabilities", "neighbours"))
    embeddings, found = read_embeddings(question, scorer.run.encoder, [answer.photo_id for answer in answers])
    scored = [answer for answer, has_embedding in zip(answers, found, strict=True) if has_embedding]
    if scored:
        scorer.attach_suggestions(scored, embeddings)
    with changing(question.project_id) as version:
        # Read again under the lock: a person may have answered, or an admin moved the threshold.
        current = Question.objects.filter(pk=question.pk, run=scorer.run).select_related("project").first()
        if current is None:
            return
        still_open = set(waiting.values_list("pk", flat=True))
        _draw_audits(current, waiting.filter(margin=None), version)
        Answer.objects.bulk_create(
            [answer for answer in scored if answer.pk in still_open],
            update_conflicts=True,
            unique_fields=["id"],
            update_fields=SUGGESTION_FIELDS,
        )
        # Any that are left have lost their embedding, and wait for another.
        waiting.update(scored_revision=None)
        tag_clear_cases(current, Answer.objects.filter(pk__in=still_open), version)


def _draw_audits(question: Question, first_time: AnswerQuerySet, version: int) -> None:
    if hashes := dict(first_time.values_list("pk", "photo__sha256")):
        share = audit_share(question)
        Answer.objects.filter(pk__in=hashes).update(version=version)
        Answer.objects.filter(pk__in=[pk for pk in hashes if is_drawn(hashes[pk], share)]).update(audit=True)
