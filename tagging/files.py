"""Where a photo's bytes are kept. Names come from content, never from what a user typed."""

from pathlib import Path
from typing import BinaryIO, Literal, cast

from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage

from tagging import s3
from tagging.models import Photo

Rendition = Literal["preview", "thumbnail"]

# These are about one file. Any other OSError is the storage's, and says nothing about the file.
MISSING = (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError)


def project_folder(project_id: int) -> str:
    return f"projects/{project_id}"


def original_name(photo: Photo) -> str:
    return f"{project_folder(photo.project_id)}/originals/{photo.sha256[:2]}/{photo.sha256}"


def rendition_name(photo: Photo, rendition: Rendition, turns: int) -> str:
    return f"{project_folder(photo.project_id)}/{rendition}s/{photo.sha256[:2]}/{photo.sha256}-{turns}.jpg"


def open_stored(name: str) -> BinaryIO:
    return cast(BinaryIO, default_storage.open(name))


def save_stored(name: str, content: bytes) -> None:
    default_storage.save(name, ContentFile(content))


def open_original(photo: Photo) -> BinaryIO:
    """One that was imported in place is only ever opened for reading."""
    if s3.is_url(photo.location):
        return s3.open_object(photo.location)
    return Path(photo.location).open("rb") if photo.location else open_stored(original_name(photo))


def save_original(photo: Photo, file: BinaryIO) -> None:
    default_storage.save(original_name(photo), File(file))
