"""Where an admin makes tokens and webhooks."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from review.access import ADMINS, ProjectRequest, project_page
from review.api.forms import TokenForm, WebhookForm
from review.models import Token
from tagging.webhooks import delivery


@project_page(ADMINS)
@require_safe
def overview(request: ProjectRequest) -> HttpResponse:
    return _page(request)


@project_page(ADMINS)
@require_POST
def add_token(request: ProjectRequest) -> HttpResponse:
    form = TokenForm(request.POST)
    if not form.is_valid():
        return _page(request, 422, token_form=form)
    # Not a redirect, which would have to keep the secret in a session or a cookie.
    return _page(request, secret=Token.objects.issue(request.project, **form.cleaned_data))


@project_page(ADMINS)
@require_POST
def revoke_token(request: ProjectRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(request.project.tokens, pk=pk)
    token.delete()
    return _back(request, f"The token “{token}” no longer works.")


@project_page(ADMINS)
@require_POST
def add_webhook(request: ProjectRequest) -> HttpResponse:
    form = WebhookForm(request.POST)
    if not form.is_valid():
        return _page(request, 422, webhook_form=form)
    delivery.add_webhook(request.project, form.cleaned_data["url"])
    return _back(request, "The webhook will be sent every tag from now on.")


@project_page(ADMINS)
@require_POST
def retry_webhook(request: ProjectRequest, pk: int) -> HttpResponse:
    delivery.retry_now(get_object_or_404(request.project.webhooks, pk=pk))
    return _back(request, "A worker will try it again in a moment. Reload the page to see how it went.")


@project_page(ADMINS)
@require_POST
def remove_webhook(request: ProjectRequest, pk: int) -> HttpResponse:
    get_object_or_404(request.project.webhooks, pk=pk).delete()
    return _back(request, "The webhook has been removed.")


def _page(request: ProjectRequest, status: int = 200, **shown: Any) -> HttpResponse:
    context = {
        "tokens": request.project.tokens.all(),
        "webhooks": request.project.webhooks.all(),
        "token_form": TokenForm(),
        "webhook_form": WebhookForm(),
        "api_url": request.build_absolute_uri("/api/v1"),
    }
    return render(request, "api/settings.html", context | shown, status=status)


def _back(request: ProjectRequest, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect("api_settings", request.project.slug)
