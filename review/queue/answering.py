"""Recording what a reviewer answered, and taking it back. Either is safe to send twice."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace

from review.queue.claims import Reviewer
from tagging.engine.errors import CertoError
from tagging.human_tags import give_tags, withdraw_tag
from tagging.locking import changing
from tagging.models import Answer, HumanTag, Origin, Question, Tag

# Any longer, and the reviewer was doing something else.
MOST_SECONDS = 300


@dataclass(frozen=True)
class Given:
    """One tap or key: a tag, or "none of these", for one photo or for the ticked photos of a sheet."""

    request_key: uuid.UUID
    question: Question
    tag: Tag | None
    photo_ids: Sequence[int]
    seconds: float | None
    unticked: Sequence[int] = ()


def record(reviewer: Reviewer, given: Given) -> list[HumanTag]:
    """Save the answer for each photo, and return the human tags of those who were first."""
    with changing(reviewer.project.pk):
        if HumanTag.objects.filter(photo__in=given.photo_ids, request_key=given.request_key).exists():
            return []
        if given.tag and given.tag.retired and not given.tag.merged_into_id:
            raise CertoError(f"The tag “{given.tag}” has been retired, so it was not given.")
        answers = Answer.objects.filter(question=given.question, photo__in=given.photo_ids)
        mine = [_human_tag(reviewer, given, answer) for answer in answers.select_related("photo")]
        if given.photo_ids and not mine:
            raise CertoError("That photo has been deleted.")
        return [tag for tag in give_tags(reviewer.project.pk, mine) if tag.request_key != given.request_key]


def confirm_sheet(reviewer: Reviewer, given: Given) -> list[HumanTag]:
    """As `record`. The unticked photos leave this tag's grid, and stay in the queue."""
    with changing(reviewer.project.pk):
        replace(reviewer, tag=given.tag).skip(given.unticked)
        reviewer.release(given.photo_ids)
        return record(reviewer, given)


def undo(reviewer: Reviewer, request_key: uuid.UUID, photo_ids: Sequence[int]) -> None:
    """Take back the answer or the skip that was sent with this key."""
    with changing(reviewer.project.pk):
        tags = HumanTag.objects.current().filter(
            photo__in=reviewer.photos(photo_ids), request_key=request_key
        )
        for tag in tags.select_related("question__project"):
            withdraw_tag(tag, reviewer.user)
        reviewer.take_back(photo_ids)


def _human_tag(reviewer: Reviewer, given: Given, answer: Answer) -> HumanTag:
    measured = given.seconds if given.seconds is not None and given.seconds <= MOST_SECONDS else None
    return HumanTag(
        photo=answer.photo,
        question=given.question,
        tag=given.tag,
        origin=Origin.AUDIT if answer.audit else Origin.REVIEW,
        author=reviewer.user,
        seconds=measured and measured / len(given.photo_ids),
        request_key=given.request_key,
    )
