from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from review.access import ADMINS, ProjectRequest, project_page
from review.choosing import posted_tag
from review.refusals import refusal_as_message, refusal_on
from review.setup.question_forms import MAX_SENTENCE
from tagging import questions
from tagging.models import Tag, TagPolicy
from tagging.thresholds.apply import set_policy


class TagForm(forms.Form):
    key = forms.CharField(label="Name", max_length=questions.MAX_KEY)
    sentence = forms.CharField(
        required=False,
        max_length=MAX_SENTENCE,
        help_text="Describe its photos, as in “a close-up of a wheel and its tyre”.",
    )


class EditTagForm(TagForm):
    policy = forms.ChoiceField(label="Who gives it", choices=TagPolicy, widget=forms.RadioSelect)

    def __init__(self, request: ProjectRequest, tag: Tag) -> None:
        super().__init__(request.POST or None, initial=forms.model_to_dict(tag))
        self.fields["key"].disabled = tag.question.kind.fixed_tags


@project_page(ADMINS)
def new_tag(request: ProjectRequest, pk: int) -> HttpResponse:
    question = get_object_or_404(request.project.questions, pk=pk)
    form = TagForm(request.POST or None)
    if form.is_valid():
        with refusal_on(form):
            tag = questions.add_tag(question, **form.cleaned_data)
            messages.success(request, f"“{tag}” is added. Next, find its first photos.")
            return redirect("tag", request.project.slug, tag.pk)
    return render(request, "setup/new_tag.html", {"question": question, "form": form})


@project_page(ADMINS)
def edit_tag(request: ProjectRequest, pk: int) -> HttpResponse:
    tag = _tag(request, pk)
    form = EditTagForm(request, tag)
    if form.is_valid():
        with refusal_on(form), transaction.atomic():
            if "policy" in form.changed_data:
                set_policy(tag, TagPolicy(form.cleaned_data["policy"]))
            questions.edit_tag(tag, form.cleaned_data["key"], form.cleaned_data["sentence"])
            messages.success(request, f"“{tag}” is saved.")
            return _back(request, tag)
    others = tag.question.tags.live().exclude(pk=pk)
    return render(request, "setup/tag.html", {"tag": tag, "form": form, "others": others})


@project_page(ADMINS)
@require_POST
def merge_tag(request: ProjectRequest, pk: int) -> HttpResponse:
    tag = _tag(request, pk)
    with refusal_as_message(request):
        into = posted_tag(request, tag.question)
        questions.merge_tags(tag, into)
        messages.success(request, f"“{tag}” now counts as “{into}”.")
    return _back(request, tag)


@project_page(ADMINS)
@require_POST
def retire_tag(request: ProjectRequest, pk: int) -> HttpResponse:
    tag = _tag(request, pk)
    with refusal_as_message(request):
        questions.retire_tag(tag)
        messages.success(request, f"“{tag}” is retired. Its human tags stay.")
    return _back(request, tag)


@project_page(ADMINS)
@require_POST
def restore_tag(request: ProjectRequest, pk: int) -> HttpResponse:
    tag = _tag(request, pk)
    with refusal_as_message(request):
        questions.restore_tag(tag)
        messages.success(request, f"“{tag}” is in use again.")
    return _back(request, tag)


def _tag(request: ProjectRequest, pk: int) -> Tag:
    return get_object_or_404(Tag, question__project=request.project, pk=pk)


def _back(request: ProjectRequest, tag: Tag) -> HttpResponse:
    return redirect("question", request.project.slug, tag.question_id)
