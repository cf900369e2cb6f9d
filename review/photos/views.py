from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from review.access import ADMINS, EVERYONE, MANAGERS, REVIEWERS, ProjectRequest, project_page
from review.choosing import chosen_question
from review.photos.filters import AnswerFilter, PhotoFilter, is_used, matching_ids
from review.photos.forms import TagForm
from review.photos.gallery import cursor_of, gallery_of
from review.photos.history import standings_of
from tagging.deletion import delete_photo
from tagging.engine.errors import CertoError
from tagging.human_tags import NotYours


@project_page(EVERYONE)
@require_safe
def photos(request: ProjectRequest) -> HttpResponse:
    question = chosen_question(request)
    by_photo = PhotoFilter(request.GET, request.project)
    by_answer = AnswerFilter(request.GET, question, request.role) if question else None
    filtersets = [filterset for filterset in (by_answer, by_photo) if filterset]
    valid = all(filterset.is_valid() for filterset in filtersets)
    ids = matching_ids(by_photo, by_answer, cursor_of(request))
    context = {
        "question": question,
        "by_answer": by_answer,
        "by_photo": by_photo,
        "filtered": any(map(is_used, filtersets)),
        "valid": valid,
        "unfiltered": f"?question={question.pk}" if question else request.path,
        "gallery": gallery_of(request, question, ids if valid else ids.none()),
        "failed": request.project.photos.failed().count(),
        "may_export": request.role in MANAGERS,
        "may_upload": request.role in REVIEWERS,
    }
    return render(request, "photos/list.html", context)


@project_page(EVERYONE)
@require_safe
def photo(request: ProjectRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(request.project.photos.select_related("upload__created_by"), pk=pk)
    context = {
        "photo": found,
        "standings": standings_of(found, request.user, request.role),
        "may_delete": request.role in ADMINS,
    }
    return render(request, "photos/photo.html", context)


@project_page(REVIEWERS)
@require_POST
def tag_photo(request: ProjectRequest, pk: int, question: int) -> HttpResponse:
    answer = get_object_or_404(request.project.answers, photo=pk, question=question)
    try:
        messages.success(request, TagForm(request.POST, answer).save(request.user))
    except NotYours as error:
        raise PermissionDenied(str(error)) from error
    except CertoError as error:
        messages.error(request, str(error))
    return redirect("photo", request.project.slug, pk)


@project_page(ADMINS)
@require_POST
def delete(request: ProjectRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(request.project.photos, pk=pk)
    delete_photo(found)
    messages.success(request, f"“{found.name}” is deleted, with its tags.")
    return redirect("photos", request.project.slug)
