"""Writing a file so that a crash, a power cut or a full disk leaves all of it or what was there before."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def keep_whole(target: Path) -> Iterator[BinaryIO]:
    """Only its owner can read the file."""
    handle, partial = tempfile.mkstemp(dir=target.parent, suffix=".partial")
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(handle)
        Path(partial).replace(target)
    finally:
        Path(partial).unlink(missing_ok=True)
    _sync_names(target.parent)


def write_whole(target: Path, content: bytes) -> None:
    target.parent.mkdir(exist_ok=True)
    with keep_whole(target) as file:
        file.write(content)


def _sync_names(folder: Path) -> None:
    """Without this, a photo's row could outlast a power cut that its file's new name did not."""
    # Some network file systems cannot do it, and a folder may be writable but not readable.
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
