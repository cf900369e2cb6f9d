from django.urls import include, path
from django.views.generic import TemplateView

from review.api import app, pages

settings_pages = [
    path("", pages.overview, name="api_settings"),
    path("tokens/", pages.add_token, name="add_token"),
    path("tokens/<int:pk>/revoke/", pages.revoke_token, name="revoke_token"),
    path("webhooks/", pages.add_webhook, name="add_webhook"),
    path("webhooks/<int:pk>/retry/", pages.retry_webhook, name="retry_webhook"),
    path("webhooks/<int:pk>/remove/", pages.remove_webhook, name="remove_webhook"),
]

urlpatterns = [
    path("p/<slug:slug>/settings/api/", include(settings_pages)),
    path("api/v1/docs", TemplateView.as_view(template_name="api/docs.html"), name="api_docs"),
    path("api/v1/openapi.json", app.openapi, name="openapi"),
    path("api/v1/", app.endpoints()),
]
