"""From what people taught to a new calibration run."""

import time
from dataclasses import asdict
from datetime import timedelta

import numpy as np
from django.utils import timezone

from tagging import runs
from tagging.engine.calibration_file import CalibratedQuestion, Calibration
from tagging.engine.encoder import Encoder
from tagging.engine.method import fit
from tagging.engine.method.metrics import checks, summarise
from tagging.engine.method.threshold import choose_margin
from tagging.engine.question import QuestionSpec
from tagging.locking import changing
from tagging.models import CalibrationRun, Photo, Question, SentenceEmbedding, Status, Upload
from tagging.models.question import QuestionQuerySet
from tagging.thresholds.apply import adopt
from tagging.thresholds.audits import reason_to_pause
from tagging.thresholds.plan import Setting, plan_for
from tagging.work.claims import RETRY_AFTER
from tagging.work.examples import read_examples

LEASE = timedelta(seconds=90)
# While history is being embedded, refits take about one part in this many of a worker's time.
HISTORY_PATIENCE = 10


def fittable() -> QuestionQuerySet:
    return Question.objects.stale().answerable()


def refit_next(encoder: Encoder) -> int:
    """Refit the question that has waited longest, if one is due."""
    now = timezone.now()
    free = fittable().filter(claimed_until__lte=now, project__encoder__in=["", encoder.id])
    for question in free.select_related("run").order_by("claimed_until"):
        row = Question.objects.filter(pk=question.pk)
        if _is_due(question) and row.filter(claimed_until=question.claimed_until).update(
            claimed_until=now + LEASE
        ):
            # A refit that fails waits a little, or it would end every batch before anything is suggested.
            pause = RETRY_AFTER
            try:
                _refit(question, encoder)
                pause = timedelta()
            finally:
                row.filter(claimed_until=now + LEASE).update(claimed_until=timezone.now() + pause)
            return 1
    return 0


def _is_due(question: Question) -> bool:
    run = question.run
    if _history_is_arriving(question):
        # Part of a history may hold only some of the tags. A first fit to it would look accurate, and would
        # give those tags to photos of all the others.
        return run is not None and run.calibrated and _has_rested(run, HISTORY_PATIENCE)
    return run is None or _has_rested(run, 1) or not Photo.objects.pending().exists()


def _has_rested(run: CalibrationRun, factor: float) -> bool:
    return (timezone.now() - run.created_at).total_seconds() >= factor * run.seconds


def _history_is_arriving(question: Question) -> bool:
    return (
        Upload.objects.filter(project=question.project_id, history_until__gt=timezone.now()).exists()
        or question.answers.human().filter(scored_revision=None, photo__status=Status.PENDING).exists()
    )


def _refit(question: Question, encoder: Encoder) -> None:
    started = time.perf_counter()
    tags = list(question.tags.live())
    tag_ids, spec = [tag.pk for tag in tags], question.spec(tags)
    sentences = encoder.embed_sentences([tag.sentence for tag in tags])
    examples, photo_ids = read_examples(question, tag_ids, encoder.id)
    result = fit(spec, sentences, examples, encoder.threads)
    held_out = result.held_out
    calibrated = CalibratedQuestion(
        spec, result.classifier, choose_margin(held_out, question.target_accuracy)
    )
    run = CalibrationRun(
        question=question,
        revision=question.revision,
        encoder=encoder.id,
        method=question.method,
        tag_ids=tag_ids,
        calibrated=result.classifier.calibrated,
        examples=len(photo_ids),
        summary=asdict(summarise(held_out)) if held_out.measures.any() else None,
        checks=checks(spec, held_out),
        folder=runs.save_files(
            question, Calibration(encoder.id, {spec.key: calibrated}), held_out, photo_ids
        ),
        seconds=time.perf_counter() - started,
    )
    if _publish(run, spec, sentences):
        runs.prune(question)
    else:
        runs.delete_files(run.folder)


def _publish(run: CalibrationRun, spec: QuestionSpec, sentences: np.ndarray) -> bool:
    """Make it the question's run, unless the question changed meanwhile or a later run came first."""
    with changing(run.question.project_id):
        same_encoder = Question.objects.filter(project__encoder__in=["", run.encoder])
        question = same_encoder.filter(pk=run.question_id).exclude(run__revision__gte=run.revision).first()
        if question is None or question.spec(list(question.tags.live())) != spec:
            return False
        run.save()
        _keep_sentences(run, sentences)
        question.run, question.paused = run, question.paused or reason_to_pause(question)
        question.save(update_fields=["run", "paused"])
        adopt(question, plan_for(question, Setting.of(question)))
    return True


def _keep_sentences(run: CalibrationRun, sentences: np.ndarray) -> None:
    SentenceEmbedding.objects.bulk_create(
        [
            SentenceEmbedding(tag_id=tag_id, encoder=run.encoder, vector=row.astype("<f2").tobytes())
            for tag_id, row in zip(run.tag_ids, sentences, strict=True)
        ],
        update_conflicts=True,
        unique_fields=["tag"],
        update_fields=["encoder", "vector"],
    )
