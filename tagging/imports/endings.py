"""Catching at once the commonest broken photo: one whose transfer stopped early."""

from threading import Lock
from typing import BinaryIO

from tagging.engine.decoding import decode
from tagging.models import Photo

END_MARKERS = {"image/jpeg": b"\xff\xd9", "image/png": b"IEND"}
TAIL_BYTES = 1024
# Decoding more would not fit a web process. A worker lists such a photo as failed instead.
MOST_BYTES = 12_000_000
MOST_PIXELS = 13_000_000
SIDE = 64

_one_at_a_time = Lock()


def check_ending(photo: Photo, file: BinaryIO) -> None:
    """Raises UnreadablePhoto if part of the picture is missing. Lacking only the marker is no fault."""
    marker = END_MARKERS.get(photo.media_type)
    if marker and photo.size <= MOST_BYTES and photo.width * photo.height <= MOST_PIXELS:
        file.seek(max(photo.size - TAIL_BYTES, 0))
        if marker not in file.read():
            with _one_at_a_time:
                decode(file, SIDE)
