from datetime import datetime

from django.conf import settings
from django.db import models
from django.db.models import Count, Q
from django.utils import timezone

from tagging.models.photo import Photo
from tagging.models.project import Project
from tagging.models.question import Question, Tag
from tagging.models.run import CalibrationRun


class Origin(models.TextChoices):
    """How a human tag came about, which decides whether it may measure accuracy."""

    IMPORT = "import", "Imported"
    AUDIT = "audit", "Audit"
    REVIEW = "review", "Review"


# These stand for the stream. What people answer in review are the hard cases: they only teach.
MEASURING = (Origin.IMPORT, Origin.AUDIT)


class Source(models.TextChoices):
    OPEN = "", "Open"
    AUTO = "auto", "Automatic"
    HUMAN = "human", "Human"


class HumanTagQuerySet(models.QuerySet["HumanTag"]):
    def current(self) -> "HumanTagQuerySet":
        return self.filter(ended_at=None)


class HumanTag(models.Model):
    """A person's answer. Only tagging.human_tags writes this table, and it only adds rows and ends them."""

    photo = models.ForeignKey(Photo, models.CASCADE, related_name="human_tags")
    question = models.ForeignKey(Question, models.CASCADE, related_name="human_tags", db_index=False)
    tag = models.ForeignKey(
        Tag, models.RESTRICT, null=True, related_name="+", help_text="Empty: none of these."
    )
    origin = models.CharField(max_length=10, choices=Origin)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    author_name = models.CharField(max_length=200, blank=True, help_text="Outlives the account.")
    seconds = models.FloatField(null=True, help_text="How long the answer took, where that was measured.")
    request_key = models.UUIDField(null=True, help_text="Lets a client recognise its own repeated request.")
    created_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)
    ended_by = models.CharField(max_length=200, blank=True)

    objects = HumanTagQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "photo", "question", name="one_current_human_tag", condition=Q(ended_at=None)
            ),
        ]
        indexes = [
            models.Index(name="human_tag_by_origin", fields=["question", "origin", "created_at"]),
            models.Index(
                name="human_tag_timed", fields=["question", "id"], condition=Q(seconds__isnull=False)
            ),
        ]

    def __str__(self) -> str:
        return str(self.tag or "None of these")


# Suggested, but not clear enough to tag.
QUEUED = Q(source=Source.OPEN, audit=False, margin__isnull=False)
# Drawn for a person to tag blind, whether or not it has an automatic tag meanwhile.
AWAITING_AUDIT = Q(audit=True, human_tag=None)
# All that a person is asked.
WAITING = QUEUED | AWAITING_AUDIT


class AnswerQuerySet(models.QuerySet["Answer"]):
    def open(self) -> "AnswerQuerySet":
        return self.filter(source=Source.OPEN)

    def automatic(self) -> "AnswerQuerySet":
        return self.filter(source=Source.AUTO)

    def human(self) -> "AnswerQuerySet":
        return self.filter(source=Source.HUMAN)

    def queued(self) -> "AnswerQuerySet":
        return self.filter(QUEUED)

    def awaiting_audit(self) -> "AnswerQuerySet":
        return self.filter(AWAITING_AUDIT)

    def audited(self) -> "AnswerQuerySet":
        return self.filter(audit=True, human_tag__origin=Origin.AUDIT)

    def teaching(self) -> "AnswerQuerySet":
        """The only answers that a prototype is made of."""
        return self.human().filter(tag__retired=False, scored_revision__isnull=False)

    def counts(self) -> tuple[int, int, int]:
        """How many have a human tag, how many an automatic one, and how many are open."""
        counts = dict(self.values_list("source").annotate(answers=Count("*")))
        return counts.get(Source.HUMAN, 0), counts.get(Source.AUTO, 0), counts.get(Source.OPEN, 0)

    def changed_since(self, version: int, pk: int = 0) -> "AnswerQuerySet":
        """One project's answers in the order they were committed, after the given place in that order."""
        later = self.filter(version__gte=version).exclude(version=version, pk__lte=pk)
        return later.order_by("version", "pk")

    def reopen(self, version: int) -> int:
        return self.update(
            source=Source.OPEN,
            tag=None,
            human_tag=None,
            threshold=None,
            automatic_at=None,
            tagged_on=None,
            version=version,
        )


