"""Which tag of a question a name in a folder or a file means."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tagging.engine.labels.label import loose
from tagging.engine.question_types import KINDS, QuestionType
from tagging.engine.recipe import OTHER_FOLDERS, Recipe, fold


@dataclass
class Vocabulary:
    """A question as it will stand once the import has added its recipe and its new tags."""

    key: str
    type: QuestionType = "choice"
    instructions: str = ""
    tags: dict[str, str] = field(default_factory=dict)
    """Each tag's key, to the key of the tag that it counts as today."""
    retired: set[str] = field(default_factory=set)
    synonyms: dict[str, str] = field(default_factory=dict)
    folders: dict[str, str] = field(default_factory=dict)
    """A recipe's map, or else the names under which earlier imports made tags that may since be renamed."""
    recipe: str = ""
    from_import: bool = False
    is_new: bool = False
    new_tags: list[str] = field(default_factory=list)

    @property
    def can_grow(self) -> bool:
        return not KINDS[self.type].fixed_tags

    def is_called(self, name: str) -> bool:
        return loose(name) in (loose(self.key), loose(self.instructions))

    def knows(self, name: str) -> bool:
        return bool(self._own(name) or _look_up(self.folders, name))

    def meaning(self, name: str, named: bool) -> str | None:
        """The key of the tag that a label means, if any. `named` says whether it names this question."""
        return self._tag_of_answer(name) if named else self._tag_of_folder(name)

    def _tag_of_folder(self, name: str) -> str | None:
        mapped, own = _look_up(self.folders, name), self._own(name)
        if self.from_import:
            return own or mapped
        return mapped or own or self.folders.get(OTHER_FOLDERS)

    def _tag_of_answer(self, name: str) -> str | None:
        # Under a map such as {"1": "0", "2": "1"}, reading some names one way and some the other is wrong.
        shifts = any(self._own(folder) not in (None, tag) for folder, tag in self.folders.items())
        return self._own(name) or (None if shifts else _look_up(self.folders, name))

    def learn(self, name: str) -> None:
        self.tags[name] = name
        self.new_tags.append(name)

    def follow(self, recipe: Recipe) -> None:
        spec, folders = recipe.questions[self.key], recipe.folders[self.key]
        existing = {fold(key): standing for key, standing in self.tags.items()}
        keys = {key: existing.get(fold(key), key) for key in spec.sentences}
        self.tags |= {key: key for key in spec.sentences if fold(key) not in existing}
        self.instructions, self.recipe, self.from_import = spec.instructions, recipe.name, False
        self.folders = {folder: keys[tag] for folder, tag in folders.items()}
        self.synonyms = KINDS[self.type].synonyms(spec.sentences)

    def _own(self, name: str) -> str | None:
        return _look_up(self.tags, name) or _look_up(self.synonyms, name)


def question_names(vocabularies: list[Vocabulary]) -> list[str]:
    return [name for known in vocabularies for name in (known.key, known.instructions) if name]


def any_knows(vocabularies: list[Vocabulary], name: str) -> bool:
    return any(known.knows(name) for known in vocabularies)


def _look_up(tags: Mapping[str, str], name: str) -> str | None:
    """A looser spelling counts only where it can mean one tag."""
    for spell in (fold, loose):
        wanted = spell(name)
        if meant := {tag for key, tag in tags.items() if spell(key) == wanted}:
            return meant.pop() if len(meant) == 1 else None
    return None
