"""What sets one type of question apart from another. The method, the worker and the queue see only tags.

A new type is a class here, named in `QuestionType` and `KINDS`. A test then asks for its form and its schema.
"""

from collections.abc import Mapping
from typing import Any, Literal

QuestionType = Literal["choice", "noul", "score"]
Sentences = Mapping[str, str]

MOST_TAGS = 255
MOST_LEVELS = 10
YES_NO = {"yes": "true", "y": "true", "1": "true", "no": "false", "n": "false", "0": "false"}


class Choice:
    type: QuestionType = "choice"
    label = "Choice"
    most_tags = MOST_TAGS
    fixed_tags = False
    """Fixed tags cannot be added, renamed or retired, and keep their places on a card."""
    ordered = False

    def criteria(self, written: Any) -> Any:
        """A recipe's `criteria` by tag. This and `sentences` raise ValueError for what does not suit."""
        return written

    def sentences(self, instructions: str, criteria: Sentences) -> Sentences:
        if not 2 <= len(criteria) <= self.most_tags:
            raise ValueError(f"A {self.type} has 2 to {self.most_tags} criteria, not {len(criteria)}")
        return criteria

    def tag_name(self, key: str, sentence: str) -> str:
        """What pages call a tag. Files and the API use the key."""
        return key.replace("_", " ")

    def synonyms(self, sentences: Sentences) -> dict[str, str]:
        """Other names under which a labels file may give a tag."""
        return {}

    def answer(self, sentences: Sentences, probabilities: dict[str, float]) -> dict[str, Any]:
        """The fields that `decide` and the API give for this type."""
        return {"choice": max(probabilities, key=probabilities.__getitem__), "probabilities": probabilities}


class YesNo(Choice):
    type, label, fixed_tags = "noul", "Yes/no", True

    def sentences(self, instructions: str, criteria: Sentences) -> Sentences:
        if strangers := ", ".join(map(repr, criteria.keys() - {"true", "false"})):
            raise ValueError(f"The criteria of a yes/no are 'true' and 'false', not {strangers}")
        return {"true": f"{instructions} Yes.", "false": f"{instructions} No.", **criteria}

    def tag_name(self, key: str, sentence: str) -> str:
        return "Yes" if key == "true" else "No"

    def synonyms(self, sentences: Sentences) -> dict[str, str]:
        return YES_NO

    def answer(self, sentences: Sentences, probabilities: dict[str, float]) -> dict[str, Any]:
        return {"noul": probabilities["true"]}


class Score(Choice):
    type, label, most_tags, fixed_tags, ordered = "score", "Score", MOST_LEVELS, True, True

    def criteria(self, written: Any) -> Any:
        if not isinstance(written, list):
            raise ValueError("The criteria of a score are a list of sentences, lowest level first")
        return {str(level): sentence for level, sentence in enumerate(written)}

    def tag_name(self, key: str, sentence: str) -> str:
        return f"{key}: {sentence}"

    def synonyms(self, sentences: Sentences) -> dict[str, str]:
        # pandas writes a column of levels as decimals as soon as one is missing.
        return {name: level for level, sentence in sentences.items() for name in (sentence, f"{level}.0")}

    def answer(self, sentences: Sentences, probabilities: dict[str, float]) -> dict[str, Any]:
        expected = sum(level * probability for level, probability in enumerate(probabilities.values()))
        return {"score": expected, "probabilities": probabilities, "legend": dict(sentences)}


KINDS: dict[str, Choice] = {kind.type: kind for kind in (Choice(), YesNo(), Score())}