class Answer(models.Model):
    """Where one question stands for one photo: the model's suggestion, and the tag once there is one.

    The suggestion stops changing when the photo is tagged, so it never comes from a run that learned from
    this photo. A photo that arrived with a human tag has none.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="answers", db_index=False)
    photo = models.ForeignKey(Photo, models.CASCADE, related_name="answers", db_index=False)
    question = models.ForeignKey(Question, models.CASCADE, related_name="answers", db_index=False)
    arrived_on = models.DateField(help_text="The photo's date, repeated so that reports need no join.")
    tagged_on = models.DateField(null=True, help_text="The day it stopped being open, for the backlog.")
    version = models.BigIntegerField(help_text="The project's version at its first suggestion or last tag.")

    source = models.CharField(max_length=5, choices=Source, default=Source.OPEN, blank=True)
    tag = models.ForeignKey(Tag, models.RESTRICT, null=True, related_name="answers", db_index=False)
    human_tag = models.OneToOneField(HumanTag, models.RESTRICT, null=True, related_name="answer")
    audit = models.BooleanField(default=False)

    # An automatic tag. Both stay when a person answers, so that audits can be compared with it.
    threshold = models.FloatField(null=True)
    automatic_at = models.DateTimeField(null=True)

    # The suggestion.
    run = models.ForeignKey(CalibrationRun, models.RESTRICT, null=True, related_name="answers")
    suggestion = models.ForeignKey(Tag, models.RESTRICT, null=True, related_name="+", db_index=False)
    probabilities = models.JSONField(null=True, help_text="By tag id.")
    probability = models.FloatField(null=True)
    margin = models.FloatField(null=True)
    confidence = models.FloatField(null=True)
    abstain = models.BooleanField(default=False)
    calibrated = models.BooleanField(default=False)
    neighbours = models.JSONField(null=True, help_text="Ids of the nearest labelled photos, nearest first.")
    scored_revision = models.BigIntegerField(
        null=True, help_text="Runs of a later revision score it again. Empty until the photo is embedded."
    )

    objects = AnswerQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint("photo", "question", name="one_answer_per_question"),
            models.CheckConstraint(
                name="source_matches_tag",
                condition=Q(source="human", human_tag__isnull=False)
                | Q(source="auto", human_tag=None, tag__isnull=False, abstain=False, calibrated=True)
                | Q(source="", human_tag=None, tag=None),
            ),
        ]
        indexes = [
            models.Index(
                name="answer_queue",
                fields=["question", "source", "margin", "audit", "suggestion", "abstain", "photo"],
            ),
            models.Index(name="answer_to_score", fields=["question", "source", "scored_revision"]),
            # The report and the photos page read these five without touching the table.
            models.Index(
                name="answer_audits",
                fields=[
                    "question",
                    "human_tag",
                    "audit",
                    "photo",
                    "arrived_on",
                    "tag",
                    "suggestion",
                    "automatic_at",
                ],
                condition=Q(audit=True),
            ),
            models.Index(name="answer_by_tag", fields=["tag", "source", "audit", "suggestion", "arrived_on"]),
            models.Index(
                name="answer_by_arrival",
                fields=["question", "arrived_on", "source", "audit", "abstain", "suggestion"],
            ),
            models.Index(name="answer_by_tagging", fields=["question", "tagged_on"]),
            models.Index(
                name="answer_by_photo", fields=["question", "photo", "source", "audit", "abstain", "tag"]
            ),
            models.Index(name="answer_changes", fields=["project", "version", "id"]),
        ]

    def __str__(self) -> str:
        return f"Photo {self.photo_id}, question {self.question_id}"

    @property
    def awaits_audit(self) -> bool:
        return self.audit and self.source != Source.HUMAN

    @property
    def tagged_at(self) -> datetime | None:
        return self.human_tag.created_at if self.human_tag else self.automatic_at
