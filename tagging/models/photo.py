import numpy as np
from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from tagging.models.project import Project


class Priority(models.IntegerChoices):
    """The order in which workers take photos."""

    FRESH = 0
    BULK = 1
    AGAIN = 2


class Status(models.TextChoices):
    PENDING = "pending"
    READY = "ready"
    FAILED = "failed"


class Upload(models.Model):
    """Photos that arrived together: one drop on the page, or one import."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=1000)
    priority = models.SmallIntegerField(choices=Priority, default=Priority.FRESH)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    history_until = models.DateTimeField(null=True, help_text="More tagged photos are expected until then.")
    source = models.TextField(blank=True, help_text="The folder, archive or bucket that a command imported.")
    waiting = models.BooleanField(default=False, help_text="An admin has yet to preview and apply its tags.")

    def __str__(self) -> str:
        return self.name


class PhotoQuerySet(models.QuerySet["Photo"]):
    def pending(self) -> "PhotoQuerySet":
        return self.filter(status=Status.PENDING)

    def failed(self) -> "PhotoQuerySet":
        return self.filter(status=Status.FAILED)

    def ask_for_embedding(self, priority: Priority) -> int:
        """Dropping the claim makes a worker that is busy with one of them discard its result."""
        return self.update(
            status=Status.PENDING, priority=priority, failure="", attempts=0, claim=None, claimed_until=None
        )


class Photo(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="photos", db_index=False)
    upload = models.ForeignKey(Upload, models.RESTRICT, related_name="photos")
    sha256 = models.CharField(max_length=64)
    name = models.CharField(max_length=1000)
    reference = models.CharField(max_length=200, blank=True, help_text="Photos that share it are a group.")
    location = models.TextField(blank=True, help_text="Where the original is, if it was imported in place.")
    media_type = models.CharField(max_length=30)
    size = models.BigIntegerField()
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    turns = models.PositiveSmallIntegerField(default=0, help_text="Clockwise quarter turns that people gave.")
    preview_turns = models.PositiveSmallIntegerField(null=True, help_text="Empty until it has a preview.")

    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    failure = models.TextField(blank=True)
    priority = models.SmallIntegerField(choices=Priority, default=Priority.FRESH)
    attempts = models.PositiveSmallIntegerField(default=0, help_text="Claims that no worker finished.")
    claim = models.UUIDField(null=True)
    claimed_until = models.DateTimeField(null=True)

    objects = PhotoQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint("project", "sha256", name="same_bytes_are_one_photo")]
        indexes = [
            models.Index(name="photo_pending", fields=["priority", "id"], condition=Q(status="pending")),
            models.Index(name="photo_by_status", fields=["project", "status"]),
            models.Index(name="photo_newest", fields=["project", "id"]),
            models.Index(name="photo_by_date", fields=["project", "created_at"]),
        ]

    def __str__(self) -> str:
        return self.name


class Embedding(models.Model):
    photo = models.ForeignKey(Photo, models.CASCADE, related_name="embeddings", db_index=False)
    framing = models.CharField(max_length=100)
    encoder = models.CharField(max_length=300)
    blocks = models.PositiveSmallIntegerField()
    vector = models.BinaryField(help_text="Little-endian float16, of shape (blocks, width).")

    class Meta:
        constraints = [models.UniqueConstraint("photo", "framing", name="one_embedding_per_framing")]

    def __str__(self) -> str:
        return f"Photo {self.photo_id}, {self.framing}"

    @classmethod
    def of(cls, photo: Photo, framing: str, encoder: str, array: np.ndarray) -> "Embedding":
        vector = array.astype("<f2").tobytes()
        return cls(photo=photo, framing=framing, encoder=encoder, blocks=len(array), vector=vector)
