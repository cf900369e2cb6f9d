"""The files in a folder, under the names by which labels refer to them."""

import os
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from tagging.engine.decoding import MAX_BYTES
from tagging.engine.errors import CertoError
from tagging.engine.labels.label import LeftOut

CLUTTER = {".ds_store", "thumbs.db", "__macosx"}


@dataclass(slots=True)
class Entry:
    """A file that has not been opened yet."""

    name: str
    """Its path below the folder, with forward slashes."""
    size: int
    stamp: str
    """Changes when its content does."""
    open: Callable[[], BinaryIO]
    location: str = ""
    """Where it can be opened again later, if anywhere."""

    def check_size(self) -> None:
        """Before the file is fetched or unpacked."""
        if self.size > MAX_BYTES:
            raise CertoError(f"The file is larger than the limit of {MAX_BYTES // 10**6} MB.")


def is_clutter(name: str) -> bool:
    """What operating systems leave in folders, and nobody needs to be told about."""
    return any(part.lower() in CLUTTER or part.startswith("._") for part in name.split("/"))


def walk(folder: Path) -> Iterator[Entry | LeftOut]:
    """In order of name. Links are followed, since people lay out a folder per tag with them."""
    if not folder.is_dir():
        raise CertoError(f"There is no folder {folder}.")
    return _walk(folder.resolve(), "", ())


def file_entry(path: Path, name: str) -> Entry:
    """Raises OSError unless it is a plain file."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise OSError(0, "Not a plain file")
    location = os.fspath(path)
    return Entry(name, status.st_size, str(status.st_mtime_ns), partial(_open, location), location)


def _open(location: str) -> BinaryIO:
    return Path(location).open("rb")


def _walk(folder: Path, prefix: str, above: tuple[Path, ...]) -> Iterator[Entry | LeftOut]:
    above = (*above, folder.resolve())
    for child in sorted(os.scandir(folder), key=lambda child: child.name):
        name, path = prefix + child.name, folder / child.name
        if is_clutter(child.name):
            continue
        try:
            if not child.is_dir():
                yield file_entry(path, name)
            elif child.name.startswith(".") or child.name == "@eaDir":
                yield LeftOut(name, "It is a hidden folder.")
            elif any(outer.is_relative_to(path.resolve()) for outer in above):
                yield LeftOut(name, "It is a link to a folder that it is in.")
            else:
                yield from _walk(path, f"{name}/", above)
        except OSError as error:
            yield LeftOut(name, f"It cannot be read: {error.strerror}.")
