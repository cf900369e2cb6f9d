"""One page of thumbnails. Pages follow a cursor, so the last costs no more than the first."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from review.access import ProjectRequest
from review.photos.blind import is_hidden
from tagging.models import Answer, Photo, Question, Tag

PAGE = 60
# Counting further would mean reading every match.
COUNTED = 1000


@dataclass(frozen=True)
class Tile:
    photo: Photo
    source: str = ""
    awaits_audit: bool = False
    tag: Tag | None = None
    note: str = ""


@dataclass(frozen=True)
class Gallery:
    tiles: list[Tile]
    count: int
    """The matches from this page on."""
    count_is_capped: bool
    next_cursor: int | None


def cursor_of(request: ProjectRequest) -> int | None:
    before = request.GET.get("before", "")
    return int(before) if before.isdecimal() and len(before) < 19 else None


def gallery_of(
    request: ProjectRequest, question: Question | None, photo_ids: Sequence[int] | QuerySet[Any, int]
) -> Gallery:
    """`photo_ids` run from the cursor on, newest first."""
    counted = list(photo_ids[: COUNTED + 1])
    ids = counted[:PAGE]
    photos = Photo.objects.in_bulk(ids)
    rows = Answer.objects.filter(question=question, photo__in=ids).select_related("tag__question")
    answers = {answer.photo_id: answer for answer in rows}
    return Gallery(
        tiles=[_tile(photos[pk], answers.get(pk), request) for pk in ids if pk in photos],
        count=min(len(counted), COUNTED),
        count_is_capped=len(counted) > COUNTED,
        next_cursor=ids[-1] if len(counted) > PAGE else None,
    )


def _tile(photo: Photo, answer: Answer | None, request: ProjectRequest) -> Tile:
    if answer is None:
        return Tile(photo)
    if is_hidden(answer, request.role):
        return Tile(photo, awaits_audit=True)
    return Tile(photo, answer.source, answer.awaits_audit, answer.tag)
