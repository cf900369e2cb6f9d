"""What every reader of labels yields."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime

from tagging.engine.recipe import fold


@dataclass(slots=True)
class Label:
    """What a file says about one photo and one question, in that file's own spelling."""

    place: str
    """Where a person would look for it, such as "row 7"."""
    file: str
    tag: str | None
    """Empty for a photo that no person tagged, and None for a person's "none of these"."""
    question: str = ""
    """Empty if the file does not say."""
    group: str = ""
    automatic: bool = False
    """A model tagged the photo. Its tag is not even read."""
    renamed: bool = False
    """Label Studio rewrote `file` when it was uploaded there."""

    # Certo's own exports say more.
    sha256: str = ""
    tagged_by: str = ""
    tagged_at: datetime | None = None
    origin: str = ""


@dataclass(slots=True)
class LeftOut:
    place: str
    reason: str


Found = Label | LeftOut

# A hyphen joins words only between two of them: "A-" and "-1" are not "A" and "1".
_BETWEEN_WORDS = re.compile(r"[\s_]+|(?<=\w)-(?=\w)")
# Names for a column or field that holds the tag, and says nothing about the question.
_TAG_FIELDS = {"label", "labels", "tag", "tags", "class", "class name", "category", "choice", "choices"}


def loose(name: str) -> str:
    """The form in which "Front left", "front_left" and "FRONT-LEFT" are one name."""
    return _BETWEEN_WORDS.sub(" ", fold(unicodedata.normalize("NFKC", name))).rstrip(".:? ").strip()


def is_tag_field(name: str) -> bool:
    return loose(name) in _TAG_FIELDS


def one_of(place: str, file: str, tags: list[str], question: str = "") -> Found:
    """For tools that allow several tags where Certo takes one."""
    distinct = list(dict.fromkeys(tags))
    if len(distinct) > 1:
        return LeftOut(place, f"It gives {file} several tags ({', '.join(distinct)}), and Certo takes one.")
    return Label(place, file, distinct[0] if distinct else "", question)
