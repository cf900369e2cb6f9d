from collections.abc import Iterable
from itertools import chain

from django.http import HttpResponseBadRequest, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_GET

from review.access import MANAGERS, REVIEWERS, ProjectRequest, project_page
from review.upload.history import choices_from
from review.upload.views import uploads_of
from tagging.engine.errors import CertoError
from tagging.exports.formats import FORMATS
from tagging.imports import history, left_out
from tagging.imports.from_page import left_out_of


@project_page(MANAGERS)
@require_GET
def export(request: ProjectRequest) -> HttpResponseBase:
    """Not for reviewers: it holds the suggestions that their audits must be blind to."""
    chosen = FORMATS.get(request.GET.get("format") or "csv")
    if chosen is None:
        return HttpResponseBadRequest(f"The formats are {', '.join(FORMATS)}.", content_type="text/plain")
    name = f"{request.project.slug}-tags-{timezone.localdate()}.{chosen.extension}"
    return _download(chosen.chunks(request.project), name, chosen.media_type)


@project_page(REVIEWERS)
@require_GET
def left_out_list(request: ProjectRequest, pk: int) -> HttpResponseBase:
    upload = get_object_or_404(uploads_of(request), pk=pk)
    try:
        planned = history.preview(upload, choices_from(request.GET)).plan.left_out if upload.waiting else []
    except CertoError as error:
        return HttpResponseBadRequest(str(error), content_type="text/plain; charset=utf-8")
    lines = left_out.as_csv(chain(left_out_of(upload), planned))
    return _download(lines, f"{request.project.slug}-left-out-{pk}.csv", FORMATS["csv"].media_type)


def _download(content: Iterable[bytes] | Iterable[str], name: str, media_type: str) -> StreamingHttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return StreamingHttpResponse(
        content, content_type=media_type, headers={"Content-Disposition": disposition}
    )
