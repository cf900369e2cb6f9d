from django.conf import settings
from django.db import models


class Identity(models.Model):
    """Who an account is to the single sign-on provider. Unlike a name or an e-mail, it cannot be chosen."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    issuer = models.TextField()
    subject = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint("issuer", "subject", name="one_account_per_identity")]

    def __str__(self) -> str:
        return f"{self.subject} at {self.issuer}"
