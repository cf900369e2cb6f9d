"""Decode a photo upright, at no more resolution than is needed, within a bound on memory."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import numpy as np
import pillow_heif
import simplejpeg
from PIL import ExifTags, Image
from PIL.JpegImagePlugin import JpegImageFile

from tagging.engine.decoding import colour
from tagging.engine.decoding.header import (
    CUT_SHORT,
    UnreadablePhoto,
    blaming_the_photo,
    check_size,
    open_photo,
)

END_MARKER = b"\xff\xd9"
STRIP_ROWS = 64
UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class PixelBudget:
    """Bounds the pixels that all threads hold at once. A photo above the bound is decoded alone."""

    def __init__(self, pixels: int) -> None:
        self._total = self._free = pixels
        self._changed = threading.Condition()

    @contextmanager
    def holding(self, pixels: int) -> Iterator[None]:
        share = min(pixels, self._total)
        with self._changed:
            self._changed.wait_for(lambda: self._free >= share)
            self._free -= share
        try:
            yield
        finally:
            with self._changed:
                self._free += share
                self._changed.notify_all()


_budget = PixelBudget(64_000_000)


def decode(file: BinaryIO, side: int, turns: int = 0) -> Image.Image:
    """The photo in sRGB without metadata, upright and then turned clockwise by `turns` quarter turns.

    It is reduced by a whole factor, which is cheap, so its long side is `side` or somewhat more. A smaller
    photo is not enlarged. A failure to read the file is an OSError, and a bad file an UnreadablePhoto.
    """
    check_size(file)
    data = file.read()
    image = open_photo(io.BytesIO(data))
    with blaming_the_photo():
        picture = colour.in_srgb(_reduced(image, data, side), image.info.get("icc_profile"))
    orientation = _orientation(image)
    image.close()
    if orientation in UPRIGHT:
        picture = picture.transpose(UPRIGHT[orientation])
    if turns % 4:
        picture = picture.rotate(-90 * turns, expand=True)
    picture.info = {}
    return picture


def _reduced(image: Image.Image, data: bytes, side: int) -> Image.Image:
    held = image.width * image.height
    if isinstance(image, JpegImageFile):
        factor = _factor(image, side)
        image.draft(None, (image.width // factor, image.height // factor))
        # Only a progressive JPEG has to be held at full size while it is decoded at a smaller one.
        held = held if image.info.get("progressive") else image.width * image.height
    with _budget.holding(held):
        whole = _jpeg(image, data) if isinstance(image, JpegImageFile) else image
        factor = _factor(whole, side)
        return _stacked([strip.reduce(factor) for strip in _strips(whole, data, STRIP_ROWS * factor)])


def _factor(image: Image.Image, side: int) -> int:
    # The second term keeps a panorama or a till receipt from becoming a sliver.
    return max(1, min(max(image.size) // side, 3 * min(image.size) // side))


def _jpeg(image: JpegImageFile, data: bytes) -> Image.Image:
    """Pillow cannot tell a missing end marker from missing picture data, but libjpeg's warnings can."""
    space, layout = {"L": ("GRAY", "L"), "RGB": ("RGB", "RGB"), "CMYK": ("CMYK", "CMYK;I")}[image.mode]
    try:
        pixels = simplejpeg.decode_jpeg(
            data + END_MARKER, space, min_width=image.width, min_height=image.height, strict=True
        )
    except ValueError as warning:
        if "premature end" in str(warning).lower():
            raise UnreadablePhoto(CUT_SHORT) from warning
        # Many cameras write harmless oddities, such as stray bytes, which Pillow reads past.
        return image
    return Image.frombytes(image.mode, (pixels.shape[1], pixels.shape[0]), pixels.data, "raw", layout)


def _strips(image: Image.Image, data: bytes, rows: int) -> Iterator[Image.Image]:
    """The picture from top to bottom, flattened piece by piece so that a huge photo is never held twice."""
    tops = range(0, image.height, rows)
    if image.format == "HEIF":
        # Loading it through Pillow would copy the decoder's whole buffer.
        pixels = np.asarray(pillow_heif.open_heif(data))
        return (colour.flattened(Image.fromarray(pixels[top : top + rows])) for top in tops)
    white = colour.white_level(image)
    boxes = ((0, top, image.width, min(top + rows, image.height)) for top in tops)
    return (colour.flattened(image.crop(box), white) for box in boxes)


def _stacked(strips: list[Image.Image]) -> Image.Image:
    picture = Image.new(strips[0].mode, (strips[0].width, sum(strip.height for strip in strips)))
    for index, strip in enumerate(strips):
        picture.paste(strip, (0, index * STRIP_ROWS))
    return picture


def _orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:
        # Broken metadata, which fails in many ways, is no reason to refuse a good picture.
        return 1
