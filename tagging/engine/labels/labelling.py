"""What the labels files and the folders say about which photo."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

from tagging.engine.errors import CertoError
from tagging.engine.labels.formats import folders
from tagging.engine.labels.label import Label, LeftOut, loose
from tagging.engine.labels.matching import Matcher, Named
from tagging.engine.labels.reading import read_labels
from tagging.engine.labels.walking import Entry
from tagging.engine.recipe import fold

# The names under which tools leave a labels file among the photos.
LYING_LABELS = re.compile(
    r"(^|/)(labels\.(csv|tsv|xlsx|json|jsonl)|metadata\.(csv|jsonl)|_classes\.csv|annotations\.xml)$",
    re.IGNORECASE,
)


@dataclass
class LabelsFile:
    name: str
    labels: list[Label] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)


@dataclass
class Labelling:
    """Each of its labels has, as its `sha256`, the identity of the photo that it means."""

    labels: list[Label] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)


def read_labels_file(entry: Entry, questions: Collection[str], most: int | None = None) -> LabelsFile:
    """Raises CertoError unless all of it can be read: half a file would hide its disagreements."""
    read = LabelsFile(entry.name)
    entry.check_size()
    with entry.open() as file:
        for found in read_labels(file, entry.name, questions):
            if isinstance(found, Label):
                read.labels.append(found)
            else:
                read.left_out.append(found)
            if most and len(read.labels) + len(read.left_out) > most:
                raise CertoError(f"{entry.name} has more than {most:,} labels; the import command takes it.")
    return read


def read_lying_file(entry: Entry, questions: Collection[str], most: int | None = None) -> LabelsFile:
    """A fault in the file is listed, and does not stop the import."""
    try:
        return read_labels_file(entry, questions, most)
    except CertoError as error:
        return LabelsFile(entry.name, left_out=[LeftOut(entry.name, str(error))])


def match_labels(files: Sequence[LabelsFile], photos: Iterable[Named], folders_in_use: set[str]) -> Labelling:
    labelling = Labelling()
    matcher = Matcher([label for file in files for label in file.labels], photos)
    for file in files:
        folder = file.name.rpartition("/")[0] + "/"
        before = len(labelling.labels)
        labelling.left_out += file.left_out
        for label in file.labels:
            match = matcher.match(label, folder if folder in folders_in_use else "")
            if isinstance(match, LeftOut):
                labelling.left_out.append(match)
            else:
                # The path has served, and a large file's paths take megabytes.
                label.sha256, label.file = match, ""
                labelling.labels.append(label)
        if len(labelling.labels) > before:
            labelling.sources.append(file.name)
    return labelling


def folders_of(photos: Iterable[Named]) -> set[str]:
    """Every folder that has a photo somewhere below it, with its closing slash."""
    holding = {photo.name.rpartition("/")[0] + "/" for photo in photos}
    return {folder[: slash.end()] for folder in holding for slash in re.finditer("/", folder)} - {"/"}


def add_folder_labels(labelling: Labelling, photos: Sequence[Named], is_known: Callable[[str], bool]) -> None:
    """Beside a labels file, folders count only if they are named after tags, unlike `images/` or `2024/`."""
    written = {loose(tag) for tag in {label.tag for label in labelling.labels} if tag}

    @cache
    def is_tag(name: str) -> bool:
        return loose(name) in written or is_known(name)

    labels = folders.read([photo.name for photo in photos], is_tag)
    tags = {name for name in {label.tag for label in labels} if name and is_tag(name)}
    said: dict[str, Label] = {}
    if written or any(label.automatic for label in labelling.labels):
        if not tags:
            return
        said = {label.sha256: label for label in labelling.labels}
    before = len(labelling.labels)
    for photo, label in zip(photos, labels, strict=True):
        other = said.get(photo.identity)
        if (label.tag or label.automatic) and (other is None or _disputes(label, other, tags)):
            label.sha256 = photo.identity
            labelling.labels.append(label)
    if len(labelling.labels) > before:
        labelling.sources.append("folder names")


def _disputes(folder: Label, written: Label, tags: set[str]) -> bool:
    """The file has the last word on whether a person tagged the photo, but not on which tag is right."""
    comparable = folder.tag in tags and bool(written.tag) and not written.question
    return comparable and fold(folder.tag or "") != fold(written.tag or "")
