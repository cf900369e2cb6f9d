"""From what a row calls its image to the image's bytes. No row can name one outside `read.images`."""

from pathlib import Path
from typing import BinaryIO, cast
from urllib.parse import quote, unquote, urlsplit

from tagging import s3
from tagging.connector.config import Config
from tagging.connector.web import open_url, require_tls
from tagging.engine.errors import CertoError
from tagging.engine.streams import spooled


class Images:
    def __init__(self, config: Config) -> None:
        self._base = config.read.images.rstrip("/") + "/"
        self._scheme = urlsplit(self._base).scheme if "://" in self._base else ""
        self.in_place = config.read.in_place
        if not self._scheme:
            self._folder = config.path(self._base).resolve()
            if not self._folder.is_dir():
                raise CertoError(f"There is no folder of images at {self._folder}.")
        elif self._scheme != "s3":
            require_tls(self._base)
            if self.in_place:
                raise CertoError("Only images in a folder or on S3 can stay in place.")

    def locate(self, image: str) -> str:
        """A row may give a name below `read.images`, or the whole path or URL."""
        if not image:
            raise CertoError("It names no image.")
        location = self._url(image) if self._scheme else self._path(image)
        if not location:
            raise CertoError("Its image is outside read.images.")
        return location

    def open(self, location: str) -> BinaryIO:
        """Raises CertoError if this one image cannot be had, and OSError if no image can."""
        try:
            if not self._scheme:
                return Path(location).open("rb")
            if s3.is_url(location):
                return s3.open_object(location)
            with open_url(location) as response:
                return spooled(cast(BinaryIO, response))
        except (FileNotFoundError, PermissionError) as error:
            raise CertoError(str(error)) from error

    def _url(self, image: str) -> str | None:
        if "://" not in image:
            name = image.lstrip("/")
            image = self._base + (name if self._scheme == "s3" else quote(name))
        steps = unquote(image.partition("?")[0]).replace("\\", "/").split("/")
        return image if image.startswith(self._base) and ".." not in steps else None

    def _path(self, image: str) -> str | None:
        try:
            path = (self._folder / image.replace("\\", "/")).resolve()
            if not path.is_relative_to(self._folder):
                return None
            if path.is_file():
                return str(path)
        except (OSError, RuntimeError) as error:
            raise CertoError("Its image's path cannot be followed.") from error
        raise CertoError(f"There is no file {image!r} in {self._folder}.")
