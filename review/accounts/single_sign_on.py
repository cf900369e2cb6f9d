"""Logging in through an OpenID Connect provider. It says who a person is, and grants no project."""

import logging
import re
from collections.abc import Mapping
from functools import cache
from itertools import count
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.django_client import OAuth
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from requests import RequestException

from review.accounts.views import PASSWORD_BACKEND
from review.models import Identity

logger = logging.getLogger(__name__)

NEXT = "after_single_sign_on"
FAILURES = (AuthlibBaseError, RequestException, KeyError)


@login_not_required
def start(request: HttpRequest) -> HttpResponse:
    wanted = request.GET.get("next", "")
    on_this_site = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, allowed_hosts=None)
    request.session[NEXT] = wanted if on_this_site else "/"
    try:
        return _provider().authorize_redirect(request, request.build_absolute_uri(reverse("oidc_finish")))
    except FAILURES as error:
        return _refuse(request, error)


@login_not_required
def finish(request: HttpRequest) -> HttpResponse:
    try:
        claims = _provider().authorize_access_token(request)["userinfo"]
    except FAILURES as error:
        return _refuse(request, error)
    user = account_of(claims)
    if not user.is_active:
        return _refuse(request, f"the account {user} is disabled")
    destination = request.session.pop(NEXT, "/")
    login(request, user, PASSWORD_BACKEND)
    return redirect(destination)


@transaction.atomic
def account_of(claims: Mapping[str, Any]) -> User:
    """Never one that merely has the same name or e-mail, since many providers let people pick those."""
    who = {"issuer": claims["iss"], "subject": claims["sub"]}
    if known := Identity.objects.filter(**who).first():
        return known.user
    user = User.objects.create_user(_free_name(claims.get("preferred_username") or claims.get("email") or ""))
    Identity.objects.create(user=user, **who)
    return user


def _free_name(wanted: str) -> str:
    stem = User.normalize_username(re.sub(r"[^\w.@+-]", "", wanted))[:140] or "user"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if not User.objects.filter(username__iexact=name).exists())


@cache
def _provider() -> Any:
    assert settings.OIDC
    return OAuth().register(
        "oidc",
        client_id=settings.OIDC["client_id"],
        client_secret=settings.OIDC["client_secret"],
        server_metadata_url=f"{settings.OIDC['issuer'].rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid profile email",
            "code_challenge_method": "S256",
            "default_timeout": 10,
        },
    )


def _refuse(request: HttpRequest, cause: object) -> HttpResponse:
    logger.warning("Single sign-on failed: %r", cause)
    messages.error(request, "Single sign-on did not let you in. Try again, or ask your admin.")
    return redirect("login")


urlpatterns = [
    path("", start, name="oidc_start"),
    path("callback/", finish, name="oidc_finish"),
]
