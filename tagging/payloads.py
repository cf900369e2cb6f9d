"""Answers as programs receive them, from the API and from webhooks."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import Prefetch

from tagging.engine.answers import answer as in_shape
from tagging.models import Answer, Photo, Question, Tag
from tagging.models.answer import AnswerQuerySet

Payload = dict[str, Any]


def with_details(answers: AnswerQuerySet) -> AnswerQuerySet:
    """Loads what the payloads need, in a number of queries that does not grow with the answers."""
    questions = Prefetch("question", Question.objects.prefetch_related("tags"))
    return answers.prefetch_related(questions, "photo", "human_tag", "tag")


def photo_payloads(photos: Sequence[Photo]) -> list[Payload]:
    answers: dict[int, list[Answer]] = {photo.pk: [] for photo in photos}
    for answer in with_details(Answer.objects.filter(photo__in=answers).order_by("question_id")):
        answers[answer.photo_id].append(answer)
    return [_photo_payload(photo, answers[photo.pk]) for photo in photos]


def change_payload(answer: Answer) -> Payload:
    return {
        "photo": _identity(answer.photo),
        "question": answer.question.key,
        **tag_payload(answer),
        "answer": _suggestion(answer),
    }


def tag_payload(answer: Answer) -> Payload:
    return {
        "tag": answer.tag.key if answer.tag else None,
        "source": answer.source or None,
        "tagged_by": answer.human_tag.author_name if answer.human_tag else None,
        "tagged_at": answer.tagged_at,
        "awaiting_audit": answer.awaits_audit,
    }


def _identity(photo: Photo) -> Payload:
    return {"id": photo.pk, "name": photo.name, "reference": photo.reference, "sha256": photo.sha256}


def _photo_payload(photo: Photo, answers: Sequence[Answer]) -> Payload:
    return {
        **_identity(photo),
        "created_at": photo.created_at,
        "status": photo.status,
        "failure": photo.failure or None,
        "tags": {answer.question.key: tag_payload(answer) for answer in answers},
        "answers": {answer.question.key: shaped for answer in answers if (shaped := _suggestion(answer))},
    }


def _suggestion(answer: Answer) -> Payload | None:
    if answer.probabilities is None or answer.confidence is None:
        return None
    question = answer.question
    by_tag = _by_standing_tag(answer.probabilities, question.tags.all())
    calibrated = answer.calibrated and question.run_id is not None
    spec = question.spec(list(by_tag))
    return in_shape(spec, list(by_tag.values()), answer.confidence, answer.abstain, calibrated)


def _by_standing_tag(probabilities: dict[str, float], tags: Iterable[Tag]) -> dict[Tag, float]:
    """Tags may have been added, merged or retired since the suggestion was made."""
    by_id = {tag.pk: tag for tag in tags}
    totals = {tag: 0.0 for tag in by_id.values() if not tag.retired}
    for tag_id, probability in probabilities.items():
        standing = by_id[by_id[int(tag_id)].standing_id]
        totals[standing] = totals.get(standing, 0) + probability
    return totals
