"""From a file, whatever its name says, to the picture that a person would see."""

from tagging.engine.decoding.header import MAX_BYTES, MAX_PIXELS, PhotoInfo, UnreadablePhoto, inspect
from tagging.engine.decoding.pixels import decode

__all__ = ["MAX_BYTES", "MAX_PIXELS", "PhotoInfo", "UnreadablePhoto", "decode", "inspect"]
