"""Local storage in which a file is either whole or absent."""

import os
import shutil
from itertools import islice
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from tagging.engine.whole_files import keep_whole


class AtomicFileStorage(FileSystemStorage):
    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        # Names follow from content, so a name that is taken is written over with the same bytes.
        return name

    def clear_folder(self, name: str, limit: int) -> bool:
        """Remove up to `limit` of the files under a folder. Returns whether it is now gone."""
        top = self.path(name)
        paths = list(islice((Path(at, file) for at, _, found in os.walk(top) for file in found), limit))
        for path in paths:
            path.unlink(missing_ok=True)
        if len(paths) < limit:
            shutil.rmtree(top, ignore_errors=True)
        return len(paths) < limit

    def _save(self, name: str, content: File) -> str:
        target = Path(self.path(name))
        target.parent.mkdir(parents=True, exist_ok=True)
        with keep_whole(target) as file:
            file.writelines(content.chunks())
        return name
