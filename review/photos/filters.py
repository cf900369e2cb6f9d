"""Which photos to list. One set of filters is about the photo, the other about its answer to one question."""

import unicodedata
from datetime import date, datetime, time
from typing import Any

import django_filters as filters
from django import forms
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import QueryDict
from django.utils import timezone

from review.photos.blind import AWAITING_AUDIT, is_blind
from review.photos.fields import DayField, DaysForm
from tagging.models import Project, Question, Role, Source, Status, Tag, Upload
from tagging.models.answer import AnswerQuerySet
from tagging.models.photo import PhotoQuerySet

UPLOADS_OFFERED = 100
STATUSES = {Status.READY: "Ready", Status.PENDING: "Being prepared", Status.FAILED: "Could not be read"}
SOURCES = {
    "human": "A person",
    "auto": "Automatic",
    "open": "Open",
    "audit": "Awaiting audit",
    "abstained": "Model abstained",
}


class DayFilter(filters.Filter):
    field_class = DayField


class PhotoFilter(filters.FilterSet):
    name = filters.CharFilter(
        label="Name", method="by_name", max_length=1000, widget=forms.SearchInput({"placeholder": "Any part"})
    )
    start = DayFilter(label="From", method="from_day")
    end = DayFilter(label="To", method="to_day")
    upload = filters.ModelChoiceFilter(label="Upload", queryset=Upload.objects.none())
    status = filters.ChoiceFilter(label="Status", choices=list(STATUSES.items()), empty_label="Any")

    class Meta:
        form = DaysForm

    def __init__(self, data: QueryDict, project: Project) -> None:
        super().__init__(data, project.photos.all())
        self.filters["upload"].queryset = project.uploads.all()
        # Phones make an upload of every drop, so the list offers only the latest, and the one in use.
        offered = list(project.uploads.order_by("-pk")[:UPLOADS_OFFERED])
        if self.is_valid() and (chosen := self.form.cleaned_data["upload"]) and chosen not in offered:
            offered.append(chosen)
        labels = [(upload.pk, f"{timezone.localdate(upload.created_at)} {upload}") for upload in offered]
        self.form.fields["upload"].widget.choices = [("", "Any"), *labels]

    @property
    def uses_more_than_name(self) -> bool:
        return bool(set(self.form.changed_data) - {"name"})

    def by_name(self, photos: PhotoQuerySet, _: str, text: str) -> PhotoQuerySet:
        return photos.filter(name__icontains=unicodedata.normalize("NFC", text))

    def from_day(self, photos: PhotoQuerySet, _: str, day: date) -> PhotoQuerySet:
        return photos.filter(created_at__gte=timezone.make_aware(datetime.combine(day, time.min)))

    def to_day(self, photos: PhotoQuerySet, _: str, day: date) -> PhotoQuerySet:
        return photos.filter(created_at__lte=timezone.make_aware(datetime.combine(day, time.max)))


class AnswerFilter(filters.FilterSet):
    tag = filters.ModelChoiceFilter(
        label="Tag", method="by_tag", queryset=Tag.objects.none(), empty_label="Any"
    )
    source = filters.ChoiceFilter(
        label="Source", method="by_source", choices=list(SOURCES.items()), empty_label="Any"
    )

    def __init__(self, data: QueryDict, question: Question, role: Role) -> None:
        super().__init__(data, question.answers.all())
        self.filters["tag"].queryset = question.tags.filter(merged_into=None)
        self.question = question
        self.hidden = AWAITING_AUDIT if is_blind(role) else Q()

    def by_tag(self, answers: AnswerQuerySet, _: str, tag: Tag) -> AnswerQuerySet:
        return answers.filter(~self.hidden, tag=tag)

    def by_source(self, answers: AnswerQuerySet, _: str, source: str) -> AnswerQuerySet:
        unreadable = Q(photo__in=self.question.project.photos.failed())
        conditions = {
            "human": Q(source=Source.HUMAN),
            "auto": Q(source=Source.AUTO, audit=False),
            "open": (Q(source=Source.OPEN) | self.hidden) & ~unreadable,
            "audit": AWAITING_AUDIT,
            "abstained": Q(abstain=True, audit=False),
        }
        return answers.filter(conditions[source])


def is_used(filterset: filters.FilterSet) -> bool:
    return filterset.form.has_changed()


def matching_ids(photos: PhotoFilter, answers: AnswerFilter | None, before: int | None) -> QuerySet[Any, int]:
    """Newest first. Either way it walks one index from the cursor, and stops when the page is full."""
    if answers and is_used(answers):
        rows, id_field = answers.qs, "photo_id"
        if is_used(photos):
            rows = rows.filter(Exists(photos.qs.filter(pk=OuterRef("photo"))))
    else:
        rows, id_field = photos.qs, "pk"
    if before:
        rows = rows.filter(**{f"{id_field}__lt": before})
    return rows.order_by(f"-{id_field}").values_list(id_field, flat=True)
