"""What the endpoints take and give. Their descriptions are the OpenAPI docs."""

from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from ninja import Field
from pydantic import BaseModel, ConfigDict, Json, WithJsonSchema

from review.api.waiting import LONGEST_WAIT
from tagging.engine.question_types import QuestionType

# PostgreSQL refuses NUL in any text.
Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]
QuestionKey = Annotated[
    Text, Field(max_length=100, description="A question's key. A project with one question needs none.")
]
# Described as plain text, since Swagger UI asks for a file wherever a media type is named.
TagsInForm = Annotated[Json[dict[Text, Text]], WithJsonSchema({"type": "string"})]
Wait = Annotated[float, Field(ge=0, le=LONGEST_WAIT, description="Seconds to wait for the answers.")]
Limit = Annotated[int, Field(ge=1, le=500)]


class Refusal(BaseModel):
    detail: str = Field(description="One sentence that names the cause.")


REFUSALS = {frozenset({400, 401, 403, 404, 422}): Refusal}


class NewPhoto(BaseModel):
    name: Text = Field("", max_length=1000, description="By default, the file's name.")
    reference: Text = Field("", max_length=200, description="Such as a booking. It groups photos.")
    tags: TagsInForm = Field(
        "{}",
        validate_default=True,
        description='Tags that people already gave it, as JSON: `{"QUESTION": "TAG"}`.',
    )


class NewTag(BaseModel):
    # A misspelt field would otherwise be dropped without a word.
    model_config = ConfigDict(extra="forbid")

    question: QuestionKey = ""
    tag: Text | None = Field(max_length=100, description="A tag's key, or null for “none of these”.")
    author: Text = Field("", max_length=200, description="Who gave it. By default, the token's name.")
    request_key: UUID | None = Field(None, description="Makes it safe to repeat: a repeat is no conflict.")


class Suggestion(BaseModel):
    margin: float = Field(description="The probability of the best tag minus that of the second.")
    confidence: float = Field(description="How close the photo is to the labelled ones; not a probability.")
    abstain: bool = Field(description="The photo is too unlike the labelled ones to answer.")
    calibrated: bool = Field(description="False while the probabilities do not rest on human tags.")


class ChoiceAnswer(Suggestion):
    type: Literal["choice"]
    choice: str
    probabilities: dict[str, float]


class YesNoAnswer(Suggestion):
    type: Literal["noul"]
    noul: float = Field(description="The probability of yes.")


class ScoreAnswer(Suggestion):
    type: Literal["score"]
    score: float = Field(description="The expected level.")
    probabilities: dict[str, float]
    legend: dict[str, str]


AnyAnswer = ChoiceAnswer | YesNoAnswer | ScoreAnswer


class StandingTag(BaseModel):
    tag: str | None = Field(description="Null while it is open, and if a person said “none of these”.")
    source: Literal["human", "auto"] | None = Field(description="Null while it is open.")
    tagged_by: str | None
    tagged_at: datetime | None
    awaiting_audit: bool = Field(description="Do not show the answer to whoever reviews in Certo.")


class PhotoIdentity(BaseModel):
    id: int
    name: str
    reference: str
    sha256: str


class Photo(PhotoIdentity):
    created_at: datetime
    status: Literal["pending", "ready", "failed"]
    failure: str | None
    tags: dict[str, StandingTag] = Field(description="By question: the tag to act on.")
    answers: dict[str, AnyAnswer] = Field(description="By question: the model's answer, once it has one.")


class Change(StandingTag):
    photo: PhotoIdentity
    question: str
    answer: AnyAnswer | None


class Page(BaseModel):
    cursor: str = Field(description="Send it back to get what follows, now or at any later time.")
    more: bool = Field(description="Whether more follows already.")


class PhotoPage(Page):
    photos: list[Photo]


class ChangePage(Page):
    changes: list[Change]


class Question(BaseModel):
    key: str
    type: QuestionType
    instructions: str
    tags: dict[str, str] = Field(description="Each tag's key, and its sentence.")
    threshold: float | None = Field(description="The lowest margin that is tagged automatically, if any is.")
    paused: str | None = Field(description="Why audits stopped automatic tagging, if they have.")


class Project(BaseModel):
    slug: str
    name: str
    questions: list[Question]


class CurvePoint(BaseModel):
    margin: float
    tagged: int
    right: int
    accuracy: float | None
    at_least: float = Field(description="The one-sided 95% lower bound on the accuracy.")
    coverage: float


class Curve(BaseModel):
    question: str
    threshold: float | None
    held_out: int = Field(description="How many imported or audited photos it was measured on.")
    points: list[CurvePoint]
