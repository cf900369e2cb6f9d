"""Which photo a label means. Other tools knew it under another folder, extension or spelling."""

import re
from collections.abc import Iterable, Sequence
from posixpath import splitext
from typing import NamedTuple

from tagging.engine.labels.label import Label, LeftOut
from tagging.engine.recipe import fold

UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")


class Named(NamedTuple):
    """A photo under one of its names. Names with one `identity` are the same photo."""

    name: str
    identity: str


class Matcher:
    """Keeps only the photos that these labels might mean, so a large project can be streamed past it."""

    def __init__(self, labels: Sequence[Label], photos: Iterable[Named]) -> None:
        self._by_hash = {label.sha256: False for label in labels if label.sha256}
        self._by_key: dict[str, tuple[Named, ...]] = {
            _key(path): () for label in labels if not label.sha256 for path in _paths(label)
        }
        for photo in photos:
            if photo.identity in self._by_hash:
                self._by_hash[photo.identity] = True
            for key in _keys(photo.name) & self._by_key.keys():
                self._by_key[key] += (photo,)

    def match(self, label: Label, folder: str = "") -> str | LeftOut:
        """The photo's identity. A labels file that lies in `folder` speaks only of the photos below it."""
        if label.sha256:
            found = self._by_hash[label.sha256]
            return label.sha256 if found else LeftOut(label.place, f"No photo has the bytes of {label.file}.")
        if not label.file:
            return LeftOut(label.place, "It names no file.")
        photos = self._closest(label, folder)
        if not photos:
            return LeftOut(label.place, f"No photo is called {label.file}.")
        if len({photo.identity for photo in photos}) > 1:
            some = ", ".join(photo.name for photo in photos[:3])
            return LeftOut(label.place, f"{label.file} could be any of {len(photos)} photos, such as {some}.")
        return photos[0].identity

    def _closest(self, label: Label, folder: str) -> list[Named]:
        for path in _paths(label):
            near = [photo for photo in self._by_key.get(_key(path), ()) if photo.name.startswith(folder)]
            ranks = [_rank(photo.name.removeprefix(folder), path, label.renamed) for photo in near]
            if best := min(filter(None, ranks), default=0):
                return [photo for photo, rank in zip(near, ranks, strict=True) if rank == best]
        return []


def _as_uploaded(name: str) -> str:
    """Label Studio keeps only what Django allows in a file's name."""
    return re.sub(r"[^-\w./]", "", fold(name).replace(" ", "_"))


def _rank(name: str, path: str, renamed: bool) -> int:
    """How far a photo's name is from a label's path: 1 if they are equal, and 0 if it cannot be meant."""
    # An uploaded file has lost its folder, so a photo at the top is no likelier than one further down.
    if renamed:
        return int(_key(name) == _key(path))
    if name == path:
        return 1
    spellings, wanted = (fold(name), fold(splitext(name)[0])), fold(path)
    fits = [spelling == wanted for spelling in spellings]
    fits += [_one_ends_the_other(spelling, wanted) for spelling in spellings]
    return fits.index(True) + 2 if any(fits) else 0


def _one_ends_the_other(first: str, second: str) -> bool:
    """`2023/a.jpg` may be `old/2023/a.jpg` or `a.jpg`, but is never `2024/a.jpg`."""
    return f"/{first}".endswith(f"/{second}") or f"/{second}".endswith(f"/{first}")


def _paths(label: Label) -> list[str]:
    path = "/".join(part for part in label.file.replace("\\", "/").split("/") if part not in ("", ".", ".."))
    return [path, UPLOAD_PREFIX.sub("", path)] if label.renamed else [path]


def _key(path: str) -> str:
    return _as_uploaded(path.rpartition("/")[2])


def _keys(name: str) -> set[str]:
    return {_key(name), _key(splitext(name)[0])}
