"""Sending photos, a file to a request."""

from dataclasses import asdict
from itertools import islice
from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from review.access import REVIEWERS, ProjectRequest, project_page
from review.projects.progress import progress_of
from tagging.engine.decoding import MAX_BYTES, MAX_PIXELS
from tagging.engine.errors import CertoError
from tagging.engine.labels.label import LeftOut
from tagging.engine.labels.walking import Entry
from tagging.files import sha256_of
from tagging.imports import from_page
from tagging.ingest import MAX_REFERENCE
from tagging.models import Answer, Priority, Role, Status, Upload
from tagging.models.answer import WAITING

LEFT_OUT_SHOWN = 20
WAITING_SHOWN = 10


class FileForm(forms.Form):
    """The page sends only the name and size of a file that it knows to be too large."""

    file = forms.FileField(required=False, allow_empty_file=True)
    name = forms.CharField(required=False, strip=False)
    size = forms.IntegerField(required=False, min_value=0)
    reference = forms.CharField(required=False, max_length=MAX_REFERENCE)

    def entry(self) -> Entry:
        file, name = self.cleaned_data["file"], self.cleaned_data["name"].replace("\\", "/").lstrip("/")
        if file is None:
            return Entry(name, self.cleaned_data["size"] or 0, "", _not_sent)
        # Phones call every new photo image.jpg, so only the content tells two files apart.
        return Entry(name or file.name, file.size, sha256_of(file.file), lambda: file.file)


def _not_sent() -> Any:
    raise CertoError("The file could not be read on the device that sent it.")


def uploads_of(request: ProjectRequest) -> QuerySet[Upload]:
    """Those made on this page: an admin's to see, and otherwise only the sender's own new photos."""
    uploads = request.project.uploads.filter(source="")
    if request.role == Role.ADMIN:
        return uploads
    return uploads.filter(created_by=request.user, priority=Priority.FRESH)


def start(request: ProjectRequest, history: bool) -> JsonResponse:
    upload = request.project.uploads.create(
        name=f"From {request.user.get_username()}",
        created_by=request.user,
        priority=Priority.BULK if history else Priority.FRESH,
        waiting=history,
    )
    return JsonResponse({"url": reverse("upload_detail", args=[request.project.slug, upload.pk])}, status=201)


def show(request: ProjectRequest, history: bool, upload: Upload | None = None) -> HttpResponse:
    is_admin = request.role == Role.ADMIN
    waiting = uploads_of(request).filter(waiting=True).order_by("-pk")
    context = {
        "upload": upload,
        "history": history,
        "is_admin": is_admin,
        "waiting": waiting[:WAITING_SHOWN] if is_admin and not upload else [],
        "max_bytes": MAX_BYTES,
        "max_archive_bytes": from_page.MAX_ARCHIVE_BYTES if is_admin else 0,
        "megabytes": MAX_BYTES // 10**6,
        "megapixels": MAX_PIXELS // 10**6,
        "archive_gigabytes": from_page.MAX_ARCHIVE_BYTES // 10**9,
        "max_reference": MAX_REFERENCE,
    }
    return render(request, "upload/page.html", context)


@project_page(REVIEWERS)
@require_http_methods(["GET", "HEAD", "POST"])
def page(request: ProjectRequest) -> HttpResponse:
    return start(request, history=False) if request.method == "POST" else show(request, history=False)


@project_page(REVIEWERS)
@require_GET
def detail(request: ProjectRequest, pk: int) -> HttpResponse:
    upload = get_object_or_404(uploads_of(request), pk=pk)
    return show(request, upload.priority == Priority.BULK, upload)


@project_page(REVIEWERS)
@require_POST
def receive(request: ProjectRequest, pk: int) -> JsonResponse:
    upload = get_object_or_404(
        uploads_of(request).filter(Q(waiting=True) | Q(priority=Priority.FRESH)), pk=pk
    )
    form = FileForm(request.POST, request.FILES)
    if not form.is_valid():
        reason = " ".join(f"Its {name}: {errors[0]}" for name, errors in form.errors.items())
        return JsonResponse(asdict(from_page.Receipt(left_out=1, reason=reason)), status=422)
    entry = form.entry()
    if from_page.is_archive(entry.name) and request.role != Role.ADMIN:
        refusal = LeftOut(entry.name, "Only an admin can upload an archive; send the photos themselves.")
        from_page.leave_out(upload, [refusal])
        return JsonResponse(asdict(from_page.Receipt(left_out=1, reason=refusal.reason)))
    return JsonResponse(asdict(from_page.take(upload, entry, form.cleaned_data["reference"])))


@project_page(REVIEWERS)
@require_GET
def outcome(request: ProjectRequest, pk: int) -> HttpResponse:
    upload = get_object_or_404(uploads_of(request), pk=pk)
    answers = Answer.objects.filter(photo__upload=upload)
    waiting = answers.filter(WAITING).values("photo")
    # To a reviewer, a photo awaiting audit must look open even if it has an automatic tag.
    automatic = answers.automatic().exclude(photo__in=waiting).values("photo")
    context = {
        "upload": upload,
        "progress": progress_of(request.project, upload),
        "added": upload.photos.exclude(status=Status.FAILED).count(),
        "automatic": automatic.distinct().count(),
        "waiting": waiting.distinct().count(),
        "history": upload.priority == Priority.BULK,
        "left_out": list(islice(from_page.left_out_of(upload), LEFT_OUT_SHOWN)),
        "has_questions": request.project.questions.exists(),
        "is_admin": request.role == Role.ADMIN,
    }
    return render(request, "upload/outcome.html", context)
