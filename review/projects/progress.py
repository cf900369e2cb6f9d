"""How far the workers are with a project's photos."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from django.utils import timezone

from tagging.models import Answer, Project, Upload, Worker

Stage = Literal["idle", "no worker", "starting", "embedding", "calibrating", "suggesting"]


@dataclass(frozen=True)
class Progress:
    stage: Stage
    total: int
    pending: int
    failed: int
    per_minute: float
    problem: str

    @property
    def done(self) -> int:
        return self.total - self.pending

    @property
    def ends_at(self) -> datetime | None:
        """None until a rate has been measured."""
        return timezone.now() + timedelta(minutes=self.pending / self.per_minute) if self.per_minute else None

    @property
    def ends_soon(self) -> bool:
        return self.pending < self.per_minute


def progress_of(project: Project, upload: Upload | None = None) -> Progress:
    """With an upload, of its photos alone: new photos go ahead of an import, and do not wait for its end."""
    workers = list(Worker.objects.alive())
    photos = (upload or project).photos
    pending = photos.pending().count()
    stage: Stage = "embedding" if pending else _stage_after_embedding(project, upload)
    if stage != "idle" and not any(worker.has_encoder for worker in workers):
        stage = "starting" if workers else "no worker"
    return Progress(
        stage=stage,
        total=photos.count(),
        pending=pending,
        failed=photos.failed().count(),
        per_minute=sum(worker.rate for worker in workers),
        problem=next((worker.problem for worker in workers if worker.problem), ""),
    )


def _stage_after_embedding(project: Project, upload: Upload | None) -> Stage:
    unscored = Answer.objects.open().filter(scored_revision=0)
    if upload and not unscored.filter(photo__upload=upload).exists():
        return "idle"
    if project.questions.stale().answerable().exists():
        return "calibrating"
    waiting = unscored.filter(question__in=project.questions.exclude(run=None))
    return "suggesting" if waiting.exists() else "idle"
