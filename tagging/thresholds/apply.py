"""Putting a plan in force. These touch open answers and automatic tags, never a human tag."""

import math

from django.contrib.auth.models import User
from django.db.models import Case, F, FloatField, When
from django.utils import timezone

from tagging.engine.errors import CertoError
from tagging.locking import changing
from tagging.models import Answer, Question, Source, Tag, TagPolicy, ThresholdChange
from tagging.models.answer import AnswerQuerySet
from tagging.tasks import wake
from tagging.thresholds.bar import Bar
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
        tag.answers.automatic().filter(Bar(0, plan.bar.own).missed()).reopen(version)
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
    return question.answers.automatic().filter(tightening(plan_in_force(question), plan).missed())


def tightening(before: Plan, after: Plan) -> Bar:
    """Going from one plan to the other takes back the automatic tags that are below this."""
    if after.threshold is None:
        return Bar(0 if before.threshold is None else math.inf)
    # With no threshold in force, the automatic tags that there are came from one that may have been lower.
    rises = before.threshold is None or after.threshold > before.threshold
    earlier = before.bar.own
    stricter = {tag_id: margin for tag_id, margin in after.bar.own.items() if margin > earlier.get(tag_id, 0)}
    return Bar(after.threshold if rises else 0, stricter)


def to_tag(question: Question, plan: Plan) -> AnswerQuerySet:
    """The open answers that clear this plan's threshold and the scope gate."""
    if plan.threshold is None:
        return Answer.objects.none()
    return taggable(question).filter(margin__gte=plan.threshold).exclude(plan.bar.missed())


def taggable(question: Question) -> AnswerQuerySet:
    """The open answers that some threshold would tag."""
    if question.paused or question.run_id is None:
        return Answer.objects.none()
    return question.answers.open().filter(run=question.run_id, abstain=False, calibrated=True)


def adopt(question: Question, plan: Plan) -> None:
    question.threshold, question.promised_accuracy = plan.threshold, plan.accuracy
    question.save(update_fields=["threshold", "promised_accuracy"])
    for tag in question.tags.live():
        planned = plan.held_back.get(tag.pk, ""), plan.raised.get(tag.pk)
        if (tag.held_back, tag.threshold) != planned:
            tag.held_back, tag.threshold = planned
            tag.save(update_fields=["held_back", "threshold"])


def plan_in_force(question: Question) -> Plan:
    tags = question.tags.values_list("pk", "held_back", "threshold")
    held_back = {pk: reason for pk, reason, _ in tags if reason}
    raised = {pk: margin for pk, _, margin in tags if margin}
    return Plan(question.threshold, question.promised_accuracy, held_back, raised=raised)


def tag_clear_cases(question: Question, answers: AnswerQuerySet, version: int) -> int:
    """The one place where automatic tags are given. The caller holds the project's lock."""
    plan = plan_in_force(question)
    own = (When(suggestion=tag_id, then=margin) for tag_id, margin in plan.raised.items())
    return (to_tag(question, plan) & answers).update(
        source=Source.AUTO,
        tag=F("suggestion"),
        threshold=Case(*own, default=plan.threshold, output_field=FloatField()),
        automatic_at=timezone.now(),
        tagged_on=timezone.localdate(),
        version=version,
    )
