"""What a running install notes about itself. A backup leaves these out."""

from datetime import timedelta

from django.db import models
from django.utils import timezone


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> "WorkerQuerySet":
        return self.filter(seen_at__gte=timezone.now() - Worker.SILENCE)


class Worker(models.Model):
    """A worker process's latest heartbeat."""

    HEARTBEAT = timedelta(seconds=5)
    SILENCE = timedelta(seconds=30)

    name = models.CharField(max_length=300, unique=True)
    has_encoder = models.BooleanField(default=False)
    problem = models.TextField(blank=True, help_text="Why its last batch failed, if it did.")
    rate = models.FloatField(default=0, help_text="Photos embedded in the last minute.")
    seen_at = models.DateTimeField()

    objects = WorkerQuerySet.as_manager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def state(self) -> str:
        if self.problem:
            return f"{self.problem} It will try again by itself."
        if not self.has_encoder:
            return "Fetching the encoder, which takes a few minutes the first time"
        return f"Embedding {self.rate:,.0f} photos a minute" if self.rate else "Ready"


class Leftover(models.Model):
    """The files of a deleted photo or project, until they are removed. A crash so leaves none for good."""

    project_id = models.BigIntegerField()
    sha256 = models.CharField(max_length=64, blank=True, help_text="Empty for the whole project.")

    def __str__(self) -> str:
        return self.sha256 or f"Project {self.project_id}"
