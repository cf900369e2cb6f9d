"""What the reviewer's pages send."""

from typing import Any

from django import forms
from django.http import QueryDict

from review.access import ProjectRequest
from review.queue.answering import Given
from review.queue.dealing import Wanted
from review.queue.waiting import Queue, Reason
from tagging.engine.errors import CertoError
from tagging.models import Project, Tag

MOST_IDS = 500
MOST_DEALT = 10


class IdsField(forms.Field):
    widget = forms.MultipleHiddenInput
    one = forms.IntegerField(min_value=1, max_value=2**63 - 1)

    def to_python(self, value: Any) -> list[int]:
        if len(value) > MOST_IDS:
            raise forms.ValidationError(f"At most {MOST_IDS} photos can be sent at once.")
        return list(dict.fromkeys(map(self.one.clean, value)))


class OwnedField(forms.ModelChoiceField):
    """A question, tag or upload, which a ProjectForm limits to its project's."""

    def __init__(self, required: bool = True) -> None:
        super().__init__(None, required=required)


class ProjectForm(forms.Form):
    def __init__(self, project: Project, data: QueryDict) -> None:
        super().__init__(data)
        self.project = project
        owned = {
            "question": project.questions.all(),
            "tag": Tag.objects.filter(question__project=project).select_related("question"),
            "upload": project.uploads.all(),
        }
        for name, field in self.fields.items():
            if isinstance(field, OwnedField):
                field.queryset = owned[name]

    def checked(self) -> dict[str, Any]:
        if not self.is_valid():
            name, [problem, *_] = next(iter(self.errors.items()))
            raise CertoError(f"That was not saved, because of its {name.replace('_', ' ')}: {problem}")
        return self.cleaned_data


class QueueForm(ProjectForm):
    """The filters, and what the page holds. Whatever is invalid is left out, so an old link still works."""

    reason = forms.ChoiceField(choices=[("", "Any reason"), *Reason.choices], required=False)
    tag = OwnedField(required=False)
    upload = OwnedField(required=False)
    held = IdsField(required=False)
    turn = forms.IntegerField(min_value=0, required=False)
    count = forms.IntegerField(min_value=0, max_value=MOST_DEALT, required=False)

    @classmethod
    def of(cls, request: ProjectRequest) -> "QueueForm":
        data = request.GET.copy()
        data.update(request.POST)
        return cls(request.project, data)

    def queue(self) -> Queue:
        return Queue(self.project, self._valid("reason") or "", self._valid("tag"), self._valid("upload"))

    def wanted(self) -> Wanted:
        count = self._valid("count")
        return Wanted(1 if count is None else count, self._valid("held") or [], self._valid("turn") or 0)

    def _valid(self, name: str) -> Any:
        return None if name in self.errors else self.cleaned_data[name]


class AnswerForm(ProjectForm):
    request_key = forms.UUIDField()
    question = OwnedField()
    tag = OwnedField(required=False)
    photo = IdsField(required=False)
    offered = IdsField(required=False)
    seconds = forms.FloatField(min_value=0, required=False)

    def clean_tag(self) -> Tag | None:
        # An empty tag is the answer "none of these". A missing one is no answer.
        if "tag" not in self.data:
            raise forms.ValidationError("Choose a tag, or “None of these”.")
        return self.cleaned_data["tag"]

    def given(self) -> Given:
        data = self.checked()
        unticked = [pk for pk in data["offered"] if pk not in data["photo"]]
        return Given(
            data["request_key"], data["question"], data["tag"], data["photo"], data["seconds"], unticked
        )


class PhotosForm(ProjectForm):
    photo = IdsField()


class UndoForm(PhotosForm):
    request_key = forms.UUIDField()


class RotateForm(PhotosForm):
    turns = forms.IntegerField(min_value=0, max_value=3)
