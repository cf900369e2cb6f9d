"""Noticing that the latest photos are unlike the labelled ones, as they are after a change of camera."""

from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from tagging.engine.method.threshold import lower_bound, upper_bound
from tagging.models import Answer, Question

LATEST = 200
RECENT = timedelta(days=14)
# A handful of odd photos in one upload is no trend, whatever the bound says.
FEWEST = 10


@dataclass(frozen=True)
class Drift:
    abstained: int
    photos: int
    usual_rate: float


def drift_of(question: Question) -> Drift | None:
    """None unless the latest arrivals abstain clearly more often than the run's held-out photos did."""
    if question.run is None or not (summary := question.run.summary):
        return None
    recent = question.project.photos.filter(created_at__gte=timezone.now() - RECENT)
    latest = list(recent.order_by("-created_at").values_list("pk", flat=True)[:LATEST])
    suggested = Answer.objects.filter(photo__in=latest, question=question, calibrated=True)
    # A suggestion stops changing once a person answers, so its abstention says nothing of today's gate.
    abstained = [abstain and not source for abstain, source in suggested.values_list("abstain", "source")]
    usual = upper_bound(round(summary["abstain_rate"] * summary["count"]), summary["count"])
    if len(abstained) < FEWEST or lower_bound(sum(abstained), len(abstained)) <= usual:
        return None
    return Drift(sum(abstained), len(abstained), summary["abstain_rate"])
