"""Writing a result so that its path holds either all of it or what it held before."""

import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from tagging.engine.errors import CertoError
from tagging.engine.whole_files import keep_whole
from tagging.exports.folders import Member


def write_file(target: Path, chunks: Iterable[bytes]) -> None:
    _check_parent(target)
    if target.is_dir():
        raise CertoError(f"{target} is a folder; name a file.")
    # A device or a pipe, such as /dev/stdout, must be written to and not replaced.
    is_special = target.exists() and not target.is_file()
    with target.open("wb") if is_special else keep_whole(target.resolve()) as file:
        file.writelines(chunks)


def write_folder(target: Path, members: Iterable[Member]) -> None:
    _check_parent(target)
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise CertoError(f"{target} is in the way; name a folder that is new or empty.")
    with tempfile.TemporaryDirectory(dir=target.resolve().parent, suffix=".partial") as scratch:
        whole = Path(scratch, "export")
        for name, content in members:
            (whole / name).parent.mkdir(parents=True, exist_ok=True)
            with (whole / name).open("xb") as file:
                shutil.copyfileobj(content, file)
        whole.replace(target.resolve())


def _check_parent(target: Path) -> None:
    if not target.parent.is_dir():
        raise CertoError(f"There is no folder {target.parent} to write {target.name} in.")
