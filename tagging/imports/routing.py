"""Which questions the labels answer, and which questions and tags an import may add."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from tagging.engine.errors import CertoError
from tagging.engine.labels.label import Label, loose
from tagging.engine.labels.vocabulary import Vocabulary
from tagging.engine.question_types import MOST_TAGS, YES_NO
from tagging.engine.recipe import fold
from tagging.questions import MAX_KEY

FIRST_KEY = "tag"
FIRST_WORDING = "What does the photo show?"
# With fewer labels than this, a column in which nothing repeats may still hold tags.
ENOUGH_TO_JUDGE = 20


class WhichQuestion(CertoError):
    """The labels fit several questions equally."""


@dataclass(frozen=True)
class Choices:
    """What the person importing may decide."""

    question: str = ""
    """The question that folder names and a `label` column answer."""
    new_tags: bool = False
    """Add the tags and questions that the project lacks, even where that may be a mistake."""
    recipe: str = ""
    """The name of the recipe whose questions they answer."""


@dataclass
class Column:
    """The labels that name one question, or all those that name none."""

    name: str
    counts: Counter[str] = field(default_factory=Counter)
    exported: bool = False
    """By Certo, so its names are exact."""
    questions: list[Vocabulary] = field(default_factory=list)
    needs_new_tags: bool = False


def route(labels: Sequence[Label], vocabularies: list[Vocabulary], choices: Choices) -> dict[str, Column]:
    """By name. New questions are appended to `vocabularies`, and new tags learned by them."""
    columns = _columns(labels)
    may_add = choices.new_tags or not vocabularies
    for column in columns.values():
        if column.name:
            column.questions = [known for known in vocabularies if known.is_called(column.name)][:1]
    taken = {known.key for column in columns.values() for known in column.questions}
    free = [known for known in vocabularies if known.key not in taken]
    for column in columns.values():
        # A file's only column answers some question, whatever it is called.
        is_loose = not column.name or len(columns) == 1
        if is_loose and choices.question:
            column.questions = [_chosen(column, vocabularies, choices.question, may_add)]
        elif is_loose and not column.questions:
            column.questions = _by_tags(column, free, choices)
        if not column.questions and _holds_tags(column):
            column.needs_new_tags = bool(column.name) and not may_add
            if not column.needs_new_tags:
                column.questions = [_new_question(column, vocabularies, column.name or FIRST_KEY)]
        _grow(column, choices)
    return columns


def _chosen(column: Column, vocabularies: list[Vocabulary], key: str, may_add: bool) -> Vocabulary:
    if named := next((known for known in vocabularies if known.is_called(key)), None):
        return named
    if not may_add:
        keys = ", ".join(known.key for known in vocabularies)
        raise CertoError(f"There is no question “{key}” (questions: {keys}); --new-tags would add it.")
    return _new_question(column, vocabularies, key)


def _columns(labels: Sequence[Label]) -> dict[str, Column]:
    columns: dict[str, Column] = {}
    for label in labels:
        if label.tag != "":
            column = columns.get(label.question) or columns.setdefault(label.question, Column(label.question))
            column.exported |= bool(label.origin)
            if label.tag:
                column.counts[label.tag] += 1
    return columns


def _by_tags(column: Column, vocabularies: list[Vocabulary], choices: Choices) -> list[Vocabulary]:
    if column.name:
        # "Yes" under a column that is called something else is no answer to this project's yes/no question.
        choosing = [known for known in vocabularies if known.can_grow]
        best = _best_fits(column, choosing, least=len(column.counts) // 2 + 1)
    else:
        best = (
            [known for known in vocabularies if choices.recipe and known.recipe == choices.recipe]
            or _best_fits(column, vocabularies, least=1)
            or [known for known in vocabularies if known.recipe or known.can_grow]
        )
        # One set of folders answers all the questions of a recipe.
        if len(recipes := {known.recipe for known in best} - {""}) == 1:
            return [known for known in vocabularies if known.recipe in recipes]
    if len(best) > 1:
        raise WhichQuestion(f"These tags could answer {' or '.join(known.key for known in best)}.")
    return best


def _best_fits(column: Column, vocabularies: list[Vocabulary], least: int) -> list[Vocabulary]:
    fits = [sum(map(known.knows, column.counts)) for known in vocabularies]
    return [known for known, fit in zip(vocabularies, fits, strict=True) if fit == max(least, *fits)]


def _holds_tags(column: Column) -> bool:
    """Unlike a column of dates or a folder for each booking."""
    distinct, total = len({loose(name) for name in column.counts}), column.counts.total()
    repeats = not column.name or column.exported or total < ENOUGH_TO_JUDGE or distinct <= total / 2
    return distinct <= MOST_TAGS and repeats and _is_a_name(column.name or FIRST_KEY)


def _new_question(column: Column, vocabularies: list[Vocabulary], key: str) -> Vocabulary:
    if any(known.is_called(key) for known in vocabularies):
        raise WhichQuestion(f"These tags do not answer the question “{key}”, and need one of their own.")
    instructions = FIRST_WORDING if key == FIRST_KEY else key.replace("_", " ")
    new = Vocabulary(key, instructions=instructions, from_import=True, is_new=True)
    yes_or_no = {"true", "false"} if column.exported else {"true", "false", *YES_NO}
    if column.name and column.counts and yes_or_no.issuperset(map(fold, column.counts)):
        new.type, new.tags, new.synonyms = "noul", {"true": "true", "false": "false"}, YES_NO
    vocabularies.append(new)
    return new


def _grow(column: Column, choices: Choices) -> None:
    """A human tag is for good, so a name that may be a slip becomes a tag only when someone says so."""
    choosing = [known for known in column.questions if known.can_grow]
    unknown = _unknown_names(column)
    if len(choosing) != 1 or not unknown:
        return
    [question] = choosing
    in_use = len(question.tags) - len(question.retired)
    if in_use + len(unknown) > MOST_TAGS:
        return
    same_scheme = question.from_import and any(map(question.knows, column.counts))
    if choices.new_tags or same_scheme or in_use < 2:
        for name in unknown:
            question.learn(name)
    else:
        column.needs_new_tags = True


def _unknown_names(column: Column) -> list[str]:
    """One spelling of each: the commonest."""
    spellings = defaultdict(list)
    for name, _ in column.counts.most_common():
        if _is_a_name(name) and not any(known.meaning(name, bool(column.name)) for known in column.questions):
            spellings[fold(name) if column.exported else loose(name)].append(name)
    chosen = (names[0] if column.exported else " ".join(names[0].split()) for names in spellings.values())
    return sorted(unicodedata.normalize("NFC", name) for name in chosen)


def _is_a_name(name: str) -> bool:
    return bool(loose(name)) and len(name) <= MAX_KEY and " ".join(name.split()).isprintable()
