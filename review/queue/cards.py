"""What a reviewer is shown of a photo. A blind card is never given a suggestion, so it cannot leak one."""

import uuid
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from review.queue.waiting import Queue, Reason, reason, waiting_on
from tagging.models import Answer, Photo, Question, Source, Tag

LIKELIEST = 4
# A choice with no more tags than this shows them all as large buttons.
SHORT_LIST = 6


@dataclass(frozen=True)
class Option:
    tag: Tag
    probability: float | None = None
    suggested: bool = False


@dataclass(frozen=True)
class Step:
    """One question about one photo."""

    question: Question
    reason: Reason
    options: list[Option]
    """The large buttons."""
    all_tags: list[Tag]
    """To search through, in their fixed order. Empty if `options` holds them all."""
    neighbours: list[tuple[Photo, Tag]] = field(default_factory=list)
    request_key: uuid.UUID = field(default_factory=uuid.uuid4)


@dataclass(frozen=True)
class Card:
    photo: Photo
    steps: list[Step]


def cards_for(queue: Queue, photo_ids: Sequence[int]) -> list[Card]:
    if not photo_ids:
        return []
    waiting = waiting_on(queue.project, photo_ids).select_related("photo").annotate(reason=reason())
    by_photo = defaultdict(list)
    for answer in sorted(waiting, key=lambda answer: answer.question_id):
        by_photo[answer.photo_id].append(answer)
    tags = {tag.pk: tag for question in queue.questions for tag in question.tags.all()}
    labelled = _labelled([answer for answers in by_photo.values() for answer in answers if not answer.audit])

    def card(answers: list) -> Card:
        # The suggestion for one question often hints at another's, so one audit makes the whole card blind.
        blind = any(answer.audit for answer in answers)
        steps = [
            _blind_step(answer, tags) if blind else _step(answer, Reason(answer.reason), tags, labelled)
            for answer in answers
        ]
        return Card(answers[0].photo, steps)

    return [card(by_photo[pk]) for pk in photo_ids if pk in by_photo]


def _blind_step(answer: Answer, tags: dict[int, Tag]) -> Step:
    live = _live(answer, tags)
    if _is_long(live):
        return Step(live[0].question, Reason.AUDIT, [], live)
    return Step(live[0].question, Reason.AUDIT, [Option(tag) for tag in live], [])


def _step(answer: Answer, why: Reason, tags: dict[int, Tag], labelled: dict[tuple[int, int], Answer]) -> Step:
    live = _live(answer, tags)
    question = live[0].question
    probabilities: dict[int, float] = defaultdict(float)
    for tag_id, probability in (answer.probabilities or {}).items():
        probabilities[tags[int(tag_id)].standing_id] += probability
    ranked = sorted(live, key=lambda tag: -probabilities[tag.pk])
    # Yes, no and the levels of a score keep their places, so that a key always means the same.
    shown = live if question.kind.fixed_tags else ranked[:LIKELIEST] if _is_long(live) else ranked
    options = [Option(tag, probabilities[tag.pk], tag == ranked[0]) for tag in shown]
    near = (labelled.get((pk, question.pk)) for pk in answer.neighbours or [])
    neighbours = [(other.photo, tags[other.tag_id]) for other in near if other and other.tag_id]
    return Step(question, why, options, live if _is_long(live) else [], neighbours)


def _live(answer: Answer, tags: dict[int, Tag]) -> list[Tag]:
    return [tag for tag in tags.values() if tag.question_id == answer.question_id and not tag.retired]


def _is_long(tags: list[Tag]) -> bool:
    return len(tags) > SHORT_LIST and not tags[0].question.kind.fixed_tags


def _labelled(answers: Sequence[Answer]) -> dict[tuple[int, int], Answer]:
    """By photo and question, the answers of their neighbours that still have a human tag."""
    near = Answer.objects.filter(photo__in={pk for answer in answers for pk in answer.neighbours or []})
    near = near.select_related("photo").only("question", "source", "tag", "photo__preview_turns")
    return {(other.photo_id, other.question_id): other for other in near if other.source == Source.HUMAN}
