from django.urls import path, re_path

from review.status import views

urlpatterns = [
    # Probes and scrapers are set up with or without the slash, and not all of them follow a redirect.
    re_path(r"^health/?$", views.health, name="health"),
    re_path(r"^metrics/?$", views.metrics, name="metrics"),
    path("p/<slug:slug>/settings/status/", views.status, name="status"),
    path("p/<slug:slug>/settings/status/retry/", views.retry, name="retry_failed"),
]
