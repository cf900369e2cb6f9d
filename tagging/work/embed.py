"""From a pending photo to its embeddings, preview and thumbnail."""

import logging
from functools import partial

from django.db.models import F

from tagging import files
from tagging.deletion import discard_files_of_deleted
from tagging.engine.encoder import Encoder
from tagging.engine.errors import CertoError
from tagging.engine.pipeline import Embedded, Job, embed_photos
from tagging.locking import changing
from tagging.models import Answer, Embedding, Photo, Priority, Project, Question, Status
from tagging.outages import OUTAGES
from tagging.questions import uncalibrate
from tagging.work.claims import claim_photos, put_back, still_claimed

logger = logging.getLogger(__name__)


def embed_pending(encoder: Encoder) -> int:
    photos = claim_photos(encoder.id)
    if not photos:
        return 0
    framings = list({question.framing for question in Question.objects.filter(project=photos[0].project_id)})
    jobs = [
        Job(partial(files.open_original, photo), framings, photo.turns, photo.preview_turns != photo.turns)
        for photo in photos
    ]
    embedded: dict[Photo, Embedded] = {}
    failures: dict[Photo, str] = {}
    unreached: dict[Photo, OSError] = {}
    try:
        for photo, result in zip(photos, embed_photos(encoder, jobs), strict=True):
            if isinstance(result, Embedded):
                _save_renditions(photo, result)
                embedded[photo] = result
            elif isinstance(result, CertoError):
                failures[photo] = str(result)
            elif isinstance(result, files.MISSING):
                failures[photo] = "Its file is missing, or Certo may not read it."
            else:
                unreached[photo] = result
        # The others are recorded first, or one file on a bad sector would hold its whole batch up for good.
        if reached := [photo for photo in photos if photo not in unreached]:
            _record(reached, embedded, failures, encoder.id)
        for error in unreached.values():
            raise error
    except (*OUTAGES, KeyboardInterrupt):
        put_back(photos)
        raise
    finally:
        discard_files_of_deleted(photos)
    return len(photos)


def adopt_encoder(encoder: Encoder) -> None:
    """Have each project that was embedded with another encoder embedded again, behind all other work."""
    for project in Project.objects.exclude(encoder__in=["", encoder.id]):
        with changing(project.pk):
            if not Project.objects.filter(pk=project.pk, encoder=project.encoder).update(encoder=encoder.id):
                continue
            logger.warning("The encoder has changed, so “%s” will be embedded again.", project.slug)
            project.photos.pending().ask_for_embedding(Priority.BULK)
            project.photos.filter(status=Status.READY).ask_for_embedding(Priority.AGAIN)
            project.answers.update(scored_revision=None)
            for question in project.questions.all():
                uncalibrate(question)


def _save_renditions(photo: Photo, result: Embedded) -> None:
    if result.preview and result.thumbnail:
        files.save_stored(files.rendition_name(photo, "preview", photo.turns), result.preview)
        files.save_stored(files.rendition_name(photo, "thumbnail", photo.turns), result.thumbnail)


def _record(
    photos: list[Photo], embedded: dict[Photo, Embedded], failures: dict[Photo, str], encoder: str
) -> None:
    project_id = photos[0].project_id
    with changing(project_id):
        if not Project.objects.filter(pk=project_id, encoder__in=["", encoder]).update(encoder=encoder):
            put_back(photos)
            return
        ours = still_claimed(photos)
        for photo, reason in failures.items():
            ours.filter(pk=photo.pk).update(status=Status.FAILED, failure=reason, claim=None)

        done = list(ours.values_list("pk", flat=True))
        Embedding.objects.filter(photo__in=done).delete()
        Embedding.objects.bulk_create(
            Embedding.of(photo, framing.key, encoder, array)
            for photo, result in embedded.items()
            if photo.pk in done
            for framing, array in result.embeddings.items()
        )
        ours.update(status=Status.READY, preview_turns=F("turns"), claim=None, claimed_until=None, attempts=0)

        answers = Answer.objects.filter(photo__in=done)
        answers.update(scored_revision=0)
        Question.objects.filter(pk__in=answers.human().values("question")).ask_for_refit()
