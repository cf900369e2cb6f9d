"""Putting a plan in force. These touch open answers and automatic tags, never a human tag."""

import math

from django.contrib.auth.models import User
from django.db.models import F, Q
from django.utils import timezone

from tagging.engine.errors import CertoError
from tagging.locking import changing
from tagging.models import Answer, Question, Source, Tag, TagPolicy, ThresholdChange
from tagging.models.answer import AnswerQuerySet
from tagging.tasks import wake
from tagging.thresholds.plan import Plan, Setting, plan_for


class RunChanged(CertoError):
    """The figures that an admin saw came from a run that is no longer the question's."""


def set_threshold(
    question: Question, setting: Setting, author: User | None = None, seen_run: int | None = None
) -> ThresholdChange:
    with changing(question.project_id) as version:
        question.refresh_from_db()
        if seen_run not in (None, question.run_id):
            raise RunChanged("The question was calibrated again while you looked, so nothing was applied.")
        previous, previous_threshold = Setting.of(question), question.threshold
        plan = plan_for(question, setting)
        reopened = to_reopen(question, plan).reopen(version)
        question.target_accuracy, question.fixed_margin = setting.accuracy, setting.margin
        question.save(update_fields=["target_accuracy", "fixed_margin"])
        adopt(question, plan)
        wake()
        return question.threshold_changes.create(
            author=author,
            target_accuracy=setting.accuracy,
            fixed_margin=setting.margin,
            threshold=plan.threshold,
            previous_accuracy=previous.accuracy,
            previous_margin=previous.margin,
            previous_threshold=previous_threshold,
            tagged=tag_clear_cases(question, question.answers.all(), version),
            reopened=reopened,
        )


def revert(change: ThresholdChange, author: User) -> ThresholdChange:
    return set_threshold(change.question, Setting(change.previous_accuracy, change.previous_margin), author)


def set_policy(tag: Tag, policy: TagPolicy) -> None:
    with changing(tag.question.project_id) as version:
        Tag.objects.filter(pk=tag.pk).update(policy=policy)
        question = Question.objects.get(pk=tag.question_id)
        plan = plan_for(question, Setting.of(question))
        if tag.pk in plan.held_back:
            tag.answers.automatic().reopen(version)
        adopt(question, plan)
        tag_clear_cases(question, question.answers.all(), version)
        wake()


def resume(question: Question) -> None:
    """Lift a pause. The audits that caused it no longer count toward another."""
    with changing(question.project_id) as version:
        Question.objects.filter(pk=question.pk).update(paused="", audits_since=timezone.now())
        question.refresh_from_db()
        tag_clear_cases(question, question.answers.all(), version)
        wake()


def to_reopen(question: Question, plan: Plan) -> AnswerQuerySet:
    """The automatic tags that applying this plan sends back to people: none unless it is stricter."""
    below, tag_ids = tightening(plan_in_force(question), plan)
    automatic = question.answers.automatic()
    return automatic if below == math.inf else automatic.filter(Q(margin__lt=below) | Q(tag__in=tag_ids))


def tightening(before: Plan, after: Plan) -> tuple[float, set[int]]:
    """Going from one plan to the other takes back the automatic tags below this margin, and of these tags."""
    if after.threshold is None:
        return 0 if before.threshold is None else math.inf, set()
    # With no threshold in force, the automatic tags that there are came from one that may have been lower.
    raised = before.threshold is None or after.threshold > before.threshold
    return after.threshold if raised else 0, after.held_back.keys() - before.held_back.keys()


def to_tag(question: Question, plan: Plan) -> AnswerQuerySet:
    """The open answers that clear this plan's threshold and the scope gate."""
    if plan.threshold is None:
        return Answer.objects.none()
    return taggable(question).filter(margin__gte=plan.threshold).exclude(suggestion__in=plan.held_back)


def taggable(question: Question) -> AnswerQuerySet:
    """The open answers that some threshold would tag."""
    if question.paused or question.run_id is None:
        return Answer.objects.none()
    return question.answers.open().filter(run=question.run_id, abstain=False, calibrated=True)


def adopt(question: Question, plan: Plan) -> None:
    question.threshold, question.promised_accuracy = plan.threshold, plan.accuracy
    question.save(update_fields=["threshold", "promised_accuracy"])
    for tag in question.tags.live():
        if tag.held_back != (reason := plan.held_back.get(tag.pk, "")):
            tag.held_back = reason
            tag.save(update_fields=["held_back"])


def plan_in_force(question: Question) -> Plan:
    held_back = question.tags.exclude(held_back="").values_list("pk", "held_back")
    return Plan(question.threshold, question.promised_accuracy, dict(held_back))


def tag_clear_cases(question: Question, answers: AnswerQuerySet, version: int) -> int:
    """The one place where automatic tags are given. The caller holds the project's lock."""
    return (to_tag(question, plan_in_force(question)) & answers).update(
        source=Source.AUTO,
        tag=F("suggestion"),
        threshold=question.threshold,
        automatic_at=timezone.now(),
        tagged_on=timezone.localdate(),
        version=version,
    )
