"""Read from the database at each scrape, so any web process tells the same for the whole install."""

from collections.abc import Iterator

from django.utils import timezone
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.registry import Collector

from tagging.models import Project, Question, Worker
from tagging.status import backlog_of, free_bytes, photos_a_minute


class Metrics(Collector):
    def collect(self) -> Iterator[Gauge]:
        yield from _of_the_install()
        yield from _of_projects()
        yield from _of_questions()


def _of_the_install() -> list[Gauge]:
    workers = Worker.objects.alive()
    return [
        Gauge("certo_workers", "Workers with a recent heartbeat.", workers.count()),
        Gauge("certo_workers_failing", "Those that met a fault.", workers.exclude(problem="").count()),
        Gauge("certo_photos_per_minute", "Photos embedded in the last minute.", photos_a_minute()),
        Gauge("certo_disk_free_bytes", "Free space in the data folder.", free_bytes()),
    ]


def _of_projects() -> list[Gauge]:
    labels = ["project"]
    pending = Gauge("certo_photos_pending", "Photos waiting for a worker.", labels=labels)
    failed = Gauge("certo_photos_failed", "Photos that could not be read.", labels=labels)
    oldest = Gauge("certo_oldest_pending_seconds", "Age of the oldest pending photo.", labels=labels)
    refits = Gauge("certo_refits_pending", "Questions waiting for a refit.", labels=labels)
    for project in Project.objects.all():
        backlog = backlog_of(project)
        age = (timezone.now() - backlog.oldest.created_at).total_seconds() if backlog.oldest else 0
        pending.add_metric([project.slug], backlog.pending)
        failed.add_metric([project.slug], backlog.failed)
        oldest.add_metric([project.slug], age)
        refits.add_metric([project.slug], backlog.refits)
    return [pending, failed, oldest, refits]


def _of_questions() -> list[Gauge]:
    labels = ["project", "question"]
    queued = Gauge("certo_queued", "Photos waiting for a person.", labels=labels)
    paused = Gauge("certo_paused", "1 while audits have stopped automatic tagging.", labels=labels)
    for question in Question.objects.select_related("project"):
        names = [question.project.slug, question.key]
        queued.add_metric(names, question.answers.queued().count())
        paused.add_metric(names, bool(question.paused))
    return [queued, paused]
