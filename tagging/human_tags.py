"""Everything that writes a human tag. Nothing else does."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db.models import OuterRef, Subquery, Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from tagging.engine.errors import CertoError
from tagging.locking import changing
from tagging.models import Answer, HumanTag, Question, Role, Source, Tag
from tagging.tasks import wake


class AlreadyTagged(CertoError):
    def __init__(self, standing: HumanTag) -> None:
        super().__init__(f"{standing.author_name or 'Someone'} already tagged this photo “{standing}”.")
        self.standing = standing


class NotYours(CertoError):
    """Only its author or an admin may change a human tag."""


def give_tags(project_id: int, tags: Sequence[HumanTag]) -> list[HumanTag]:
    """Save those of these unsaved human tags that no other stands in the way of: the first person wins.

    Returns the human tag that stands for each, which is the same object if it was saved.
    """
    with changing(project_id) as version:
        _check_and_complete(project_id, tags)
        earlier = HumanTag.objects.current().filter(photo__in={tag.photo.pk for tag in tags})
        standing = {(tag.photo_id, tag.question_id): tag for tag in earlier.select_related("tag__question")}
        winners = [standing.setdefault((tag.photo.pk, tag.question_id), tag) for tag in tags]
        if new := HumanTag.objects.bulk_create(tag for tag in standing.values() if tag.pk is None):
            _take_the_answers(new, version)
            Question.objects.filter(pk__in={tag.question_id for tag in new}).ask_for_refit()
            wake()
    return winners


def give_tag(tag: HumanTag) -> HumanTag:
    """Save one human tag, or raise AlreadyTagged. Sending the same request again records nothing more."""
    with changing(tag.question.project_id):
        if tag.request_key:
            repeats = tag.photo.human_tags.filter(question=tag.question, request_key=tag.request_key)
            if first := repeats.first():
                return first
        [standing] = give_tags(tag.question.project_id, [tag])
    if standing is not tag:
        raise AlreadyTagged(standing)
    return tag


def withdraw_tag(human_tag: HumanTag, user: User) -> None:
    """End a human tag, which stays in the history, and open its photo again."""
    question = human_tag.question
    if human_tag.author_id != user.pk and question.project.role_of(user) != Role.ADMIN:
        raise NotYours("Only the person who gave this tag, or an admin, can change it.")
    with changing(question.project_id) as version:
        current = HumanTag.objects.current().filter(pk=human_tag.pk)
        if not current.update(ended_at=timezone.now(), ended_by=user.get_username()):
            raise CertoError("This tag has already been changed.")
        question.refresh_from_db(fields=["revision"])
        answer = Answer.objects.filter(human_tag=human_tag)
        # Runs up to this revision learned from the withdrawn tag, and would only hand it back.
        answer.exclude(scored_revision=None).update(scored_revision=question.revision)
        answer.reopen(version)
        Question.objects.filter(pk=question.pk).ask_for_refit()
        wake()


def change_tag(human_tag: HumanTag, tag: Tag | None, user: User) -> HumanTag:
    """Put another tag in the place of a human tag. The photo measures accuracy if it did before."""
    with changing(human_tag.question.project_id):
        answer = Answer.objects.filter(photo=human_tag.photo_id, question=human_tag.question_id)
        kept = answer.values("threshold", "automatic_at", "tagged_on").get()
        withdraw_tag(human_tag, user)
        answer.update(**kept)
        photo, question, origin = human_tag.photo, human_tag.question, human_tag.origin
        return give_tag(HumanTag(photo=photo, question=question, tag=tag, origin=origin, author=user))


def _check_and_complete(project_id: int, human_tags: Sequence[HumanTag]) -> None:
    # Read under the lock, since a tag may have been merged while a page that offers it was open.
    tags = Tag.objects.filter(pk__in={given.tag_id for given in human_tags if given.tag_id}).in_bulk()
    for given in human_tags:
        if given.photo.project_id != project_id or given.question.project_id != project_id:
            raise CertoError("The photo and the question belong to different projects.")
        if given.tag_id is not None:
            if tags[given.tag_id].question_id != given.question_id:
                raise CertoError(f"“{given.tag}” is not a tag of this question.")
            given.tag_id = tags[given.tag_id].standing_id
        if given.author and not given.author_name:
            given.author_name = given.author.get_username()


def _take_the_answers(new: Sequence[HumanTag], version: int) -> None:
    for question_id in {tag.question_id for tag in new}:
        photos = [tag.photo_id for tag in new if tag.question_id == question_id]
        current = HumanTag.objects.current().filter(photo=OuterRef("photo"), question=OuterRef("question"))
        Answer.objects.filter(question=question_id, photo__in=photos).update(
            source=Source.HUMAN,
            human_tag=Subquery(current.values("pk")),
            tag=Subquery(current.values("tag")),
            tagged_on=Coalesce("tagged_on", Value(timezone.localdate())),
            version=version,
        )
