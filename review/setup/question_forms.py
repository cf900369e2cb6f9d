from dataclasses import replace
from typing import Any, cast

from django import forms
from django.utils.text import slugify

from tagging.engine.question import Box, Framing, QuestionSpec
from tagging.engine.question_types import MOST_LEVELS, MOST_TAGS, QuestionType
from tagging.engine.recipe import fold
from tagging.models import Question
from tagging.questions import MAX_KEY, sentence_for

MAX_SENTENCE = 1000
EDGES = {"left": 0, "top": 0, "right": 100, "bottom": 100}
DERIVED_KEY = 40


def _edge(name: str) -> forms.FloatField:
    return forms.FloatField(label=f"{name.title()} %", min_value=0, max_value=100, initial=EDGES[name])


class QuestionForm(forms.Form):
    """What can change about a question of any type."""

    instructions = forms.CharField(label="Question", max_length=MAX_SENTENCE)
    method = forms.ChoiceField(
        choices=Question.METHODS, help_text="The other two are simpler, and are there to compare with."
    )
    detail = forms.BooleanField(
        label="Look at fine detail",
        required=False,
        help_text="For small defects that hardly change the whole photo. Each photo takes longer.",
    )
    left, top, right, bottom = map(_edge, EDGES)

    @classmethod
    def of(cls, question: Question, data: Any) -> "QuestionForm":
        crop = {name: round(100 * edge, 8) for name, edge in zip(EDGES, question.crop or (), strict=False)}
        initial = {
            "instructions": question.instructions,
            "method": question.method,
            "detail": question.detail,
        }
        return cls(data, initial=initial | crop)

    @property
    def edges(self) -> list[forms.BoundField]:
        return [self[name] for name in EDGES]

    def clean(self) -> None:
        left, top, right, bottom = (self.cleaned_data.get(name, edge) for name, edge in EDGES.items())
        if left >= right or top >= bottom:
            raise forms.ValidationError(
                "The crop region's left must be less than its right, and top than bottom."
            )

    def spec(self, key: str, type: str) -> QuestionSpec:
        """With no tags, which leaves a question's own as they are."""
        data = self.cleaned_data
        crop = cast(Box, tuple(round(data[name] / 100, 10) for name in EDGES))
        framing = Framing(None if crop == (0, 0, 1, 1) else crop, data["detail"])
        return QuestionSpec(key, cast(QuestionType, type), data["instructions"], {}, data["method"], framing)


class NewQuestionForm(QuestionForm):
    key = forms.CharField(
        required=False,
        max_length=MAX_KEY,
        help_text="Its name in exports and the API. Left empty, it is made from the question.",
    )
    type: QuestionType
    example: str

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.fields["instructions"].widget.attrs["placeholder"] = self.example

    @property
    def tag_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in NewQuestionForm.base_fields]

    def sentences(self) -> dict[str, str]:
        return self.cleaned_data["tags"]

    def new_spec(self) -> QuestionSpec:
        derived = slugify(self.cleaned_data["instructions"], allow_unicode=True)[:DERIVED_KEY]
        key = self.cleaned_data["key"] or derived.strip("-").replace("-", "_") or "question"
        return replace(self.spec(key, self.type), sentences=self.sentences())

    def _lines(self, most: int) -> list[str]:
        lines = [line.strip() for line in self.cleaned_data["tags"].splitlines() if line.strip()]
        if not 2 <= len(lines) <= most:
            raise forms.ValidationError(f"Give 2 to {most}, one on each line; this has {len(lines)}.")
        return lines


class ChoiceForm(NewQuestionForm):
    type, example = "choice", "What does the photo show?"
    tags = forms.CharField(
        help_text="One on each line: its name and, after a colon, a sentence that describes its photos.",
        widget=forms.Textarea(
            {"rows": 7, "placeholder": "front: a van seen from the front\nkeys: a bunch of keys"}
        ),
    )

    def clean_tags(self) -> dict[str, str]:
        sentences: dict[str, str] = {}
        for line in self._lines(MOST_TAGS):
            # Two columns pasted from a spreadsheet come with a tab between them.
            key, _, sentence = (part.strip() for part in line.partition("\t" if "\t" in line else ":"))
            if fold(key) in map(fold, sentences):
                raise forms.ValidationError(f"“{key}” is there twice.")
            sentences[key] = sentence or sentence_for(key)
        return sentences


class YesNoForm(NewQuestionForm):
    type, example = "noul", "Is the vehicle damaged?"
    yes = forms.CharField(
        label="A photo for which the answer is yes",
        max_length=MAX_SENTENCE,
        widget=forms.TextInput({"placeholder": "a car with a dent or a scratch"}),
    )
    no = forms.CharField(
        label="A photo for which the answer is no",
        max_length=MAX_SENTENCE,
        widget=forms.TextInput({"placeholder": "a car in good condition"}),
    )

    def sentences(self) -> dict[str, str]:
        return {"true": self.cleaned_data["yes"], "false": self.cleaned_data["no"]}


class ScoreForm(NewQuestionForm):
    type, example = "score", "How dirty is the vehicle?"
    tags = forms.CharField(
        label="Levels",
        help_text="One sentence on each line, lowest level first. They become the tags 0, 1, 2 and so on.",
        widget=forms.Textarea({"rows": 5, "placeholder": "a clean car\na dusty car\na car covered in mud"}),
    )

    def clean_tags(self) -> dict[str, str]:
        return {str(level): sentence for level, sentence in enumerate(self._lines(MOST_LEVELS))}


NEW_QUESTION_FORMS: dict[str, type[NewQuestionForm]] = {
    form.type: form for form in (ChoiceForm, YesNoForm, ScoreForm)
}
