"""The one way in for photos: `receive` each file, then `register` them, a batch at a time."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import BinaryIO

from django.utils import timezone

from tagging import files
from tagging.engine.decoding import inspect
from tagging.engine.errors import CertoError
from tagging.human_tags import give_tags
from tagging.locking import changing
from tagging.models import Answer, HumanTag, Photo, Question, Upload
from tagging.tasks import wake

# How long after the last tagged photo of an unfinished upload a first fit still waits for more.
HISTORY_PAUSE = timedelta(seconds=20)
MAX_NAME = 1000
MAX_REFERENCE = 200

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def receive(upload: Upload, name: str, file: BinaryIO, reference: str = "", location: str = "") -> Photo:
    """Check a file and store its bytes, unless it stays in place at `location`. Touches no table.

    Raises CertoError if it is not a photo that Certo can take.
    """
    photo = describe(upload, name, file, reference, location)
    if not location:
        files.save_original(photo, file)
    return photo


def describe(upload: Upload, name: str, file: BinaryIO, reference: str = "", location: str = "") -> Photo:
    """What `receive` returns, with nothing stored."""
    info = inspect(file)
    if _UNPRINTABLE.search(location):
        raise CertoError("Its path has bytes that are not text, so it cannot stay in place.")
    return Photo(
        project_id=upload.project_id,
        upload=upload,
        sha256=files.sha256_of(file),
        size=file.seek(0, 2),
        name=_limited(name, "name", MAX_NAME),
        reference=_limited(reference, "reference", MAX_REFERENCE),
        location=location,
        media_type=info.media_type,
        width=info.width,
        height=info.height,
        priority=upload.priority,
    )


def register(upload: Upload, photos: Sequence[Photo], tags: Sequence[HumanTag] = ()) -> list[Photo]:
    """Record received photos with the human tags that came with them, all or nothing.

    Returns the photo that stands for each: the same object if its bytes are new, or else the earlier one.
    Each of `tags` names one of `photos`; those that a human tag already stood in the way of stay unsaved.
    """
    with changing(upload.project_id) as version:
        earlier = Photo.objects.filter(project=upload.project_id, sha256__in=[p.sha256 for p in photos])
        standing = {photo.sha256: photo for photo in earlier}
        for photo in photos:
            standing.setdefault(photo.sha256, photo)
        new = Photo.objects.bulk_create(photo for photo in standing.values() if photo.pk is None)
        open_answers(new, Question.objects.filter(project=upload.project_id), version)
        if tags:
            for tag in tags:
                tag.photo = standing[tag.photo.sha256]
            give_tags(upload.project_id, tags)
            Upload.objects.filter(pk=upload.pk).update(history_until=timezone.now() + HISTORY_PAUSE)
        wake()
    return [standing[photo.sha256] for photo in photos]


def finish(upload: Upload) -> None:
    """Say that no more photos are coming, so that a first fit need not wait for them."""
    Upload.objects.filter(pk=upload.pk).update(history_until=None)
    wake()


def open_answers(photos: Iterable[Photo], questions: Iterable[Question], version: int) -> None:
    Answer.objects.bulk_create(
        Answer(
            project_id=question.project_id,
            photo_id=photo.pk,
            question_id=question.pk,
            arrived_on=timezone.localdate(photo.created_at),
            version=version,
        )
        for photo in photos
        for question in questions
    )


def printable(text: str) -> str:
    """Composed, and without the control characters and stray bytes that databases and headers refuse."""
    return _UNPRINTABLE.sub("\ufffd", unicodedata.normalize("NFC", text))


def _limited(text: str, what: str, limit: int) -> str:
    if len(text) > limit:
        raise CertoError(f"Its {what} is longer than {limit} characters.")
    return printable(text)
