from django import template

from tagging.models import Photo

register = template.Library()


@register.filter
def turns_to_show(photo: Photo) -> int:
    """The quarter turns that people gave it and that its stored preview does not have yet."""
    return (photo.turns - (photo.preview_turns or 0)) % 4
