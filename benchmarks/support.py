"""What the benchmarks share: the photo sets, a throwaway install, and the shape of their output."""

import atexit
import os
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import django


def shared_dir() -> Path:
    """The folder that holds `photos/` and `formats/`."""
    return Path(os.environ.get("CERTO_SHARED_DIR") or Path(__file__).resolve().parents[2] / "shared")


def scratch_dir() -> Path:
    folder = Path(tempfile.mkdtemp(prefix="certo-benchmark-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def start_certo(database_url: str = "") -> Path:
    """Make this process, and its children, an empty install. Models can be imported afterwards."""
    folder = scratch_dir()
    os.environ.update(
        DJANGO_SETTINGS_MODULE="certo_site.settings",
        CERTO_DATA_DIR=str(folder / "data"),
        CERTO_DATABASE_URL=database_url,
        CERTO_REDIS_URL="",
        CERTO_S3_URL="",
        CERTO_PUBLIC_URL="",
    )
    django.setup()
    from tagging.management.base import migrate

    migrate()
    return folder


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
