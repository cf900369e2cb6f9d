"""The labelled photos in a folder."""

import logging
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tagging.engine.errors import CertoError
from tagging.engine.labels.label import Label, LeftOut
from tagging.engine.labels.labelling import (
    LYING_LABELS,
    add_folder_labels,
    folders_of,
    match_labels,
    read_labels_file,
)
from tagging.engine.labels.matching import Named
from tagging.engine.labels.vocabulary import Vocabulary, any_knows, question_names
from tagging.engine.labels.walking import Entry, walk
from tagging.engine.recipe import Recipe

NOT_PHOTOS = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".xml")

log = logging.getLogger(__name__)


@dataclass
class LabelledPhoto:
    path: Path
    group: str
    tags: dict[str, str] = field(default_factory=dict)
    """Question key to tag."""


def photos_in(folder: Path) -> list[str]:
    """The names of the files below `folder` that may be photos."""
    names = []
    for entry in walk(folder):
        if isinstance(entry, LeftOut):
            leave_out(entry)
        elif not entry.name.lower().endswith(NOT_PHOTOS):
            names.append(entry.name)
    return names


def read_folder(recipe: Recipe, folder: Path) -> list[LabelledPhoto]:
    """Folders and labels files are read as in an import, except that a file overrules a folder."""
    questions = [Vocabulary(key, spec.type) for key, spec in recipe.questions.items()]
    for question in questions:
        question.follow(recipe)
    names, labels = _labels_in(folder, questions)
    photos = {name: LabelledPhoto(folder / name, group=name) for name in names}
    said: dict[tuple[str, str], set[str]] = defaultdict(set)
    for label in labels:
        name = label.sha256
        photos[name].group = label.group or photos[name].group
        for question in questions:
            answers_it = not label.question or question.is_called(label.question)
            if label.tag and answers_it and (tag := question.meaning(label.tag, bool(label.question))):
                said[name, question.key].add(tag)
    for (name, key), tags in said.items():
        if len(tags) > 1:
            leave_out(LeftOut(name, f"It is given several tags for {key}."))
        else:
            photos[name].tags[key] = tags.pop()
    labelled = [photo for photo in photos.values() if photo.tags]
    if not labelled:
        raise CertoError(f"No photo in {folder} has a tag of the recipe, by its folder or in a labels.csv.")
    if untagged := [name for name, photo in photos.items() if not photo.tags]:
        leave_out(
            LeftOut(f"{len(untagged):,} files, such as {untagged[0]}", "They have no tag of the recipe.")
        )
    return labelled


def leave_out(item: LeftOut) -> None:
    log.warning("Left out %s: %s", item.place, item.reason)


def _labels_in(folder: Path, questions: list[Vocabulary]) -> tuple[list[str], list[Label]]:
    """No photo has been hashed, so each is known by its name."""
    photos = [Named(name, name) for name in photos_in(folder)]
    lying = (entry for entry in walk(folder) if isinstance(entry, Entry) and LYING_LABELS.search(entry.name))
    files = [read_labels_file(entry, question_names(questions)) for entry in lying]
    for label in (label for file in files for label in file.labels):
        label.sha256 = ""
    labelling = match_labels(files, photos, folders_of(photos))
    written = list(labelling.labels)
    tagged = {label.sha256 for label in written if label.tag}
    add_folder_labels(labelling, photos, partial(any_knows, questions))
    by_folder = [label for label in labelling.labels[len(written) :] if label.sha256 not in tagged]
    for item in labelling.left_out:
        leave_out(item)
    return [photo.name for photo in photos], written + by_folder
