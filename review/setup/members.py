from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from review.access import ADMINS, ProjectRequest, project_page
from review.accounts import members
from review.models import Invitation
from review.refusals import refusal_as_message
from tagging.models import Member, Role


class InvitationForm(forms.ModelForm):
    class Meta:
        model = Invitation
        fields = ["note", "role"]
        labels = {"note": "Who is it for? (optional)"}


@project_page(ADMINS)
def member_list(request: ProjectRequest) -> HttpResponse:
    form = InvitationForm(
        request.POST or None, instance=Invitation(project=request.project, issued_by=request.user)
    )
    if not form.is_valid():
        return _page(request, form=form)
    return _page(request, link=_address(request, "invitation", form.instance.issue()), invited=form.instance)


@project_page(ADMINS)
@require_POST
def withdraw_invitation(request: ProjectRequest, pk: int) -> HttpResponse:
    get_object_or_404(request.project.invitations, pk=pk).delete()
    messages.success(request, "That link no longer works.")
    return redirect("members", request.project.slug)


@project_page(ADMINS)
@require_POST
def change_role(request: ProjectRequest, pk: int) -> HttpResponse:
    member = _member(request, pk)
    if (role := request.POST.get("role", "")) not in Role.values:
        raise BadRequest
    with refusal_as_message(request):
        members.change_role(member, Role(role), request.user)
        messages.success(request, f"{member.user} now has the role of {role}.")
    return _onward(request)


@project_page(ADMINS)
@require_POST
def remove_member(request: ProjectRequest, pk: int) -> HttpResponse:
    member = _member(request, pk)
    with refusal_as_message(request):
        members.remove(member, request.user)
        messages.success(request, f"{member.user} is no longer a member. Their human tags stay.")
    return _onward(request)


@project_page(ADMINS)
@require_POST
def reset_password(request: ProjectRequest, pk: int) -> HttpResponse:
    member = _member(request, pk)
    with refusal_as_message(request):
        link = _address(request, "password_reset", members.issue_reset(member, request.user))
        return _page(request, link=link, resetting=member.user)
    return _onward(request)


def _page(request: ProjectRequest, **extra: Any) -> HttpResponse:
    context = {
        "form": InvitationForm(),
        "owners": User.objects.filter(is_superuser=True),
        "members": request.project.members.filter(user__is_superuser=False)
        .select_related("user")
        .order_by("user__username"),
        "invitations": Invitation.unexpired().filter(project=request.project).order_by("-pk"),
        "roles": Role.choices,
        "public_url": settings.PUBLIC_URL,
    }
    return render(request, "setup/members.html", context | extra)


def _member(request: ProjectRequest, pk: int) -> Member:
    return get_object_or_404(request.project.members, pk=pk)


def _address(request: ProjectRequest, page: str, secret: str) -> str:
    path = reverse(page, args=[secret])
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def _onward(request: ProjectRequest) -> HttpResponse:
    """An admin who has just stepped down can no longer open the members page."""
    if request.project.role_of(request.user) == Role.ADMIN:
        return redirect("members", request.project.slug)
    return redirect("home")
