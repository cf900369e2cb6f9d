"""Embeddings of files, kept on disk so that a second run over the same photos takes no encoder time."""

import hashlib
import io
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from tqdm import tqdm

from tagging.engine.encoder import Encoder
from tagging.engine.encoder.cache import cache_root, digest
from tagging.engine.labels.label import LeftOut
from tagging.engine.pipeline import Embedded, Job, embed_photos
from tagging.engine.question import Framing
from tagging.engine.standalone.folder import leave_out
from tagging.engine.whole_files import write_whole

ByFraming = dict[Framing, np.ndarray]


def embed_files(
    encoder: Encoder, paths: Sequence[Path], framings: Iterable[Framing]
) -> dict[Path, ByFraming]:
    """A file that cannot be read as a photo is logged, and missing from the result."""
    folder = cache_root() / "embeddings" / digest(encoder.id)[:12]
    folder.mkdir(parents=True, exist_ok=True)
    framings = list(dict.fromkeys(framings))
    places = {path: _places(folder, path, framings) for path in paths}
    found = {path: _recall(places[path]) for path in paths}
    lacking = {path: [framing for framing in framings if framing not in found[path]] for path in paths}
    pending = [path for path in paths if lacking[path]]
    outcomes = embed_photos(encoder, (job_for(path, lacking[path]) for path in pending))
    progress = tqdm(pending, "Embedding", unit=" photos", delay=1, mininterval=1)
    for path, outcome in zip(progress, outcomes, strict=True):
        if isinstance(outcome, Embedded):
            found[path] |= outcome.embeddings
            _keep(places[path], outcome.embeddings)
        else:
            leave_out(LeftOut(str(path), reason_for(outcome)))
            del found[path]
    return found


def job_for(path: Path, framings: Sequence[Framing]) -> Job:
    return Job(lambda: path.open("rb"), framings)


def reason_for(failure: Exception) -> str:
    return (
        f"It cannot be read: {failure.strerror or failure}." if isinstance(failure, OSError) else str(failure)
    )


def _places(folder: Path, path: Path, framings: Sequence[Framing]) -> dict[Framing, Path]:
    try:
        with path.open("rb") as file:
            content = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        # Embedding it will fail in the same way, and say so.
        return {}
    return {framing: folder / f"{digest(content, framing.key)}.npy" for framing in framings}


def _recall(places: dict[Framing, Path]) -> ByFraming:
    found = {}
    for framing, place in places.items():
        with suppress(OSError, EOFError, ValueError):
            found[framing] = np.load(place, allow_pickle=False)
    return found


def _keep(places: dict[Framing, Path], embeddings: ByFraming) -> None:
    for framing in places.keys() & embeddings.keys():
        buffer = io.BytesIO()
        np.save(buffer, embeddings[framing])
        write_whole(places[framing], buffer.getvalue())
