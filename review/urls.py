"""Each area of the site keeps its own URLs; this joins them."""

from django.urls import include, path

urlpatterns = [
    path("", include("review.accounts.urls")),
    path("", include("review.api.urls")),
    path("", include("review.projects.urls")),
    path("", include("review.status.urls")),
    path("p/<slug:slug>/photos/", include("review.media")),
]
