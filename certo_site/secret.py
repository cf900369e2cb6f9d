"""The key that signs sessions and links, made once for each install."""

import secrets
from pathlib import Path

from filelock import FileLock


def stored_secret(path: Path) -> str:
    with FileLock(path.with_suffix(".lock")):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
