"""Photos in exactly the state that a test needs, whatever the method would have made of them."""

from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from tagging.models import Answer, Origin, Photo, Source, Status
from tests import factories


def day(days_ago):
    return timezone.localdate() - timedelta(days=days_ago)


def tag(project, key):
    return project.questions.first().tags.get(key=key)


def arrive(project, suggestion, count=1, days_ago=0, automatic=False, **fields):
    """Photos for which the model suggested this tag. `fields` are set on their answers."""
    photos = factories.add_photos(project, suggestion, count)
    when, suggested = timezone.now() - timedelta(days=days_ago), tag(project, suggestion)
    Photo.objects.filter(pk__in=[photo.pk for photo in photos]).update(created_at=when, status=Status.READY)
    answers = Answer.objects.filter(photo__in=photos, question=suggested.question)
    scores = {"probabilities": {suggested.pk: 0.9}, "margin": 0.8, "confidence": 1, "calibrated": True}
    answers.update(arrived_on=day(days_ago), suggestion=suggested, **scores, **fields)
    if automatic:
        answers.update(
            source=Source.AUTO, tag=suggested, threshold=0.5, automatic_at=when, tagged_on=F("arrived_on")
        )
    return photos


def audited(project, suggestion, truth, count=1, **options):
    photos = arrive(project, suggestion, count, audit=True, **options)
    for photo in photos:
        factories.answer(photo, truth, origin=Origin.AUDIT)
    return photos


def listed(response):
    """The photos on a page of thumbnails."""
    assert response.status_code == 200
    return [tile.photo for tile in response.context["gallery"].tiles]
