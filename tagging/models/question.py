from collections.abc import Sequence
from typing import cast

from django.db import models
from django.db.models import Count, F, Q
from django.utils import timezone

from tagging.engine.errors import CertoError
from tagging.engine.method.threshold import DEFAULT_TARGET
from tagging.engine.question import Box, Framing, Method, QuestionSpec
from tagging.engine.question_types import KINDS, Choice
from tagging.models.project import Project


class QuestionQuerySet(models.QuerySet["Question"]):
    def named(self, key: str | None) -> "Question":
        """The question with this key; with no key, the only one there is."""
        matches = list(self.filter(key=key) if key else self)
        if len(matches) == 1:
            return matches[0]
        known = ", ".join(self.values_list("key", flat=True)) or "none yet"
        problem = f"There is no question “{key}”" if key else "Name one question"
        raise CertoError(f"{problem} (questions: {known}).")

    def stale(self) -> "QuestionQuerySet":
        """Those whose latest calibration run has not seen everything that people taught."""
        return self.filter(Q(run=None) | Q(run__revision__lt=F("revision")))

    def answerable(self) -> "QuestionQuerySet":
        """Those with tags enough to choose between."""
        return self.alias(live=Count("tags", filter=Q(tags__retired=False))).filter(live__gte=2)

    def ask_for_refit(self) -> None:
        self.update(revision=F("revision") + 1)


class Question(models.Model):
    """Something asked of every photo."""

    TYPES = {key: kind.label for key, kind in KINDS.items()}
    METHODS = {"certo": "Certo's method", "blended": "Blended prototypes", "plain": "Plain prototypes"}

    project = models.ForeignKey(Project, models.CASCADE, related_name="questions")
    key = models.CharField(max_length=100)
    type = models.CharField(max_length=10, choices=TYPES, default="choice")
    instructions = models.TextField()
    method = models.CharField(max_length=10, choices=METHODS, default="certo")
    crop = models.JSONField(null=True, blank=True)
    detail = models.BooleanField(default=False)

    # How imports read folder names and labels; see tagging.imports.vocabulary.
    recipe = models.TextField(blank=True, help_text="The name of the recipe that defined it, if one did.")
    folders = models.JSONField(default=dict, blank=True, help_text="Folder name to tag id.")
    from_import = models.BooleanField(default=False, help_text="An import made it, and others may add tags.")

    # What an admin asked for: a margin if one is fixed, and otherwise an accuracy.
    target_accuracy = models.FloatField(default=DEFAULT_TARGET)
    fixed_margin = models.FloatField(null=True, blank=True)

    # What follows from that under the current run; see tagging.thresholds.
    threshold = models.FloatField(null=True, blank=True, help_text="Empty while nothing is automatic.")
    promised_accuracy = models.FloatField(default=DEFAULT_TARGET)
    paused = models.TextField(blank=True, help_text="Why audits stopped automatic tagging, if they have.")
    audits_since = models.DateTimeField(default=timezone.now, help_text="Earlier audits cannot pause it.")

    revision = models.BigIntegerField(default=1, help_text="Counts the changes that call for a refit.")
    run = models.ForeignKey("CalibrationRun", models.SET_NULL, null=True, blank=True, related_name="+")
    claimed_until = models.DateTimeField(default=timezone.now, help_text="A worker is refitting it.")

    objects = QuestionQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint("project", "key", name="one_question_per_key")]

    def __str__(self) -> str:
        return self.instructions or self.key

    @property
    def kind(self) -> Choice:
        return KINDS[self.type]

    @property
    def framing(self) -> Framing:
        return Framing(crop=cast(Box, tuple(self.crop)) if self.crop else None, detail=self.detail)

    def spec(self, tags: Sequence["Tag"]) -> QuestionSpec:
        return QuestionSpec(
            key=self.key,
            type=self.kind.type,
            instructions=self.instructions,
            sentences={tag.key: tag.sentence for tag in tags},
            method=cast(Method, self.method),
            framing=self.framing,
        )


class TagPolicy(models.TextChoices):
    EARNED = "earned", "Automatic unless it misses the target"
    PERSON = "person", "Always a person"
    TRUSTED = "trusted", "Automatic even if it misses the target"


class TagQuerySet(models.QuerySet["Tag"]):
    def live(self) -> "TagQuerySet":
        return self.filter(retired=False)


class Tag(models.Model):
    """One option of a question. It is retired and never deleted, since the history names it."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="tags")
    key = models.CharField(max_length=100)
    sentence = models.TextField()
    retired = models.BooleanField(default=False)
    merged_into = models.ForeignKey("self", models.RESTRICT, null=True, blank=True, related_name="merged")
    policy = models.CharField(max_length=10, choices=TagPolicy, default=TagPolicy.EARNED)
    held_back = models.TextField(blank=True, help_text="Why it goes to people, if it does.")
    threshold = models.FloatField(null=True, blank=True, help_text="Its own, above the question's, if any.")

    objects = TagQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint("question", "key", name="one_tag_per_key"),
            models.CheckConstraint(name="merged_is_retired", condition=Q(merged_into=None) | Q(retired=True)),
        ]

    def __str__(self) -> str:
        return self.question.kind.tag_name(self.key, self.sentence)

    @property
    def standing_id(self) -> int:
        """The tag that this one counts as today."""
        return self.merged_into_id or self.pk
