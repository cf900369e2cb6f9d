"""Which files are photos, judged by their headers alone."""

import errno
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import BinaryIO

import pillow_heif
from PIL import AvifImagePlugin, Image, PngImagePlugin

from tagging.engine.errors import CertoError

MAX_BYTES = 200_000_000
MAX_PIXELS = 250_000_000

MEDIA_TYPES = {
    "JPEG": "image/jpeg",
    "PNG": "image/png",
    "WEBP": "image/webp",
    "AVIF": "image/avif",
    "HEIF": "image/heic",
    "TIFF": "image/tiff",
    "BMP": "image/bmp",
    "GIF": "image/gif",
}
CUT_SHORT = "The photo is cut short: part of its picture is missing."
TOO_MANY_PIXELS = f"The photo has more than the limit of {MAX_PIXELS // 10**6} megapixels."

# Pillow's own limit is below what phones produce.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.simplefilter("error", Image.DecompressionBombWarning)
# Editors can leave megabytes of metadata, and past 1 MB Pillow refuses the whole picture.
PngImagePlugin.MAX_TEXT_CHUNK = 16_000_000
# Photos are decoded side by side, one to a thread, so a decoder's own threads would break the cap.
AvifImagePlugin.DEFAULT_MAX_THREADS = 1
# An embedded thumbnail is too coarse, and an editor may have left a stale one.
pillow_heif.register_heif_opener(decode_threads=1, thumbnails=False, depth_images=False, aux_images=False)


class UnreadablePhoto(CertoError):
    """The file itself is at fault, so trying again will not help."""


@dataclass(frozen=True)
class PhotoInfo:
    format: str
    media_type: str
    width: int
    """As stored, before any turn that the photo's metadata asks for."""
    height: int


def inspect(file: BinaryIO) -> PhotoInfo:
    """Say what kind of photo this is without decoding it, and leave the file at its start."""
    image = open_photo(file)
    file.seek(0)
    # An MPO is a JPEG with further pictures appended.
    name = "JPEG" if image.format == "MPO" else str(image.format)
    return PhotoInfo(name, MEDIA_TYPES[name], image.width, image.height)


def open_photo(file: BinaryIO) -> Image.Image:
    check_size(file)
    with blaming_the_photo():
        image = Image.open(file, formats=list(MEDIA_TYPES))
    if image.width * image.height > MAX_PIXELS:
        raise UnreadablePhoto(TOO_MANY_PIXELS)
    return image


def check_size(file: BinaryIO) -> None:
    file.seek(0, io.SEEK_END)
    size = file.tell()
    file.seek(0)
    if size == 0:
        raise UnreadablePhoto("The file is empty.")
    if size > MAX_BYTES:
        raise UnreadablePhoto(f"The file is larger than the limit of {MAX_BYTES // 10**6} MB.")


@contextmanager
def blaming_the_photo() -> Iterator[None]:
    """Turn the many errors that decoders raise on a bad file into one sentence."""
    try:
        yield
    except UnreadablePhoto:
        raise
    except MemoryError as error:
        raise UnreadablePhoto("The photo is too large to decode in this machine's memory.") from error
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise UnreadablePhoto(TOO_MANY_PIXELS) from error
    except Image.UnidentifiedImageError as error:
        raise UnreadablePhoto(
            "The file is not a readable JPEG, PNG, WebP, HEIC, AVIF, TIFF, BMP or GIF photo."
        ) from error
    except Exception as error:
        # A disk's error has a number and a decoder's has none, but a bad header can cause a bad seek.
        if getattr(error, "errno", None) not in (None, errno.EINVAL):
            raise
        raise UnreadablePhoto("The photo is damaged or cut short.") from error
