"""Any colour model, depth and profile to 8-bit sRGB on white."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms

# Cameras and scanners often put fewer bits than 16 in a 16-bit file, which would otherwise look black.
SAMPLE_DEPTHS = (8, 10, 12, 16, 32)


def white_level(image: Image.Image) -> float:
    """The sample value that stands for white."""
    if not _is_deep(image):
        return 255
    peak = float(np.asarray(image).max())
    if image.mode == "F" and peak <= 1:
        return 1
    return next((2**bits - 1 for bits in SAMPLE_DEPTHS if peak < 2**bits), peak)


def flattened(image: Image.Image, white: float = 255) -> Image.Image:
    """The picture in L, RGB or CMYK, with anything transparent laid on white."""
    if _is_deep(image):
        scaled = np.nan_to_num(np.asarray(image, np.float32) * (255 / white))
        return Image.fromarray(scaled.round().clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        flat = Image.alpha_composite(paper, image.convert("RGBA"))
        # A grey picture stays grey, to match its profile.
        return flat.convert("L" if image.mode in ("L", "LA") else "RGB")
    return image if image.mode in ("L", "RGB", "CMYK") else image.convert("RGB")


def in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    transform = _transform(profile, image.mode) if profile else None
    if transform:
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


def _is_deep(image: Image.Image) -> bool:
    return image.mode.startswith(("I", "F"))


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        # Without its one-pixel cache, a transform can be shared between threads.
        return ImageCms.buildTransform(
            io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB", flags=ImageCms.Flags.NOCACHE
        )
    except ImageCms.PyCMSError:
        # Viewers ignore a profile that is broken or is meant for another colour model.
        return None
