import secrets

from django.db import models
from django.utils import timezone

from review.models.digest import digest_of
from tagging.models import Project

# Lets secret scanners, and people, tell what a leaked one is.
PREFIX = "certo_"


class TokenQuerySet(models.QuerySet["Token"]):
    def issue(self, project: Project, name: str, can_write: bool) -> str:
        """Returns the secret, which is kept nowhere."""
        secret = PREFIX + secrets.token_urlsafe(32)
        self.create(
            project=project, name=name, can_write=can_write, digest=digest_of(secret), ending=secret[-4:]
        )
        return secret

    def with_secret(self, secret: str) -> "TokenQuerySet":
        return self.filter(digest=digest_of(secret))

    def use(self, secret: str) -> "Token | None":
        token = self.with_secret(secret).select_related("project").first()
        # Only the day is noted, so that reading seldom waits for a writer.
        if token and token.used_on != timezone.localdate():
            self.filter(pk=token.pk).update(used_on=timezone.localdate())
        return token


class Token(models.Model):
    """A program's key to one project's API."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    can_write = models.BooleanField()
    digest = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4, help_text="The secret's last characters, to recognise it by.")
    created_at = models.DateTimeField(default=timezone.now)
    used_on = models.DateField(null=True)

    objects = TokenQuerySet.as_manager()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name
