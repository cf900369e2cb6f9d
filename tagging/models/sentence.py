from django.db import models

from tagging.models.question import Tag


class SentenceEmbedding(models.Model):
    """A tag's sentence as the last refit embedded it, for pages, which have no encoder."""

    tag = models.OneToOneField(Tag, models.CASCADE, primary_key=True, related_name="+")
    encoder = models.CharField(max_length=300)
    vector = models.BinaryField(help_text="Little-endian float16, as wide as a photo's pooled embedding.")

    def __str__(self) -> str:
        return f"Tag {self.tag_id}"
