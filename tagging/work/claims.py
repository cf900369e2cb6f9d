"""Handing pending photos to one worker at a time, and taking them back from a worker that died."""

from datetime import timedelta
from uuid import uuid4

from django.db.models import F, Q
from django.utils import timezone

from tagging.models import Photo, Status
from tagging.models.photo import PhotoQuerySet

BATCH = 32
LEASE = timedelta(seconds=45)
MAX_ATTEMPTS = 3
RETRY_AFTER = timedelta(seconds=10)


def claim_photos(encoder_id: str) -> list[Photo]:
    """The most urgent photos of one project. Empty if there are none for this worker to take."""
    while candidates := _next_candidates(encoder_id):
        claim = uuid4()
        free = _free().filter(pk__in=candidates)
        free.filter(attempts__gte=MAX_ATTEMPTS).update(
            status=Status.FAILED, failure=f"A worker stopped while reading it, {MAX_ATTEMPTS} times in a row."
        )
        # One photo needs less time than a batch, and one that kills workers is found out sooner.
        lease = LEASE if len(candidates) > 1 else LEASE / 2
        free.update(claim=claim, claimed_until=timezone.now() + lease, attempts=F("attempts") + 1)
        if photos := list(Photo.objects.filter(pk__in=candidates, claim=claim).order_by("pk")):
            return photos
    return []


def still_claimed(photos: list[Photo]) -> PhotoQuerySet:
    """Those of one claim's photos that were not since rotated, deleted or taken over."""
    return Photo.objects.filter(pk__in=[photo.pk for photo in photos], claim__in={p.claim for p in photos})


def put_back(photos: list[Photo]) -> None:
    """For a fault that is not the photos' own, such as a full disk: they lose no attempt."""
    still_claimed(photos).update(
        claim=None, claimed_until=timezone.now() + RETRY_AFTER, attempts=F("attempts") - 1
    )


def _free() -> PhotoQuerySet:
    return Photo.objects.pending().filter(Q(claimed_until=None) | Q(claimed_until__lt=timezone.now()))


def _next_candidates(encoder_id: str) -> list[int]:
    waiting = _free().filter(project__encoder__in=["", encoder_id]).order_by("priority", "pk")
    rows = list(waiting.values_list("pk", "project", "priority", "attempts", named=True)[:BATCH])
    if not rows:
        return []
    # One photo of an unfinished claim may have killed its worker. Taken singly, it takes no other along.
    if rows[0].attempts:
        return [rows[0].pk]
    return [row.pk for row in rows if row[1:] == rows[0][1:]]
