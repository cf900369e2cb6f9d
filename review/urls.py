"""Each area of the site keeps its own URLs; this joins them."""

from django.urls import include, path

urlpatterns = [
    path("", include("review.accounts.urls")),
    path("", include("review.api.urls")),
    path("", include("review.projects.urls")),
    path("", include("review.status.urls")),
    path("", include("review.demo.urls")),
    path("p/<slug:slug>/", include("review.upload.urls")),
    path("p/<slug:slug>/photos/", include("review.media")),
    path("p/<slug:slug>/photos/", include("review.photos.urls")),
    path("p/<slug:slug>/report/", include("review.report.urls")),
    path("p/<slug:slug>/review/", include("review.queue.urls")),
    path("p/<slug:slug>/settings/", include("review.setup.urls")),
    path("p/<slug:slug>/threshold/", include("review.threshold.urls")),
]
