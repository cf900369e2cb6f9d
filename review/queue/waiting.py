"""Which answers wait for a person, and why."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from django.db import models
from django.db.models import Case, Exists, OuterRef, Q, Value, When

from tagging.models import Answer, Project, Question, Tag, Upload
from tagging.models.answer import WAITING, AnswerQuerySet

# Counting stops here, so that it takes as long with any backlog.
MOST_COUNTED = 1000


class Reason(models.TextChoices):
    CLOSE = "close", "Close call"
    ABSTAINED = "abstained", "Unlike the labelled photos"
    HELD_BACK = "held-back", "This tag goes to a person"
    NO_THRESHOLD = "no-threshold", "Automatic tagging is off"
    AUDIT = "audit", "Audit"


def reason() -> Case:
    """An answer's Reason. It is SQL so that a card and the filter cannot disagree."""
    not_automatic = Question.objects.filter(Q(threshold=None) | ~Q(paused=""))
    return Case(
        When(audit=True, then=Value(Reason.AUDIT)),
        When(abstain=True, then=Value(Reason.ABSTAINED)),
        When(question__in=not_automatic, then=Value(Reason.NO_THRESHOLD)),
        When(suggestion__in=Tag.objects.exclude(held_back=""), then=Value(Reason.HELD_BACK)),
        default=Value(Reason.CLOSE),
    )


def waiting_on(project: Project, photo_ids: Sequence[int]) -> AnswerQuerySet:
    """Everything that a person is asked about these photos."""
    return Answer.objects.filter(WAITING, photo__project=project, photo__in=photo_ids)


@dataclass(frozen=True)
class Queue:
    """A project's waiting answers, narrowed by a reviewer's filters.

    A photo is either in `audits` or in `queued`. Were it in both, one question's margin or suggestion could
    decide whether another question is audited.
    """

    project: Project
    reason: str = ""
    tag: Tag | None = None
    upload: Upload | None = None

    @cached_property
    def questions(self) -> list[Question]:
        return list(self.project.questions.all())

    def queued(self, question: Question) -> AnswerQuerySet:
        if self.reason == Reason.AUDIT or (self.tag and self.tag.question_id != question.pk):
            return Answer.objects.none()
        answers = self._of_upload().filter(question=question).queued()
        if self.tag:
            answers = answers.filter(suggestion=self.tag)
        if self.reason:
            answers = answers.alias(reason=reason()).filter(reason=self.reason)
        if len(self.questions) > 1:
            audits = Answer.objects.awaiting_audit().filter(photo=OuterRef("photo"))
            answers = answers.exclude(Exists(audits))
        return answers

    def audits(self) -> AnswerQuerySet:
        # To appear under a tag, or under any other reason, would give the suggestion away.
        if self.tag or self.reason not in ("", Reason.AUDIT):
            return Answer.objects.none()
        return self._of_upload().filter(question__in=self.questions).awaiting_audit()

    def count(self, *conditions: Q) -> int:
        """How many photos wait, or MOST_COUNTED if there are more."""
        photos: set[int] = set()
        for answers in [*map(self.queued, self.questions), self.audits()]:
            if len(photos) < MOST_COUNTED:
                photos.update(answers.filter(*conditions).values_list("photo", flat=True)[:MOST_COUNTED])
        return min(len(photos), MOST_COUNTED)

    def _of_upload(self) -> AnswerQuerySet:
        return Answer.objects.filter(photo__upload=self.upload) if self.upload else Answer.objects.all()
