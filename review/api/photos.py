from typing import Annotated, BinaryIO, cast

from django.http import Http404, HttpResponse
from ninja import Field, File, Form, Router, Status, UploadedFile

from review.api import schemas, writes
from review.api.auth import ApiRequest
from review.api.schemas import REFUSALS, Limit, Refusal, Wait
from review.api.waiting import wait_for_answers
from tagging.models import Photo
from tagging.payloads import Payload, change_payload, photo_payloads, with_details

router = Router(tags=["Photos"])

# Eighteen digits fit every database's integers.
PhotoCursor = Annotated[str, Field(pattern=r"^[0-9]{1,18}$")]
ChangeCursor = Annotated[str, Field(pattern=r"^[0-9]{1,18}-[0-9]{1,18}$")]
Sha256 = Annotated[str, Field(pattern=r"^[0-9a-fA-F]{64}$")]


@router.post("/photos", response={200: schemas.Photo, 201: schemas.Photo, 409: Refusal, **REFUSALS})
def upload_a_photo(request: ApiRequest, file: File[UploadedFile], given: Form[schemas.NewPhoto]) -> Status:
    """201 for a new photo. The same bytes again are the same photo, and give 200."""
    photo, is_new = writes.add_photo(request.auth, cast(BinaryIO, file), given)
    return Status(201 if is_new else 200, _describe(request, photo))


@router.post("/ask", response={200: schemas.Photo, 202: schemas.Photo, 409: Refusal, **REFUSALS})
def upload_and_wait(
    request: ApiRequest,
    response: HttpResponse,
    file: File[UploadedFile],
    given: Form[schemas.NewPhoto],
    wait: Wait = 10,
) -> Status:
    """200 once every question is answered. On 202 they are not yet: read the photo again by its id."""
    photo, _ = writes.add_photo(request.auth, cast(BinaryIO, file), given)
    answered = wait_for_answers(photo, wait)
    if not answered:
        response["Retry-After"] = "1"
    return Status(200 if answered else 202, _describe(request, photo))


@router.get("/photos", response={200: schemas.PhotoPage, **REFUSALS})
def list_photos(
    request: ApiRequest,
    cursor: PhotoCursor = "0",
    limit: Limit = 100,
    sha256: Sha256 | None = None,
) -> Payload:
    """In the order in which they arrived."""
    later = request.auth.project.photos.filter(pk__gt=cursor).order_by("pk")
    found = list((later.filter(sha256=sha256.lower()) if sha256 else later)[: limit + 1])
    page = found[:limit]
    return {
        "photos": photo_payloads(page),
        "cursor": str(page[-1].pk) if page else cursor,
        "more": len(found) > limit,
    }


@router.get("/photos/{photo_id}", response={200: schemas.Photo, **REFUSALS})
def read_a_photo(request: ApiRequest, photo_id: int, wait: Wait = 0) -> Payload:
    """Its tags, and the model's answers."""
    photo = _find(request, photo_id)
    wait_for_answers(photo, wait)
    return _describe(request, photo)


@router.post("/photos/{photo_id}/tags", response={201: schemas.Photo, 409: Refusal, **REFUSALS})
def give_a_human_tag(request: ApiRequest, photo_id: int, given: schemas.NewTag) -> Status:
    """It takes the place of an automatic tag. 409 if a person has already tagged the photo."""
    photo = _find(request, photo_id)
    writes.add_tag(request.auth, photo, given)
    return Status(201, _describe(request, photo))


@router.get("/changes", response={200: schemas.ChangePage, **REFUSALS})
def list_changes(request: ApiRequest, cursor: ChangeCursor = "0-0", limit: Limit = 100) -> Payload:
    """Each photo and question that changed since the cursor, as it stands now. None is ever skipped."""
    later = request.auth.project.answers.changed_since(*map(int, cursor.split("-")))
    found = list(with_details(later)[: limit + 1])
    page = found[:limit]
    return {
        "changes": [change_payload(answer) for answer in page],
        "cursor": f"{page[-1].version}-{page[-1].pk}" if page else cursor,
        "more": len(found) > limit,
    }


def _find(request: ApiRequest, photo_id: int) -> Photo:
    if photo := request.auth.project.photos.filter(pk=photo_id).first():
        return photo
    raise Http404("The project has no such photo.")


def _describe(request: ApiRequest, photo: Photo) -> Payload:
    """Read afresh, since a worker may have finished it, or an admin deleted it, meanwhile."""
    return photo_payloads([_find(request, photo.pk)])[0]
