"""The photos behind an accuracy or a cell of the confusion matrix."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from django.db.models import F, Q

from review.photos.gallery import COUNTED, Gallery
from review.report.days import Days
from review.report.evidence import audits, held_out_photos
from tagging.models import Question

Kind = Literal["held-out", "audits"]
# Where a tag's id is expected, this stands for a person's "none of these".
NONE_OF_THESE = 0


@dataclass(frozen=True)
class Selection:
    evidence: Kind
    days: Days
    tag_id: int | None = None
    suggestion_id: int | None = None
    automatic: bool = False
    wrong: bool = False


def suggestions_behind(question: Question, selection: Selection, before: int | None) -> dict[int, int]:
    """What was suggested for each photo, by photo id, newest first from the cursor."""
    find = _audited if selection.evidence == "audits" else _held_out
    return find(question, selection, before)


def with_mistakes_noted(gallery: Gallery, suggestions: dict[int, int], labels: dict[int, str]) -> Gallery:
    tiles = [
        tile
        if tile.tag and tile.tag.pk == suggestions[tile.photo.pk]
        else replace(tile, note=f"Suggested: {labels[suggestions[tile.photo.pk]]}")
        for tile in gallery.tiles
    ]
    return replace(gallery, tiles=tiles)


def _audited(question: Question, selection: Selection, before: int | None) -> dict[int, int]:
    answers = audits(question, selection.days)
    if selection.tag_id is not None:
        answers = answers.filter(tag=selection.tag_id or None)
    if selection.suggestion_id is not None:
        answers = answers.filter(suggestion=selection.suggestion_id)
    if selection.automatic:
        answers = answers.filter(automatic_at__isnull=False)
    if selection.wrong:
        answers = answers.filter(Q(tag=None) | ~Q(tag=F("suggestion")))
    # Sorted here: asked for this order, SQLite would walk every answer instead of the audits alone.
    rows = sorted(answers.values_list("photo", "suggestion"), reverse=True)
    return dict([row for row in rows if before is None or row[0] < before][: COUNTED + 1])


def _held_out(question: Question, selection: Selection, before: int | None) -> dict[int, int]:
    photos = held_out_photos(question)
    chosen = photos.photo_ids < (before or np.inf)
    if selection.tag_id is not None:
        chosen &= photos.tag_ids == selection.tag_id
    if selection.suggestion_id is not None:
        chosen &= photos.suggestion_ids == selection.suggestion_id
    if selection.automatic:
        chosen &= photos.automatic
    if selection.wrong:
        chosen &= photos.tag_ids != photos.suggestion_ids
    ids, suggestions = photos.photo_ids[chosen], photos.suggestion_ids[chosen]
    newest = np.argsort(-ids)[: COUNTED + 1]
    return dict(zip(ids[newest].tolist(), suggestions[newest].tolist(), strict=True))
