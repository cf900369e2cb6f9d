"""What is asked of every photo, and which part of the photo answers it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from tagging.engine.question_types import KINDS, Choice, QuestionType

Method = Literal["certo", "blended", "plain"]
Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Framing:
    """How a photo is shown to the encoder. Questions with equal framings share one embedding."""

    crop: Box | None = None
    """Left, top, right and bottom, as shares of the upright photo's width and height."""
    detail: bool = False
    """Look at patches too, for differences that are too small to move the whole photo's embedding."""

    @property
    def key(self) -> str:
        """The name under which this framing's embeddings are stored."""
        region = ",".join(f"{edge:g}" for edge in self.crop) if self.crop else "whole"
        return f"{region}+detail" if self.detail else region


@dataclass(frozen=True)
class QuestionSpec:
    key: str
    type: QuestionType
    instructions: str
    sentences: Mapping[str, str]
    """Tag to sentence. Its order is the order of every array's tag axis."""
    method: Method = "certo"
    framing: Framing = Framing()

    @property
    def kind(self) -> Choice:
        return KINDS[self.type]

    @property
    def tags(self) -> list[str]:
        return list(self.sentences)
