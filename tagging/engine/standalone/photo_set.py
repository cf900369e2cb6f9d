"""A folder's labelled photos, embedded, as the examples of each question."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from tagging.engine.encoder import Encoder
from tagging.engine.errors import CertoError
from tagging.engine.method import Examples, Fit, fit
from tagging.engine.question import QuestionSpec
from tagging.engine.recipe import Recipe
from tagging.engine.standalone.embedding import ByFraming, embed_files
from tagging.engine.standalone.folder import LabelledPhoto, read_folder


@dataclass(frozen=True)
class PhotoSet:
    encoder: Encoder
    questions: Sequence[QuestionSpec]
    photos: Sequence[LabelledPhoto]
    embeddings: dict[Path, ByFraming]

    @classmethod
    def read(cls, encoder: Encoder, recipe: Recipe, folder: Path) -> Self:
        return cls.embed(encoder, list(recipe.questions.values()), read_folder(recipe, folder))

    @classmethod
    def embed(
        cls, encoder: Encoder, questions: Sequence[QuestionSpec], photos: Sequence[LabelledPhoto]
    ) -> Self:
        paths = [photo.path for photo in photos]
        embeddings = embed_files(encoder, paths, [question.framing for question in questions])
        if not embeddings:
            raise CertoError("None of the labelled files is a photo that can be read.")
        return cls(encoder, questions, [photo for photo in photos if photo.path in embeddings], embeddings)

    def only(self, photos: Sequence[LabelledPhoto]) -> Self:
        return type(self)(self.encoder, self.questions, photos, self.embeddings)

    def answering(self, question: QuestionSpec) -> list[LabelledPhoto]:
        return [photo for photo in self.photos if question.key in photo.tags]

    def examples(self, question: QuestionSpec, siblings: Sequence[QuestionSpec] = ()) -> Examples:
        """The question's own examples, which measure, and then those of `siblings`, which only teach."""
        rows = [(photo, asked) for asked in (question, *siblings) for photo in self.answering(asked)]
        position = {tag: index for index, tag in enumerate(question.tags)}
        return Examples(
            embeddings=np.array([self.embeddings[photo.path][asked.framing] for photo, asked in rows]),
            labels=np.array([position[photo.tags[asked.key]] for photo, asked in rows], int),
            groups=np.unique([photo.group for photo, _ in rows], return_inverse=True)[1],
            measures=np.array([asked is question for _, asked in rows], bool),
        )

    def teaching(self, question: QuestionSpec) -> Examples:
        return self.examples(question, [other for other in self.questions if _are_siblings(question, other)])

    def fit(self, question: QuestionSpec) -> Fit:
        sentences = self.encoder.embed_sentences(list(question.sentences.values()))
        return fit(question, sentences, self.teaching(question), self.encoder.threads)


def _are_siblings(one: QuestionSpec, other: QuestionSpec) -> bool:
    """The same thing asked of two crops, such as the digit in each box of a form."""
    crops = {one.framing.crop, other.framing.crop}
    wording = [(each.type, each.instructions, each.sentences, each.framing.detail) for each in (one, other)]
    return len(crops - {None}) == 2 and wording[0] == wording[1]
