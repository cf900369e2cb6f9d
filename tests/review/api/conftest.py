import pytest
from django.test import Client

from review.models import Token


@pytest.fixture
def secret(project):
    return Token.objects.issue(project, "rental app", can_write=True)


@pytest.fixture
def api(secret):
    """A program with a read-write token, and no CSRF token."""
    return Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {secret}"})
