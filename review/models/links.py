"""Links that an admin hands to one person. Each works once, and only its hash is stored."""

import secrets
from datetime import timedelta
from typing import ClassVar, Self

from django.conf import settings
from django.db import models
from django.utils import timezone

from review.models.digest import digest_of
from tagging.models import Member, Project, Role


class Link(models.Model):
    LIFETIME: ClassVar[timedelta]

    digest = models.CharField(max_length=64, unique=True)
    issued_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()

    class Meta:
        abstract = True

    @classmethod
    def unexpired(cls) -> models.QuerySet[Self]:
        return cls._default_manager.filter(expires_at__gt=timezone.now())

    @classmethod
    def opened_by(cls, secret: str) -> Self | None:
        return cls.unexpired().filter(digest=digest_of(secret)).first()

    def issue(self) -> str:
        """Save it, and return the secret that opens it."""
        secret = secrets.token_urlsafe(24)
        self.digest, self.expires_at = digest_of(secret), timezone.now() + self.LIFETIME
        self.save()
        return secret


class Invitation(Link):
    LIFETIME = timedelta(days=7)

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=10, choices=Role, default=Role.REVIEWER)
    note = models.CharField(max_length=100, blank=True)

    def __str__(self) -> str:
        return self.note or "Someone"


class PasswordReset(Link):
    LIFETIME = timedelta(days=1)

    member = models.ForeignKey(Member, models.CASCADE, related_name="password_resets")

    def __str__(self) -> str:
        return str(self.member)
