"""Sheets of photos to confirm at once, all under one tag."""

import uuid
from dataclasses import dataclass, field

import numpy as np
from django.db.models import BinaryField, Count, Q
from django.db.models.functions import Substr

from review.queue.claims import Reviewer
from review.queue.dealing import Wanted, claim_with_held
from review.queue.waiting import Queue
from tagging.models import Embedding, Photo, SentenceEmbedding, Tag
from tagging.models.answer import AnswerQuerySet

SHEET = 24
# With fewer human tags than this, a tag's photos are often suggested as something else.
FEW_HUMAN_TAGS = 20
# So many open photos are compared with a sentence: those least like the labelled ones, as a new tag's are.
MOST_COMPARED = 3000


@dataclass(frozen=True)
class Sheet:
    tag: Tag
    suggested: list[Photo]
    abstained: list[Photo]
    """Suggested as the tag, but too unlike the labelled photos to be ticked for the reviewer."""
    closest: list[Photo]
    """Near the tag's sentence, though suggested as something else."""
    request_key: uuid.UUID = field(default_factory=uuid.uuid4)


def groups(queue: Queue) -> list[tuple[Tag, int]]:
    """Every tag in use, with how many waiting photos are suggested as it; the most first."""
    counts: dict[int, int] = {}
    for question in queue.questions:
        counts.update(queue.queued(question).values_list("suggestion").annotate(Count("photo")))
    tags = Tag.objects.live().filter(question__in=queue.questions).select_related("question")
    return sorted(((tag, counts.get(tag.pk, 0)) for tag in tags), key=lambda group: -group[1])


def deal_sheet(reviewer: Reviewer, queue: Queue, tag: Tag, wanted: Wanted) -> tuple[Sheet | None, list[int]]:
    """Claim the clearest photos suggested as the tag and, if there is room, the closest to its sentence.

    Also returns the held photos that the reviewer has lost.
    """
    free = reviewer.may_have() & ~Q(photo__in=wanted.held)
    waiting = queue.queued(tag.question).filter(free)
    room = SHEET if wanted.count else 0
    clearest = waiting.filter(suggestion=tag).order_by("-margin")[:room]
    suggested = dict(clearest.values_list("photo", "abstain"))
    spare = room - len(suggested)
    closest = (
        [pk for pk in _closest(tag, waiting.exclude(suggestion=tag)) if pk not in suggested] if spare else []
    )
    deal = claim_with_held(reviewer, [*suggested, *closest[:spare]], wanted)
    found = Photo.objects.in_bulk(deal.photo_ids)
    photos = [found[pk] for pk in deal.photo_ids if pk in found]
    sheet = Sheet(
        tag,
        suggested=[photo for photo in photos if suggested.get(photo.pk) is False],
        abstained=[photo for photo in photos if suggested.get(photo.pk)],
        closest=[photo for photo in photos if photo.pk not in suggested],
    )
    if deal.photo_ids or not (suggested or closest):
        return sheet if photos else None, deal.lost
    # Another reviewer took them all in the same moment.
    return deal_sheet(reviewer, queue, tag, wanted)


def _closest(tag: Tag, answers: AnswerQuerySet) -> list[int]:
    """The ids of these answers' photos, closest to the sentence first. None for a well-known tag."""
    sentence = SentenceEmbedding.objects.filter(tag=tag).first()
    if sentence is None or tag.answers.human()[:FEW_HUMAN_TAGS].count() == FEW_HUMAN_TAGS:
        return []
    embeddings = Embedding.objects.filter(
        photo__in=answers.order_by("confidence").values("photo")[:MOST_COMPARED],
        framing=tag.question.framing.key,
        encoder=sentence.encoder,
    )
    first_block = Substr("vector", 1, len(sentence.vector), output_field=BinaryField())
    pooled = dict(embeddings.values_list("photo", first_block))
    direction = np.frombuffer(sentence.vector, "<f2").astype(np.float32)
    similarity = np.frombuffer(b"".join(pooled.values()), "<f2").reshape(-1, len(direction)) @ direction
    return np.array(list(pooled), dtype=np.int64)[np.argsort(-similarity)].tolist()
