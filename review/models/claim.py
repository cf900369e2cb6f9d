from django.conf import settings
from django.db import models

from tagging.models import Photo, Project, Tag


class Claim(models.Model):
    """Keeps a photo from other reviewers for a few minutes. The photo is the key, so it has one holder."""

    photo = models.OneToOneField(Photo, models.CASCADE, primary_key=True, related_name="+")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    until = models.DateTimeField()

    def __str__(self) -> str:
        return f"Photo {self.photo_id}, held by {self.user}"


class Skip(models.Model):
    """Keeps a photo from one reviewer for a while."""

    photo = models.ForeignKey(Photo, models.CASCADE, related_name="+")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    tag = models.ForeignKey(
        Tag, models.CASCADE, null=True, related_name="+", help_text="If set, only from this tag's grid."
    )
    until = models.DateTimeField()

    def __str__(self) -> str:
        return f"Photo {self.photo_id}, skipped by {self.user}"
