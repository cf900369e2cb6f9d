"""A folder for each tag: `TAG/photo.jpg`, perhaps below a wrapping folder and `train/` or `test/`."""

import re
from collections.abc import Callable, Collection
from posixpath import commonpath

from tagging.engine.labels.label import Label, loose

SPLITS = {"train", "training", "valid", "validation", "val", "test"}
CONTAINER = re.compile(
    r"(photo|image|img|picture|upload|file)s?|data(set)?|dcim|camera|\d{3}\w{5}|[\d .]{4,}"
)
UNTAGGED = "_unlabeled"
NONE_OF_THESE = "_none_of_these"
NOT_TAGS = {loose(name) for name in (UNTAGGED, NONE_OF_THESE, "no_label", "unlabelled", "untagged")}
# Certo's export marks the file itself, so that the mark survives however the folders are moved or zipped.
AUTOMATIC_MARK = ".certo-auto"

Folders = tuple[str, ...]


def read(names: Collection[str], is_tag: Callable[[str], bool]) -> list[Label]:
    """A label for each of these paths. `is_tag` says whether a folder's name is already known as a tag."""
    folders = {folder: _parts(folder) for folder in map(_folder, names)}
    shared = len(_parts(commonpath(["/".join(parts) for parts in folders.values() if parts] or [""])))
    only_splits = all(loose(parts[shared]) in SPLITS for parts in folders.values() if parts[shared:])
    alone = len(set(filter(None, folders.values()))) == 1
    tags = {}
    for folder, parts in folders.items():
        # The one folder that holds every photo is a tag only if it is not just where photos are kept.
        start = len(parts) - 1 if alone and parts and not _is_container(parts[-1]) else shared
        tags[folder] = _tag(parts[:start], parts[start:], only_splits, is_tag)
    return [
        Label(name, name, "", automatic=True)
        if AUTOMATIC_MARK in name
        else Label(name, name, tags[_folder(name)])
        for name in names
    ]


def _is_container(name: str) -> bool:
    return bool(CONTAINER.fullmatch(loose(name)))


def _parts(folder: str) -> Folders:
    return tuple(filter(None, folder.split("/")))


def _folder(name: str) -> str:
    return name.rpartition("/")[0]


def _tag(wrapper: Folders, own: Folders, only_splits: bool, is_tag: Callable[[str], bool]) -> str:
    """The outermost folder that is a known tag, or else the outermost that tells these photos from others."""
    # Beside `bus/` and `car/`, `train/` is a tag.
    if own and loose(own[0]) in SPLITS and (only_splits or (len(own) > 1 and not is_tag(own[0]))):
        own = own[1:] or (own if is_tag(own[0]) else ())
    for name in own:
        if is_tag(name):
            return name
        if loose(name) in NOT_TAGS:
            return ""
    return own[0] if own else next(filter(is_tag, wrapper[-1:]), "")
