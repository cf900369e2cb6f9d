"""How the work is going: what the status page, `certo status` and the metrics all tell."""

import shutil
from dataclasses import dataclass

from django.conf import settings
from django.db.models import Count, Min, Sum
from django.utils.timesince import timesince

from tagging.models import Photo, Project, Worker


@dataclass(frozen=True)
class Backlog:
    pending: int
    oldest: Photo | None
    """The pending photo that arrived first."""
    failed: int
    refits: int

    @property
    def longest_wait(self) -> str:
        return timesince(self.oldest.created_at, depth=1) if self.oldest else ""


def backlog_of(project: Project) -> Backlog:
    pending = project.photos.pending().aggregate(count=Count("pk"), first=Min("pk"))
    return Backlog(
        pending=pending["count"],
        oldest=project.photos.filter(pk=pending["first"]).first(),
        failed=project.photos.failed().count(),
        refits=project.questions.stale().count(),
    )


def photos_a_minute() -> float:
    return Worker.objects.alive().aggregate(rate=Sum("rate", default=0))["rate"]


def free_bytes() -> int:
    return shutil.disk_usage(settings.DATA_DIR).free
