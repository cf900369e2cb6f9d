from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.db.models import F, Q, Value
from django.utils import timezone

from tagging.engine.errors import CertoError


class Role(models.TextChoices):
    REVIEWER = "reviewer"
    ADMIN = "admin"
    MANAGER = "manager"


class ProjectQuerySet(models.QuerySet["Project"]):
    def with_role_of(self, user: User) -> models.QuerySet[Any]:
        """The projects that a user may open, each with their `role` in it.

        Whoever runs the install is an admin of every project, including those made by a command.
        """
        if user.is_superuser:
            return self.annotate(role=Value(Role.ADMIN.value))
        return self.filter(members__user=user).annotate(role=F("members__role"))

    def named(self, slug: str) -> "Project":
        if project := self.filter(slug=slug).first():
            return project
        known = ", ".join(self.values_list("slug", flat=True)) or "none yet"
        raise CertoError(f"There is no project “{slug}” (projects: {known}).")


class Project(models.Model):
    """One stream of photos, with its questions and members."""

    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    audit_share = models.FloatField(default=0.03)
    encoder = models.CharField(max_length=300, blank=True, help_text="What its photos are embedded with.")
    version = models.BigIntegerField(default=0, help_text="Counts its writes; see tagging.locking.")
    created_at = models.DateTimeField(default=timezone.now)

    objects = ProjectQuerySet.as_manager()

    class Meta:
        ordering = ["name"]
        constraints = [
            models.CheckConstraint(name="audit_share_is_a_share", condition=Q(audit_share__range=(0, 1))),
        ]

    def __str__(self) -> str:
        return self.name

    def role_of(self, user: User) -> Role | None:
        role = Project.objects.with_role_of(user).filter(pk=self.pk).values_list("role", flat=True).first()
        return Role(role) if role else None


class Member(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint("project", "user", name="one_role_per_project")]

    def __str__(self) -> str:
        return f"{self.user} ({self.role})"
