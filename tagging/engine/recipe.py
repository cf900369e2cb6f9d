"""Recipes: the JSON files that name a set of questions, and say which folder means which tag."""

import json
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from tagging.engine.errors import CertoError
from tagging.engine.question import Box, Framing, Method, QuestionSpec
from tagging.engine.question_types import KINDS, QuestionType
from tagging.engine.validation import Text, explain

OTHER_FOLDERS = "*"


def fold(text: str) -> str:
    """The form in which names are compared: without case, outer spaces or a choice of composition."""
    return unicodedata.normalize("NFC", text.strip().casefold())


@dataclass(frozen=True)
class Recipe:
    name: str
    questions: dict[str, QuestionSpec]
    folders: dict[str, dict[str, str]]
    """For each question, folded folder name to tag."""
    ood: dict[str, str]
    """Name to folder of out-of-scope photos."""

    def tag_for(self, question_key: str, folder: str) -> str | None:
        """The tag that a folder of photos means, or None if it means none for this question."""
        tags = self.folders[question_key]
        return tags.get(fold(folder), tags.get(OTHER_FOLDERS))


def read_recipe(path: Path | str) -> Recipe:
    try:
        return parse_recipe(Path(path).read_bytes())
    except OSError as error:
        raise CertoError(f"The recipe {path} cannot be read: {error.strerror}.") from error


def parse_recipe(data: bytes) -> Recipe:
    try:
        written = _Recipe.model_validate(json.loads(data, object_pairs_hook=_without_repeats))
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise CertoError(f"The recipe is not valid JSON at {place}: {error.msg}.") from error
    except (UnicodeDecodeError, RecursionError) as error:
        raise CertoError("The recipe is not JSON text: save it as UTF-8.") from error
    except ValidationError as error:
        raise CertoError(explain(error, "recipe")) from error
    return Recipe(
        name=written.name,
        questions={key: question.spec(key) for key, question in written.questions.items()},
        folders={key: question.folders() for key, question in written.questions.items()},
        ood=written.ood,
    )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would keep the last of two equal keys, and so drop a tag or a question without a word."""
    seen = set()
    for key, _ in pairs:
        if fold(key) in seen:
            raise CertoError(f"The recipe names {key!r} twice in one place (case and outer spaces aside).")
        seen.add(fold(key))
    return dict(pairs)


def _as_tag(value: Any) -> Any:
    """People write the tags `true` and `2` without their quotes."""
    return json.dumps(value) if isinstance(value, int) else value


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(repr, names))


_Text = Annotated[
    Text,
    BeforeValidator(lambda text: unicodedata.normalize("NFC", text) if isinstance(text, str) else text),
]


class _Question(BaseModel):
    # A misspelt `crop` or `labels` would otherwise calibrate something else than was meant.
    model_config = ConfigDict(extra="forbid")

    type: QuestionType
    instructions: _Text
    criteria: dict[_Text, _Text] = {}
    labels: dict[_Text, Annotated[_Text, BeforeValidator(_as_tag)]] | None = None
    method: Method = "certo"
    crop: Box | None = None
    detail: bool = False

    @model_validator(mode="before")
    @classmethod
    def _one_spelling(cls, written: Any) -> Any:
        if not isinstance(written, Mapping):
            return written
        question = {key: value for key, value in written.items() if value is not None}
        if isinstance(kind := question.get("type"), str):
            question["type"] = kind = "noul" if fold(kind) == "yes_no" else fold(kind)
            if kind in KINDS:
                question["criteria"] = KINDS[kind].criteria(question.get("criteria", {}))
        if question.get("labels") == "folder":
            del question["labels"]
        return question

    @field_validator("crop")
    @classmethod
    def _inside_the_photo(cls, crop: Box) -> Box:
        left, top, right, bottom = crop
        if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
            raise ValueError("A crop is [left, top, right, bottom], as shares from 0 to 1, with some area")
        return crop

    @model_validator(mode="after")
    def _tags_suit_the_type(self) -> Self:
        tags = self.sentences()
        if unknown := [tag for tag in (self.labels or {}).values() if fold(tag) not in map(fold, tags)]:
            raise ValueError(f"Its labels name the tag {unknown[0]!r}, but its tags are {_listed(tags)}")
        return self

    def sentences(self) -> Mapping[str, str]:
        return KINDS[self.type].sentences(self.instructions, self.criteria)

    def folders(self) -> dict[str, str]:
        tags = {fold(tag): tag for tag in self.sentences()}
        if self.labels is None:
            return tags
        return {fold(folder): tags[fold(tag)] for folder, tag in self.labels.items()}

    def spec(self, key: str) -> QuestionSpec:
        framing = Framing(self.crop, self.detail)
        return QuestionSpec(key, self.type, self.instructions, self.sentences(), self.method, framing)


class _Recipe(BaseModel):
    name: _Text
    questions: dict[_Text, _Question] = Field(min_length=1)
    ood: dict[_Text, _Text] = {}
