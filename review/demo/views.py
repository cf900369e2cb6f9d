from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.crypto import constant_time_compare

from review.accounts.views import PASSWORD_BACKEND
from review.demo.install import SLUG, VISITOR, is_demo, link_token


@login_not_required
def enter_demo(request: HttpRequest, token: str) -> HttpResponse:
    """Logs in as the demo project's admin, who has no password. In a real install it leads nowhere."""
    if not is_demo() or not constant_time_compare(token, link_token()):
        raise Http404
    login(request, get_object_or_404(User, username=VISITOR, is_superuser=False), PASSWORD_BACKEND)
    return redirect(f"/p/{SLUG}/review/")
