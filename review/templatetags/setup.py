from typing import Any

from django import template

register = template.Library()

SECTIONS = {
    "": "Questions",
    "runs/": "Calibration",
    "disputed/": "Second look",
    "members/": "Members",
    "api/": "API",
    "status/": "Status",
    "project/": "Project",
}


@register.simple_tag(takes_context=True)
def settings_tabs(context: template.RequestContext) -> list[dict[str, Any]]:
    """The sections under /p/SLUG/settings/. A page that is in no other belongs to the questions."""
    request: Any = context.request
    root = f"/p/{request.project.slug}/settings/"
    current = max((path for path in SECTIONS if request.path.startswith(root + path)), key=len)
    return [
        {"label": label, "url": root + path, "current": path == current} for path, label in SECTIONS.items()
    ]
