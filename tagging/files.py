"""Where a photo's bytes are kept. Names come from content, never from what a user typed."""

import hashlib
from io import BufferedIOBase
from pathlib import Path
from typing import BinaryIO, Literal, cast

from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage

from tagging import s3
from tagging.models import Photo

Rendition = Literal["preview", "thumbnail"]

# These are about one file. Any other OSError is the storage's, and says nothing about the file.
MISSING = (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError)


class Altered(FileNotFoundError):
    """Another file has taken the place of an original."""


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
    """One that was imported in place is only ever read, and is checked, since others can write there."""
    if not photo.location:
        return open_stored(original_name(photo))
    file = s3.open_object(photo.location) if s3.is_url(photo.location) else Path(photo.location).open("rb")  # noqa: SIM115
    if sha256_of(file) != photo.sha256:
        file.close()
        raise Altered(f"{photo.location} now holds other bytes.")
    return file


def sha256_of(file: BinaryIO) -> str:
    """Leaves the file at its start."""
    file.seek(0)
    digest = hashlib.file_digest(cast(BufferedIOBase, file), "sha256").hexdigest()
    file.seek(0)
    return digest


def save_original(photo: Photo, file: BinaryIO) -> None:
    default_storage.save(original_name(photo), File(file))
