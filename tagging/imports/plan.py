"""The second step: what an import would do. It only reads, so it is also the preview."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models.functions import Coalesce
from more_itertools import chunked

from tagging.engine.labels.label import Label, LeftOut
from tagging.engine.labels.labelling import Labelling
from tagging.engine.labels.matching import Named
from tagging.engine.labels.vocabulary import Vocabulary
from tagging.imports.routing import Choices, Column, route
from tagging.ingest import MAX_REFERENCE, printable
from tagging.models import HumanTag, Project


class Given(NamedTuple):
    label: Label
    tag: str | None
    """The tag's key, or None for "none of these"."""
    understood: bool = True


@dataclass
class Plan:
    questions: list[Vocabulary]
    sources: list[str]
    """Where the labels come from."""
    left_out: list[LeftOut]
    photos: list[str] = field(default_factory=list)
    """The hash of each photo that is imported or labelled."""
    new_photos: int = 0
    duplicates: int = 0
    tags: dict[str, dict[str, Given]] = field(default_factory=lambda: defaultdict(dict))
    """The human tags to give, by question and then by photo."""
    groups: dict[str, str] = field(default_factory=dict)
    """By photo, for those that have none yet."""
    already_tagged: int = 0
    automatic: int = 0
    needs_new_tags: bool = False

    @property
    def tag_count(self) -> int:
        return sum(map(len, self.tags.values()))

    def counts(self, question: str) -> Counter[str | None]:
        return Counter(given.tag for given in self.tags[question].values())


def make_plan(
    project: Project,
    photos: Sequence[Named],
    labelling: Labelling,
    questions: list[Vocabulary],
    choices: Choices,
) -> Plan:
    plan = Plan(questions, labelling.sources, labelling.left_out)
    hashes = dict.fromkeys(photo.identity for photo in photos)
    plan.duplicates = len(photos) - len(hashes)
    plan.photos = list(hashes | dict.fromkeys(label.sha256 for label in labelling.labels))
    plan.automatic = len({label.sha256 for label in labelling.labels if label.automatic})
    columns = route(labelling.labels, questions, choices)
    plan.needs_new_tags = any(column.needs_new_tags for column in columns.values())
    _collect_tags(plan, labelling.labels, columns)
    _collect_groups(plan, labelling.labels)
    plan.new_photos = len(plan.photos)
    for batch in chunked(plan.photos if project.pk else [], 500):
        _compare_with_project(plan, project, batch)
    for question in questions:
        _leave_out_retired(plan, question)
    return plan


def _collect_tags(plan: Plan, labels: Sequence[Label], columns: dict[str, Column]) -> None:
    readings = {
        (column.name, name): _reading(column, name)
        for column in columns.values()
        for name in (*column.counts, None)
    }
    disputes: dict[tuple[str, str], list[Given]] = {}
    for label in labels:
        if label.tag == "":
            continue
        tags, problem = readings[label.question, label.tag]
        if problem:
            plan.left_out.append(LeftOut(label.place, problem))
        for question, tag in tags.items():
            given = Given(label, tag, not problem)
            first = plan.tags[question].setdefault(label.sha256, given)
            if first.tag != tag or (question, label.sha256) in disputes:
                disputes.setdefault((question, label.sha256), [first]).append(given)
    for (question, sha256), sides in disputes.items():
        del plan.tags[question][sha256]
        plan.left_out += _disagreements(sides)
    for question, by_photo in plan.tags.items():
        plan.tags[question] = {sha256: given for sha256, given in by_photo.items() if given.understood}


def _reading(column: Column, name: str | None) -> tuple[dict[str, str | None], str]:
    """The tag that a name means for each question, or what is wrong with it.

    A name that means nothing is still returned, since it disagrees with any other label of its photo.
    """
    keys = [question.key for question in column.questions]
    if not keys:
        what = f"The project has no question “{column.name}”." if column.name else "These cannot all be tags."
        return {}, what
    if name is None:
        return dict.fromkeys(keys), ""
    tags = {question.key: question.meaning(name, bool(column.name)) for question in column.questions}
    if meant := {key: tag for key, tag in tags.items() if tag}:
        return dict(meant), ""
    return dict.fromkeys(keys, name), f"“{name[:200]}” is not a tag of {' or '.join(keys)}."


def _disagreements(sides: list[Given]) -> Iterator[LeftOut]:
    one = sides[0]
    another = next(side for side in sides if side.tag != one.tag)
    for side in sides:
        other = another if side.tag == one.tag else one
        if side.understood:
            reason = f"It says {_quoted(side.tag)}, but {other.label.place} says {_quoted(other.tag)}"
            yield LeftOut(side.label.place, f"{reason} of the same photo.")


def _collect_groups(plan: Plan, labels: Sequence[Label]) -> None:
    for label in labels:
        if len(label.group) > MAX_REFERENCE:
            plan.left_out.append(
                LeftOut(label.place, f"Its group is longer than {MAX_REFERENCE} characters.")
            )
        elif label.group:
            plan.groups.setdefault(label.sha256, printable(label.group))


def _compare_with_project(plan: Plan, project: Project, hashes: list[str]) -> None:
    known = project.photos.filter(sha256__in=hashes).values_list("pk", "sha256", "reference")
    hash_of = {}
    for pk, sha256, reference in known:
        hash_of[pk] = sha256
        if reference:
            plan.groups.pop(sha256, None)
    plan.new_photos -= len(hash_of)
    history = HumanTag.objects.filter(photo__in=hash_of).order_by("-pk")
    fields = ("photo", "question__key", Coalesce("tag__merged_into__key", "tag__key"), "ended_at")
    for photo, question, tag, ended_at in history.values_list(*fields):
        given = plan.tags[question].get(hash_of[photo])
        if given is None or (ended_at and tag != given.tag):
            continue
        del plan.tags[question][hash_of[photo]]
        if ended_at:
            plan.left_out.append(LeftOut(given.label.place, f"A person took {_quoted(tag)} off this photo."))
        elif tag != given.tag:
            plan.left_out.append(overruled(given, tag))
        else:
            plan.already_tagged += 1


def _leave_out_retired(plan: Plan, question: Vocabulary) -> None:
    by_photo = plan.tags[question.key]
    for sha256 in [sha256 for sha256, given in by_photo.items() if given.tag in question.retired]:
        given = by_photo.pop(sha256)
        plan.left_out.append(LeftOut(given.label.place, f"The tag {_quoted(given.tag)} is retired."))


def overruled(given: Given, standing: str | None) -> LeftOut:
    reason = f"It says {_quoted(given.tag)}, but the photo already has the human tag {_quoted(standing)}."
    return LeftOut(given.label.place, reason)


def _quoted(tag: str | None) -> str:
    return f"“{tag or 'none of these'}”"
