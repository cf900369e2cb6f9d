"""A new install has no account. Whoever can read its console gets a link that makes the first."""

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac


def setup_path() -> str | None:
    """None once there is an admin, which is what makes the link work only once."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    return reverse("first_admin", args=[salted_hmac("certo.first-admin", "", algorithm="sha256").hexdigest()])


def is_setup_path(path: str) -> bool:
    expected = setup_path()
    return expected is not None and constant_time_compare(path, expected)
