"""Which tag a value of the tag column stands for, and which value to write for a tag."""

from django.db.models import Count

from tagging.connector.config import Config
from tagging.engine.errors import CertoError
from tagging.engine.recipe import fold
from tagging.models import Connector, Tag
from tagging.questions import add_tag, find_tag

# A boolean column of any of the databases takes the first of each.
YES_NO = {"true": ["1", "t", "y", "yes"], "false": ["0", "f", "n", "no"]}


class Vocabulary:
    """The config's `tags` have the first word, then the rows that were read, and then the tags' own keys.

    Going by the rows, Certo writes a tag as people there spell it, even after it was renamed here.
    """

    def __init__(self, connector: Connector, config: Config) -> None:
        self._question = question = connector.question
        self._open = not config.tags and not config.recipe and question.type == "choice"
        spellings = [(value, self._named(key, config)) for value, key in config.tags.items()]
        self._tags = question.tags.in_bulk()
        seen = connector.rows.exclude(tag=None).values_list("value", "tag").annotate(rows=Count("*"))
        spellings += [(value, self._tags[tag]) for value, tag, _ in seen.order_by("-rows", "value")]
        for tag in [] if config.tags else self._tags.values():
            words = YES_NO[tag.key] if question.type == "noul" else []
            spellings += [(value, tag) for value in [*words, tag.key]]

        self._meanings: dict[str, Tag] = {}
        self._values: dict[int, str] = {}
        for value, tag in spellings:
            if self._meanings.setdefault(fold(value), tag) == tag and value != config.write.empty:
                self._values.setdefault(tag.pk, value)

    def tag_for(self, value: str) -> Tag:
        if fold(value) not in self._meanings:
            if not self._open:
                raise CertoError(
                    f"Its tag {value!r} is none of the question's; say which it is under [tags]."
                )
            self._meanings[fold(value)] = add_tag(self._question, value)
        return self._meanings[fold(value)]

    def value_for(self, tag: Tag) -> str:
        if tag.pk not in self._values:
            raise CertoError(f"No value stands for the tag {tag.key!r}; give one under [tags].")
        return self._values[tag.pk]

    def _named(self, key: str, config: Config) -> Tag:
        if self._question.type == "noul":
            key = next((tag for tag, words in YES_NO.items() if fold(key) in words), key)
        if tag := find_tag(self._question, key):
            return tag
        if config.recipe or self._question.type != "choice":
            raise CertoError(
                f"The config's [tags] name {key!r}, which is not a tag of “{self._question.key}”."
            )
        return add_tag(self._question, key)
