"""Writing tags back: into empty cells, and over Certo's own earlier values. Never over anything else."""

from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Coalesce

from tagging.connector.column import Refused, TagColumn
from tagging.connector.queries import tag_value
from tagging.connector.summary import Act, Summary
from tagging.connector.vocabulary import ColumnVocabulary
from tagging.engine.errors import CertoError
from tagging.models import Answer, Connector, LiveRow, Outcome, Tag

# A value that the database has refused this often is not offered to it again in the same run.
MOST_REFUSALS = 3


@dataclass(frozen=True)
class Step:
    row: LiveRow
    tag: Tag | None
    value: str
    """Blank, with no tag, to take Certo's value back."""

    @property
    def act(self) -> Act:
        if not self.value:
            return Act.TAKE_BACK
        return Act.REPLACE if self.row.value else Act.FILL

    def __str__(self) -> str:
        before, after = (repr(value) if value else "empty" for value in (self.row.value, self.value))
        return f"Row {self.row.key}: {before} -> {after}"


def steps_to_take_back(connector: Connector) -> Iterator[Step]:
    for pk in list(connector.rows.filter(ours=True).order_by("pk").values_list("pk", flat=True)):
        yield Step(LiveRow.objects.get(pk=pk), None, "")


def steps_to_catch_up(
    connector: Connector, vocabulary: ColumnVocabulary, offered: Container[int], summary: Summary
) -> Iterator[Step]:
    """Of the empty rows, only those `offered` by the untagged query are filled.

    Each step is worked out only when it is asked for, since people go on answering during a long run.
    """
    rows = connector.rows.filter(photo__answers__question=connector.question)
    compared = rows.annotate(held=Coalesce("tag", 0), wanted=Coalesce("photo__answers__tag", 0))
    for pk in list(compared.exclude(held=F("wanted")).order_by("pk").values_list("pk", flat=True)):
        row = LiveRow.objects.select_related("tag").get(pk=pk)
        answers = connector.question.answers.filter(photo=row.photo_id).select_related("tag", "human_tag")
        if (answer := answers.first()) and (row.value or pk in offered):
            try:
                if _may_change(row, answer):
                    yield Step(row, answer.tag, vocabulary.value_for(answer.tag) if answer.tag else "")
            except CertoError as error:
                summary.note(row.key, error)


def _may_change(row: LiveRow, answer: Answer) -> bool:
    """Raises CertoError where Certo and a person in the live system disagree."""
    if row.tag_id == answer.tag_id or (answer.tag and answer.tag.retired):
        return False
    if row.ours:
        return True
    if row.value:
        if row.tag and answer.source and row.tag.standing_id != answer.tag_id:
            here = repr(answer.tag.key) if answer.tag else "none of these"
            raise CertoError(f"It says {row.value!r} and Certo says {here}; both stay as they are.")
        return False
    if row.cleared_at and not (answer.human_tag and answer.human_tag.created_at > row.cleared_at):
        raise CertoError("A person emptied its tag, so only a later human tag will fill it.")
    return True


@dataclass
class Writer:
    column: TagColumn
    empty: str
    summary: Summary
    _refusals: Counter[str] = field(default_factory=Counter)

    def has_given_up_on(self, step: Step) -> bool:
        return self._refusals[step.value] >= MOST_REFUSALS

    def take(self, step: Step) -> None:
        try:
            done = self._write(step)
        except Refused as error:
            self._refusals[step.value] += 1
            self.summary.refusal = str(error)
            self.summary.note(step.row.key, f"The database refused {step.value!r}: {error}.")
            return
        if done:
            self.summary.count(step.act, str(step))
        else:
            self.summary.overtaken += 1

    def _write(self, step: Step) -> bool:
        row = step.row
        cells = self.column.read(row.key)
        if not cells or tag_value(cells[0], self.empty) != row.value:
            return False
        # Saved first. If the run dies now, the next one cannot tell Certo's value from the same value given
        # by a person, so the entry stays unsure: that value is then neither learned nor ever changed.
        entry = row.ledger.create(
            sha256=row.photo.sha256 if row.photo else "", before=row.value, after=step.value
        )
        entry_row = row.ledger.filter(pk=entry.pk)
        try:
            done = self.column.swap(row.key, cells[0], step.value or row.empty_value)
        except Refused:
            entry_row.update(outcome=Outcome.MISSED)
            raise
        with transaction.atomic():
            entry_row.update(outcome=Outcome.DONE if done else Outcome.MISSED)
            if done:
                empty_value = row.empty_value if row.value else cells[0]
                LiveRow.objects.filter(pk=row.pk).update(
                    value=step.value, tag=step.tag, ours=bool(step.value), empty_value=empty_value
                )
        return done
