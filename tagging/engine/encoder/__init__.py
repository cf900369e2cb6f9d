"""Pictures and sentences to embeddings.

A model is prepared once, in a process of its own, with torch and transformers. Using it takes only OpenVINO,
which `load_encoder` imports, so that a process that only serves pages never pays for any of them.
"""

import os
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from PIL import Image

from tagging.engine.errors import CertoError

DEFAULT_ENCODER = "google/siglip2-base-patch16-224"

# Both libraries report usage unless these are set before they are imported. Child processes inherit them.
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


class Encoder(Protocol):
    id: str
    """Names the model, its weights and the embedding's layout. Only embeddings of one id can be compared."""
    threads: int
    """How many cores the work may use in all."""

    def embed(self, images: Sequence[Image.Image], detail: bool = False) -> np.ndarray:
        """Float16 of shape (images, blocks, width), with the blocks of `summaries`. Thread-safe.

        With `detail`, the `patches` of the whole image and then of its quarters follow as further rows.
        """

    def embed_sentences(self, sentences: Sequence[str]) -> np.ndarray:
        """Float32 of shape (sentences, width) and unit length, comparable with an image's first block."""


def load_encoder(
    name: str | None = None, threads: int | None = None, precision: str | None = None
) -> Encoder:
    """The encoder for a hub id or a folder, which is fetched and prepared if this is its first use."""
    from tagging.engine.encoder.siglip import SiglipEncoder

    return SiglipEncoder(
        name or os.environ.get("CERTO_ENCODER") or DEFAULT_ENCODER,
        _thread_cap(threads or os.environ.get("CERTO_THREADS")),
        precision or os.environ.get("CERTO_PRECISION"),
    )


def _thread_cap(wanted: int | str | None) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not str(wanted or 0).strip().isdecimal():
        raise CertoError(f"CERTO_THREADS must be a whole number of cores, not {wanted!r}.")
    return min(int(wanted or 0) or cores, cores)
