"""Holding a request until a photo is answered, without starving the pages of server threads."""

import threading
import time

from tagging.models import Photo, Status

LONGEST_WAIT = 30
POLL_SECONDS = 0.05
# Each holds one of the server's few threads. Any further request is answered at once, as things stand.
MOST_WAITING = 3

_places = threading.BoundedSemaphore(MOST_WAITING)


def wait_for_answers(photo: Photo, seconds: float) -> bool:
    """Whether every question has a tag or a suggestion, or never will because the photo failed."""
    unanswered = photo.answers.open().filter(margin=None).exclude(photo__status=Status.FAILED)
    if seconds and _places.acquire(blocking=False):
        try:
            deadline = time.monotonic() + seconds
            while unanswered.exists() and time.monotonic() < deadline:
                time.sleep(POLL_SECONDS)
        finally:
            _places.release()
    return not unanswered.exists()
