"""A real file system that is small enough to fill."""

import errno
import subprocess
from contextlib import contextmanager

import pytest

from tests.programs import give_up


@contextmanager
def small_disk(folder, megabytes):
    folder.mkdir(parents=True, exist_ok=True)
    mount = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        give_up("The fault tests need the right to mount a tmpfs.")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(folder):
    filler = folder / "filler"
    with filler.open("wb", buffering=0) as file, pytest.raises(OSError) as refusal:
        while True:
            file.write(bytes(1 << 20))
    assert refusal.value.errno == errno.ENOSPC
    try:
        yield
    finally:
        filler.unlink()
