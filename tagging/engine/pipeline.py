"""From files to embeddings and previews, with one decode a photo and every core busy."""

import io
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
from PIL import Image

from tagging.engine.decoding import UnreadablePhoto, decode
from tagging.engine.encoder import Encoder
from tagging.engine.question import Box, Framing

# A 12-megapixel JPEG gives this much when decoded at a quarter of its size.
DECODED_SIDE = 960
CROP_SIDE = 640
MAX_DECODED_SIDE = 4000
# The long side and the most bytes. A review fetches a preview and three thumbnails, in under 150 kB.
PREVIEW = (1280, 105_000)
THUMBNAIL = (320, 12_000)
JPEG_QUALITIES = (70, 45, 30)


@dataclass(frozen=True)
class Job:
    open: Callable[[], BinaryIO]
    """Called on another thread. The file is closed once it has been read."""
    framings: Sequence[Framing] = (Framing(),)
    turns: int = 0
    previews: bool = False


@dataclass(frozen=True)
class Embedded:
    embeddings: dict[Framing, np.ndarray]
    """For each framing, float16 of shape (blocks, width)."""
    preview: bytes | None
    thumbnail: bytes | None


Outcome = Embedded | UnreadablePhoto | OSError


def embed_photos(encoder: Encoder, jobs: Iterable[Job]) -> Iterator[Outcome]:
    """One outcome a job, in order. An OSError means that storage failed, so the job is worth retrying."""
    pool = ThreadPoolExecutor(encoder.threads, thread_name_prefix="photo")
    running: deque[Future[Outcome]] = deque()
    try:
        for job in jobs:
            running.append(pool.submit(_embed_photo, encoder, job))
            # Enough is queued that one slow photo at the head does not idle the other threads.
            if len(running) > 4 * encoder.threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _embed_photo(encoder: Encoder, job: Job) -> Outcome:
    try:
        with job.open() as file:
            picture = decode(file, _side_for(job.framings), job.turns)
    except (UnreadablePhoto, OSError) as error:
        return error
    except Exception as error:
        # Object stores raise errors of their own, and `decode` lets nothing but those through.
        return OSError(str(error) or type(error).__name__)
    embeddings = {
        framing: encoder.embed([_cropped(picture, framing.crop)], framing.detail)[0]
        for framing in job.framings
    }
    if not job.previews:
        return Embedded(embeddings, None, None)
    return Embedded(embeddings, _jpeg(picture, *PREVIEW), _jpeg(picture, *THUMBNAIL))


def _side_for(framings: Sequence[Framing]) -> int:
    """The long side at which the smallest crop still has enough pixels."""
    crops = [framing.crop for framing in framings if framing.crop]
    share = min((min(right - left, bottom - top) for left, top, right, bottom in crops), default=1)
    return min(max(DECODED_SIDE, round(CROP_SIDE / share)), MAX_DECODED_SIDE)


def _cropped(picture: Image.Image, crop: Box | None) -> Image.Image:
    if crop is None:
        return picture
    left, top, right, bottom = (share * length for share, length in zip(crop, picture.size * 2, strict=True))
    # Rounding outwards leaves at least one pixel of the tiniest photo.
    return picture.crop((math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)))


def _jpeg(picture: Image.Image, side: int, most_bytes: int) -> bytes:
    """A JPEG within both limits. A busy picture gives up quality, and then size."""
    scale = side / max(picture.size)
    if scale < 1:
        size = (math.ceil(picture.width * scale - 0.01), math.ceil(picture.height * scale - 0.01))
        picture = picture.resize(size, Image.Resampling.BILINEAR, reducing_gap=1)
    for quality in JPEG_QUALITIES:
        file = io.BytesIO()
        picture.save(file, "JPEG", quality=quality)
        if file.tell() < most_bytes:
            return file.getvalue()
    return _jpeg(picture, max(picture.size) * 3 // 4, most_bytes)
