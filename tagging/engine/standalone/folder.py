"""The labelled photos in a folder."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tagging.engine.errors import CertoError
from tagging.engine.labels.label import Label, LeftOut, loose
from tagging.engine.labels.matching import Matcher, Named
from tagging.engine.labels.reading import read_labels
from tagging.engine.labels.walking import walk
from tagging.engine.recipe import Recipe

LABELS = "labels.csv"
NOT_PHOTOS = (".csv", ".json")
UNTAGGED_FOLDERS = ("no label", "unlabeled")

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
    """Tags and groups come from `labels.csv`. A photo that it does not speak for is tagged by its folder."""
    photos = {name: LabelledPhoto(folder / name, group=name) for name in photos_in(folder)}
    said: dict[str, dict[str, set[str]]] = {name: {} for name in photos}
    for name, label in _listed_labels(recipe, folder, list(photos)):
        photos[name].group = label.group or photos[name].group
        for key, spec in recipe.questions.items():
            if loose(label.question) in (loose(key), "") and (label.tag or label.question or not label.group):
                direct = [tag for tag in spec.tags if label.question and loose(tag) == loose(label.tag or "")]
                said[name].setdefault(key, set()).update(direct or _tags_for(recipe, key, label.tag or ""))
    for name, photo in photos.items():
        for key in recipe.questions:
            tags = said[name].get(key, _tags_for(recipe, key, Path(name).parent.name))
            if len(tags) > 1:
                leave_out(LeftOut(name, f"{LABELS} gives it several tags for {key}."))
            elif tags:
                photo.tags[key] = tags.pop()
    labelled = [photo for photo in photos.values() if photo.tags]
    if not labelled:
        raise CertoError(
            f"No photo in {folder} has a tag of the recipe, by its folder's name or in {LABELS}."
        )
    if untagged := [name for name, photo in photos.items() if not photo.tags]:
        leave_out(
            LeftOut(f"{len(untagged):,} files, such as {untagged[0]}", "They have no tag of the recipe.")
        )
    return labelled


def leave_out(item: LeftOut) -> None:
    log.warning("Left out %s: %s", item.place, item.reason)


def _tags_for(recipe: Recipe, key: str, folder: str) -> set[str]:
    tag = recipe.tag_for(key, folder) if folder and loose(folder) not in UNTAGGED_FOLDERS else None
    return {tag} if tag else set()


def _listed_labels(recipe: Recipe, folder: Path, names: list[str]) -> Iterator[tuple[str, Label]]:
    if not (folder / LABELS).exists():
        return
    with (folder / LABELS).open("rb") as file:
        found = list(read_labels(file, LABELS, recipe.questions))
    matcher = Matcher([row for row in found if isinstance(row, Label)], (Named(name, name) for name in names))
    for row in found:
        match = matcher.match(row) if isinstance(row, Label) else row
        if isinstance(match, LeftOut):
            leave_out(match)
        elif isinstance(row, Label):
            yield match, row
