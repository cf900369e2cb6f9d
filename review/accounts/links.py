"""The pages behind an invitation and a password reset."""

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm, UserCreationForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from review.accounts import members
from review.accounts.views import PASSWORD_BACKEND
from review.models import Invitation
from review.refusals import refusal_as_message, refusal_on


@login_not_required
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    """Opening it changes nothing, since chat apps open the links that pass through them."""
    invited = Invitation.opened_by(token)
    if invited is None:
        return _used_up(request)
    if isinstance(request.user, User):
        return _join_as(request, invited, request.user)
    form: UserCreationForm = UserCreationForm(request.POST or None)
    if form.is_valid():
        with refusal_on(form):
            user = form.save(commit=False)
            members.join(invited, user)
            login(request, user, PASSWORD_BACKEND)
            return redirect("overview", invited.project.slug)
    return render(request, "accounts/invitation.html", {"invitation": invited, "form": form})


@login_not_required
def password_reset(request: HttpRequest, token: str) -> HttpResponse:
    reset = members.usable_reset(token)
    if reset is None:
        return _used_up(request)
    form: SetPasswordForm = SetPasswordForm(reset.member.user, request.POST or None)
    if form.is_valid():
        with refusal_on(form):
            members.reset_password(reset, form)
            login(request, form.user, PASSWORD_BACKEND)
            messages.success(request, "Your new password is saved.")
            return redirect("home")
    return render(request, "accounts/password.html", {"form": form})


def _join_as(request: HttpRequest, invited: Invitation, user: User) -> HttpResponse:
    if request.method != "POST":
        return render(request, "accounts/invitation.html", {"invitation": invited})
    with refusal_as_message(request):
        members.join(invited, user)
        return redirect("overview", invited.project.slug)
    return redirect("home")


def _used_up(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/used_up.html", status=404)
