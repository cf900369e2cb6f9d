from django.db import models
from django.db.models import Q

from tagging.models.photo import Photo, Upload


class ImportedFileQuerySet(models.QuerySet["ImportedFile"]):
    def photos(self) -> "ImportedFileQuerySet":
        return self.exclude(media_type="")

    def labels_files(self) -> "ImportedFileQuerySet":
        return self.filter(media_type="")

    def waiting(self) -> "ImportedFileQuerySet":
        return self.filter(photo=None)


class ImportedFile(models.Model):
    """A file that was checked and stored, and need not be read again.

    It waits here until its photo is recorded together with its tags, so that no worker meets it untagged.
    """

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="files", db_index=False)
    key = models.CharField(max_length=32, help_text="A digest of its path, size and time of change.")
    name = models.CharField(max_length=1000)
    sha256 = models.CharField(max_length=64)
    location = models.TextField(blank=True)
    media_type = models.CharField(max_length=30, blank=True, help_text="Empty for a labels file.")
    size = models.BigIntegerField()
    width = models.PositiveIntegerField(default=0)
    height = models.PositiveIntegerField(default=0)
    photo = models.ForeignKey(Photo, models.CASCADE, null=True, related_name="+", db_index=False)

    objects = ImportedFileQuerySet.as_manager()

    # What a photo takes over from its file.
    PHOTO_FIELDS = ("name", "sha256", "location", "media_type", "size", "width", "height")

    class Meta:
        constraints = [models.UniqueConstraint("upload", "key", name="one_row_per_imported_file")]
        indexes = [
            models.Index(name="imported_file_by_hash", fields=["sha256", "upload"]),
            # With the waiting files in it, SQLite would look for each batch of them by reading them all.
            models.Index(name="imported_file_by_photo", fields=["photo"], condition=Q(photo__isnull=False)),
        ]

    def __str__(self) -> str:
        return self.name


class Omission(models.Model):
    """A file or label of an upload that was left out, kept for the page to list."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="omissions")
    place = models.TextField()
    reason = models.TextField()

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"
