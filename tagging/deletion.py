"""Deleting a photo or a project: its rows at once, and its files as soon as storage allows.

An original that was imported in place is not Certo's, and stays where it is.
"""

import logging
from typing import Any, get_args

from django.core.files.storage import default_storage
from django.db import models

from tagging import files
from tagging.locking import changing
from tagging.models import ImportedFile, Leftover, Photo, Project, Question, Upload
from tagging.tasks import wake

logger = logging.getLogger(__name__)

FILES_AT_ONCE = 1000
LEFTOVERS_AT_ONCE = 20


def delete_photo(photo: Photo) -> None:
    """The questions that learned from it are refitted without it."""
    with changing(photo.project_id):
        Question.objects.filter(pk__in=photo.answers.human().values("question")).ask_for_refit()
        _delete_rows(Photo.objects.filter(pk=photo.pk))
        leftover = Leftover.objects.create(project_id=photo.project_id, sha256=photo.sha256)
        wake()
    _try_to_remove(leftover)


def delete_project(project: Project) -> None:
    """Workers finish removing the files of a large one."""
    with changing(project.pk):
        _delete_rows(Project.objects.filter(pk=project.pk))
        leftover = Leftover.objects.create(project_id=project.pk)
        wake()
    _try_to_remove(leftover)


def discard_files_of_deleted(photos: list[Photo]) -> None:
    """For a worker, which may have written the previews of photos that were deleted meanwhile."""
    kept = set(Photo.objects.filter(pk__in=[photo.pk for photo in photos]).values_list("pk", flat=True))
    gone = [photo for photo in photos if photo.pk not in kept]
    Leftover.objects.bulk_create(Leftover(project_id=photo.project_id, sha256=photo.sha256) for photo in gone)


def discard_waiting_files(upload: Upload, waiting: models.QuerySet[ImportedFile]) -> None:
    """For files of an upload that will never be photos. Workers remove their bytes."""
    while batch := dict(waiting.values_list("pk", "sha256")[:FILES_AT_ONCE]):
        with changing(upload.project_id):
            ImportedFile.objects.filter(pk__in=batch).delete()
            Leftover.objects.bulk_create(
                Leftover(project_id=upload.project_id, sha256=h) for h in batch.values()
            )
            wake()


def remove_leftovers() -> int:
    leftovers = Leftover.objects.order_by("pk")[:LEFTOVERS_AT_ONCE]
    return sum(_try_to_remove(leftover) for leftover in leftovers)


def _delete_rows(rows: Any) -> None:
    """Cascade in SQL. Django's own delete() first loads every row, which takes minutes in a large project."""
    for link in rows.model._meta.get_fields(include_hidden=True):
        if isinstance(link, models.ManyToOneRel):
            linked = link.field.model._base_manager.filter(**{f"{link.field.name}__in": rows})
            if link.on_delete is models.CASCADE:
                _delete_rows(linked)
            elif link.on_delete is models.SET_NULL:
                linked.update(**{link.field.name: None})
    rows._raw_delete(rows.db)


def _try_to_remove(leftover: Leftover) -> bool:
    try:
        if _remove_files(leftover):
            Leftover.objects.filter(pk=leftover.pk).delete()
    except OSError as error:
        logger.warning("Deleted files cannot be removed now, and a worker will try again: %s", error)
        return False
    return True


def _remove_files(leftover: Leftover) -> bool:
    """Returns whether all are gone."""
    storage: Any = default_storage
    if not leftover.sha256:
        return storage.clear_folder(files.project_folder(leftover.project_id), FILES_AT_ONCE)
    # The same bytes may have been uploaded again since, and then the files are the new photo's.
    photos = Photo.objects.filter(project=leftover.project_id, sha256=leftover.sha256)
    waiting = ImportedFile.objects.waiting().filter(
        upload__project=leftover.project_id, sha256=leftover.sha256
    )
    if not (waiting.exists() or photos.exists()):
        photo = Photo(project_id=leftover.project_id, sha256=leftover.sha256)
        storage.delete(files.original_name(photo))
        for rendition in get_args(files.Rendition):
            for turns in range(4):
                storage.delete(files.rendition_name(photo, rendition, turns))
    return True
