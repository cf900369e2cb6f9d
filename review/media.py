"""A photo's bytes, for members of its project only."""

from pathlib import PurePosixPath

from django.http import FileResponse, Http404
from django.shortcuts import get_object_or_404
from django.urls import path, reverse
from django.views.decorators.cache import cache_control

from review.access import EVERYONE, ProjectRequest, project_page
from tagging import files
from tagging.models import Photo


def rendition_url(slug: str, photo: Photo, rendition: files.Rendition) -> str:
    """It names the turns, so a browser may keep what it fetched."""
    return reverse(rendition, args=[slug, photo.pk, photo.preview_turns or 0])


@project_page(EVERYONE)
@cache_control(private=True, max_age=3600)
def rendition(request: ProjectRequest, pk: int, turns: int, rendition: files.Rendition) -> FileResponse:
    photo = get_object_or_404(request.project.photos, pk=pk)
    try:
        file = files.open_stored(files.rendition_name(photo, rendition, turns))
    except FileNotFoundError:
        raise Http404 from None
    return FileResponse(file, content_type="image/jpeg")


@project_page(EVERYONE)
def original(request: ProjectRequest, pk: int) -> FileResponse:
    photo = get_object_or_404(request.project.photos, pk=pk)
    try:
        file = files.open_original(photo)
    except FileNotFoundError:
        raise Http404 from None
    name = PurePosixPath(photo.name).name
    return FileResponse(file, as_attachment=True, filename=name, content_type=photo.media_type)


urlpatterns = [
    path("<int:pk>/preview-<int:turns>.jpg", rendition, {"rendition": "preview"}, name="preview"),
    path("<int:pk>/thumbnail-<int:turns>.jpg", rendition, {"rendition": "thumbnail"}, name="thumbnail"),
    path("<int:pk>/original", original, name="original"),
]
