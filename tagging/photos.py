"""What people can do to a photo itself."""

from tagging.locking import changing
from tagging.models import Photo, Priority, Project
from tagging.tasks import wake


def rotate_photo(photo: Photo, turns: int) -> None:
    """Show it, and embed it, turned clockwise from how it was taken. The original stays as it is."""
    with changing(photo.project_id):
        changed = Photo.objects.filter(pk=photo.pk).exclude(turns=turns % 4)
        changed.ask_for_embedding(Priority.FRESH)
        changed.update(turns=turns % 4)
        wake()


def retry_failed(project: Project) -> int:
    with changing(project.pk):
        wake()
        return project.photos.failed().ask_for_embedding(Priority.BULK)
