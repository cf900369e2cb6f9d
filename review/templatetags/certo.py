from typing import Any

from django import template

from review.access import ADMINS, EVERYONE, MANAGERS, REVIEWERS
from review.media import rendition_url
from tagging.files import Rendition
from tagging.models import Photo

register = template.Library()

TABS = {
    "review": REVIEWERS,
    "upload": REVIEWERS,
    "photos": EVERYONE,
    "report": MANAGERS,
    "threshold": ADMINS,
    "settings": ADMINS,
}


@register.simple_tag(takes_context=True)
def project_tabs(context: template.RequestContext) -> list[dict[str, Any]]:
    """The areas of the project that are open to this user. Each lives under /p/SLUG/AREA/."""
    request: Any = context.request
    urls = {area: f"/p/{request.project.slug}/{area}/" for area in TABS if request.role in TABS[area]}
    return [
        {"label": area.title(), "url": url, "current": request.path.startswith(url)}
        for area, url in urls.items()
    ]


@register.simple_tag(takes_context=True)
def photo_url(context: template.RequestContext, photo: Photo, rendition: Rendition = "thumbnail") -> str:
    request: Any = context.request
    return rendition_url(request.project.slug, photo, rendition)


@register.filter
def percent(share: float | None, digits: int = 0) -> str:
    return "\N{EN DASH}" if share is None else f"{share:.{digits}%}"
