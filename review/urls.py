"""Each area of the site keeps its own URLs; this joins them."""

from django.urls import URLPattern, URLResolver, include, path

project_pages: list[URLPattern | URLResolver] = []

urlpatterns = [
    path("p/<slug:slug>/", include(project_pages)),
]
