"""What the threshold page says of the photos themselves: how many arrive, and which lie by the line."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np
from django.utils import timezone

from tagging.models import CalibrationRun, Origin, Photo, Question, Tag
from tagging.runs import held_out_of, photo_ids_of

RECENT_DAYS = 14
EACH_SIDE = 4


@dataclass(frozen=True)
class Example:
    photo: Photo
    margin: float
    suggestion: Tag
    human_tag: Tag


def photos_a_day(question: Question) -> int:
    """Lately, and leaving out imported history, which nobody has to review. 0 if none arrived."""
    now = timezone.now()
    since = now - timedelta(days=RECENT_DAYS)
    arrived = question.project.photos.filter(created_at__gte=since).count()
    imported = question.human_tags.filter(origin=Origin.IMPORT, created_at__gte=since).count()
    days = min((now - question.project.created_at).days + 1, RECENT_DAYS)
    return round(max(arrived - imported, 0) / days)


def either_side(run: CalibrationRun, threshold: float) -> dict[str, list[Example]]:
    """The held-out photos whose margins are nearest the threshold, in rising order."""
    held_out, photo_ids = held_out_of(run), photo_ids_of(run)
    rows = np.flatnonzero(held_out.measures & ~held_out.abstain)
    rows = rows[np.argsort(held_out.margin[rows])]
    line = np.searchsorted(held_out.margin[rows], threshold)
    sides = {"below": rows[:line][-EACH_SIDE:], "above": rows[line:][:EACH_SIDE]}

    # One whose human tag was withdrawn since the run may be awaiting a blind audit again.
    near = photo_ids[np.concatenate([*sides.values()])].tolist()
    tagged = run.question.answers.filter(photo__in=near).exclude(human_tag=None).select_related("photo")
    photos = {answer.photo_id: answer.photo for answer in tagged}
    by_id = run.question.tags.in_bulk()
    tags = [by_id[tag_id] for tag_id in run.tag_ids]
    return {
        side: [
            Example(
                photos[photo_ids[row]],
                held_out.margin[row],
                tags[held_out.best[row]],
                tags[held_out.labels[row]],
            )
            for row in chosen
            if photo_ids[row] in photos
        ]
        for side, chosen in sides.items()
    }
