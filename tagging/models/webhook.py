import secrets
from base64 import b64encode

from django.db import models
from django.utils import timezone

from tagging.models.answer import Answer, AnswerQuerySet
from tagging.models.project import Project


def new_secret() -> str:
    return "whsec_" + b64encode(secrets.token_bytes(24)).decode()


class Webhook(models.Model):
    """A receiver of a project's changes. It has a place in their order instead of a queue of messages."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="webhooks")
    url = models.URLField(max_length=1000)
    secret = models.CharField(max_length=100, default=new_secret)

    after_version = models.BigIntegerField(help_text="With the next, the last change that it was told of.")
    after_answer = models.BigIntegerField(default=0)

    due_at = models.DateTimeField(default=timezone.now, help_text="It is backing off until then.")
    claimed_until = models.DateTimeField(default=timezone.now, help_text="A worker is sending to it.")
    failures = models.PositiveIntegerField(default=0, help_text="Since its last delivery.")
    last_error = models.TextField(blank=True)
    delivered_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.url

    def backlog(self) -> AnswerQuerySet:
        answers = Answer.objects.filter(project=self.project_id)
        return answers.changed_since(self.after_version, self.after_answer)
