from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_POST
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from review.access import ADMINS, ProjectRequest, project_page
from review.status.metrics import Metrics
from tagging.models import Project, Worker
from tagging.photos import retry_failed
from tagging.status import backlog_of, free_bytes, photos_a_minute

FAILURES_SHOWN = 20
LITTLE_SPACE = 2**30


@project_page(ADMINS)
def status(request: ProjectRequest) -> HttpResponse:
    free = free_bytes()
    context = {
        "backlog": backlog_of(request.project),
        "workers": Worker.objects.alive(),
        "rate": round(photos_a_minute()),
        "failures": request.project.photos.failed().order_by("-pk")[:FAILURES_SHOWN],
        "free": free,
        "little_space": free < LITTLE_SPACE,
        "celery": bool(settings.CELERY_BROKER_URL),
    }
    return render(request, "status/status.html#live" if request.htmx else "status/status.html", context)


@project_page(ADMINS)
@require_POST
def retry(request: ProjectRequest) -> HttpResponse:
    count = retry_failed(request.project)
    messages.success(request, f"{count:,} photo{pluralize(count)} will be tried again.")
    return redirect("status", request.project.slug)


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    """Whether this process can serve pages. If the database is away, this raises and is answered with 503."""
    Project.objects.exists()
    return JsonResponse({"status": "ok"})


@login_not_required
def metrics(request: HttpRequest) -> HttpResponse:
    given = request.headers.get("Authorization", "")
    has_token = settings.METRICS_TOKEN and constant_time_compare(given, f"Bearer {settings.METRICS_TOKEN}")
    if not (has_token or request.user.is_superuser):
        advice = "Send CERTO_METRICS_TOKEN as a bearer token."
        return HttpResponse(advice, "text/plain", status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(Metrics()), CONTENT_TYPE_LATEST)
