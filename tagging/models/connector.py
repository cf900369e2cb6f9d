"""What a connector remembers of the live table; see tagging.connector."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from tagging.models.photo import Photo
from tagging.models.question import Question, Tag


class Connector(models.Model):
    """One tag column of a live system, which answers one question."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="connectors")
    name = models.CharField(max_length=500, help_text="database.table.column")

    class Meta:
        constraints = [models.UniqueConstraint("question", "name", name="one_connector_per_column")]

    def __str__(self) -> str:
        return self.name


class LiveRow(models.Model):
    """A row of the live table, as Certo last saw it or left it."""

    connector = models.ForeignKey(Connector, models.CASCADE, related_name="rows", db_index=False)
    key = models.CharField(max_length=255, help_text="Its id in the live table.")
    image = models.TextField(blank=True, help_text="The image that was fetched, or refused for good.")
    photo = models.ForeignKey(Photo, models.SET_NULL, null=True, related_name="+")
    refusal = models.TextField(blank=True, help_text="Why its image is not a photo, if it is not.")

    value = models.TextField(blank=True, help_text="What its tag column holds; blank for no tag.")
    tag = models.ForeignKey(Tag, models.SET_NULL, null=True, related_name="+", help_text="The value's.")
    ours = models.BooleanField(default=False, help_text="Certo is sure that it wrote the value.")
    empty_value = models.TextField(null=True, help_text="What taking it back restores.")  # noqa: DJ001
    cleared_at = models.DateTimeField(null=True, help_text="When a person was seen to have emptied it.")

    class Meta:
        constraints = [
            models.UniqueConstraint("connector", "key", name="one_live_row_per_key"),
            models.CheckConstraint(name="ours_has_a_value", condition=Q(ours=False) | ~Q(value="")),
        ]

    def __str__(self) -> str:
        return f"Row {self.key}"


class Outcome(models.TextChoices):
    UNSURE = "unsure"
    DONE = "done"
    MISSED = "missed"


class LedgerEntry(models.Model):
    """One update of the live table. It is saved before the update, and stays unsure if the run dies then."""

    row = models.ForeignKey(LiveRow, models.CASCADE, related_name="ledger")
    sha256 = models.CharField(max_length=64, db_index=True, help_text="Outlives the photo.")
    before = models.TextField(blank=True)
    after = models.TextField(blank=True)
    outcome = models.CharField(max_length=10, choices=Outcome, default=Outcome.UNSURE)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "ledger entries"

    def __str__(self) -> str:
        return f"{self.before!r} to {self.after!r}"
