"""The demo is an install of its own, in a folder inside the data folder.

It shares no database, storage, queue or secret key with the real install, so its link can open nothing real.
"""

import os
import subprocess
import sys

from django.conf import settings
from django.core.management import CommandError
from django.urls import reverse
from django.utils.crypto import salted_hmac

SLUG = VISITOR = "demo"
MARKER = "drawn-demo"
# The only settings that the demo takes over. None of them says where data is kept.
INHERITED = ("CACHE_DIR", "ENCODER", "PRECISION", "THREADS", "PUBLIC_URL", "TIME_ZONE")


def is_demo() -> bool:
    return (settings.DATA_DIR / MARKER).exists()


def demo_environment() -> dict[str, str]:
    folder = settings.DATA_DIR if is_demo() else settings.DATA_DIR / "demo"
    if not (folder / MARKER).exists():
        if folder.exists() and any(folder.iterdir()):
            raise CommandError(f"The demo needs {folder} to itself, and something else is in it.")
        folder.mkdir(mode=0o700, exist_ok=True)
        (folder / MARKER).write_text(
            "Everything in this folder is drawn. Delete it to start the demo afresh.\n"
        )
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("CERTO_") or name.removeprefix("CERTO_") in INHERITED
    }
    return inherited | {"CERTO_DATA_DIR": str(folder)}


def move_into_demo() -> None:
    """Settings are read once, so unless this process already has the demo's, it starts again with them."""
    environment = demo_environment()
    if environment != dict(os.environ):
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], environment)


def fill_demo() -> None:
    """In a process of its own, so that the one that serves pages never loads the encoder."""
    if subprocess.run([sys.executable, "-P", "-m", "django", "draw_demo"], check=False).returncode:
        raise CommandError("The demo could not be drawn; the message above says why.")


def link_token() -> str:
    return salted_hmac("certo.demo", "", algorithm="sha256").hexdigest()[:32]


def link_path() -> str:
    return reverse("demo", args=[link_token()])
