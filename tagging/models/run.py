from django.conf import settings
from django.db import models
from django.utils import timezone

from tagging.models.question import Question


class CalibrationRun(models.Model):
    """One immutable fit of a question. Its arrays are files; see tagging.runs."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="runs")
    revision = models.BigIntegerField(help_text="The question's revision when the fit began.")
    encoder = models.CharField(max_length=300)
    method = models.CharField(max_length=10, choices=Question.METHODS)
    tag_ids = models.JSONField(help_text="The tags, in the order of the arrays.")
    calibrated = models.BooleanField()
    examples = models.PositiveIntegerField(help_text="How many human tags it learned from.")
    summary = models.JSONField(null=True, help_text="Held-out measurements; empty if no photo measures.")
    checks = models.JSONField(default=list)
    folder = models.CharField(max_length=200, blank=True, help_text="Empty once its files are pruned.")
    seconds = models.FloatField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Run {self.pk}"


class ThresholdChange(models.Model):
    """One press of Apply, with what it replaced."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="threshold_changes")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    target_accuracy = models.FloatField()
    fixed_margin = models.FloatField(null=True)
    threshold = models.FloatField(null=True)
    previous_accuracy = models.FloatField()
    previous_margin = models.FloatField(null=True)
    previous_threshold = models.FloatField(null=True)
    tagged = models.PositiveIntegerField(help_text="Open photos that it tagged.")
    reopened = models.PositiveIntegerField(help_text="Automatic tags that it sent back to people.")

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.previous_threshold} to {self.threshold}"
