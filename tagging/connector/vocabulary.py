"""Which tag a value of the tag column stands for, and which value to write for a tag."""

from dataclasses import replace

from django.db.models import Count

from tagging.connector.config import Config
from tagging.engine.errors import CertoError
from tagging.engine.recipe import fold
from tagging.imports.vocabulary import vocabularies_of
from tagging.models import Connector, Tag
from tagging.questions import add_tag

# A boolean column of any of the databases takes these.
BOOLEANS = {"true": "1", "false": "0"}


class ColumnVocabulary:
    """The config's `tags` have the first word, then the rows that were read, and then the tags' own names.

    Going by the rows, Certo writes a tag as people there spell it, even after it was renamed here.
    """

    def __init__(self, connector: Connector, config: Config) -> None:
        self._question, self._config = connector.question, config
        [names] = [
            known for known in vocabularies_of(self._question.project) if known.key == self._question.key
        ]
        # A recipe's folders may lump several values into one tag, and then none is right to write for it.
        self._names = replace(names, folders={})

        spellings = [(value, self._named(key)) for value, key in config.tags.items()]
        tags = self._question.tags.in_bulk()
        seen = connector.rows.exclude(tag=None).values_list("value", "tag").annotate(rows=Count("*"))
        spellings += [(value, tags[tag]) for value, tag, _ in seen.order_by("-rows", "value")]
        if not config.tags:
            defaults = BOOLEANS if self._question.type == "noul" else {}
            spellings += [(defaults.get(tag.key, tag.key), tag) for tag in tags.values()]

        self._meanings: dict[str, Tag] = {}
        self._values: dict[int, str] = {}
        for value, tag in spellings:
            if self._meanings.setdefault(fold(value), tag) == tag and value != config.write.empty:
                self._values.setdefault(tag.pk, value)

    def tag_for(self, value: str) -> Tag:
        if fold(value) not in self._meanings:
            if self._config.tags:
                raise CertoError(f"Its value {value!r} is not among the config's [tags].")
            self._meanings[fold(value)] = self._named(value)
        return self._meanings[fold(value)]

    def value_for(self, tag: Tag) -> str:
        if tag.pk not in self._values:
            raise CertoError(f"No value stands for the tag {tag.key!r}; give one under [tags].")
        return self._values[tag.pk]

    def _named(self, name: str) -> Tag:
        """As in an import, a new name makes a new tag unless a recipe or an admin settled the tags."""
        if key := self._names.meaning(name, named=True):
            return self._question.tags.get(key=key)
        if not self._question.from_import:
            raise CertoError(f"The question “{self._question.key}” has no tag {name!r}.")
        tag = add_tag(self._question, name)
        self._names.learn(tag.key)
        return tag
