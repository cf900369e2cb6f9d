"""A prepared SigLIP model, running on OpenVINO."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import numpy as np
from filelock import FileLock
from PIL import Image

from tagging.engine.encoder import patches, runtime
from tagging.engine.encoder.cache import ModelFolder
from tagging.engine.errors import CertoError


class SiglipEncoder:
    def __init__(self, name: str, threads: int, precision: str | None = None) -> None:
        if precision and precision not in runtime.PRECISIONS:
            raise CertoError(
                f"CERTO_PRECISION must be one of {', '.join(runtime.PRECISIONS)}, not {precision!r}."
            )
        self.threads = threads
        self._folder = ModelFolder.of(name)
        checked = self._checked_precision(name)
        self.precision = precision or checked
        self._manifest = self._folder.read_manifest()
        self.id = self._manifest.id
        self._model = runtime.load_vision(self._folder, self.precision, threads)
        # Every pass runs on this pool, so the cap holds however many threads call `embed`.
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="encoder")
        self._local = threading.local()
        # OpenVINO sets up its bridge to NumPy in the first pass, and two first passes at once deadlock.
        self._turn: AbstractContextManager[object] = threading.Lock()

    def embed(self, images: Sequence[Image.Image], detail: bool = False) -> np.ndarray:
        _, blocks, width = self._model.output(0).shape
        rows = blocks + detail * 2 * patches.PER_ZOOM
        embedded = self._pool.map(self._in_detail if detail else self._blocks, images)
        return np.array(list(embedded), np.float16).reshape(-1, rows, width)

    def embed_sentences(self, sentences: Sequence[str]) -> np.ndarray:
        if self._new_among(sentences):
            # One process at a time holds the text model, and the others then find their sentences done.
            with FileLock(self._folder.lock):
                if new := self._new_among(sentences):
                    self._run_step("sentences", folder=str(self._folder.path), sentences=new)
        rows = [np.fromfile(self._folder.sentence(sentence), np.float32) for sentence in sentences]
        return np.array(rows, np.float32).reshape(-1, self._manifest.width)

    def _blocks(self, image: Image.Image) -> np.ndarray:
        return self._one_pass(image)[0]

    def _in_detail(self, image: Image.Image) -> np.ndarray:
        blocks, whole = self._one_pass(image)
        closer = np.vstack([self._one_pass(quarter)[1] for quarter in patches.quarters(image)])
        return np.vstack([blocks, patches.distinct_patches(whole), patches.distinct_patches(closer)])

    def _one_pass(self, image: Image.Image) -> tuple[np.ndarray, np.ndarray]:
        """The blocks, and the patch tokens."""
        with self._turn:
            if not hasattr(self._local, "request"):
                self._local.request = self._model.create_infer_request()
            outputs = self._local.request.infer(runtime.pixels_of(image, self._manifest))
            self._turn = nullcontext()
        return outputs[0][0], outputs[1][0]

    def _new_among(self, sentences: Sequence[str]) -> list[str]:
        return [text for text in dict.fromkeys(sentences) if not self._folder.sentence(text).exists()]

    def _checked_precision(self, name: str) -> str:
        verdict = self._folder.verdict(runtime.describe_cpu())
        if not verdict.exists():
            try:
                with FileLock(self._folder.lock):
                    if not self._folder.path.exists():
                        self._run_step("prepare", folder=str(self._folder.path), name=name)
                    if not verdict.exists():
                        self._run_step("check", folder=str(self._folder.path))
            except OSError as error:
                raise CertoError(
                    f"Cannot prepare the encoder in {self._folder.path.parent} ({error.strerror}); "
                    "set CERTO_CACHE_DIR to a folder that can be written."
                ) from error
        return json.loads(verdict.read_bytes())["precision"]

    def _run_step(self, step: str, **arguments: object) -> None:
        """Do heavy work in a child process, so that all of its memory is given back."""
        threads = str(self.threads)
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path),
            "OMP_NUM_THREADS": threads,
            "OPENBLAS_NUM_THREADS": threads,
            "RAYON_NUM_THREADS": threads,
        }
        child = subprocess.run(
            [sys.executable, "-P", "-m", "tagging.engine.encoder.steps", step],
            input=json.dumps(arguments),
            stdout=subprocess.PIPE,
            text=True,
            env=environment,
        )
        if child.returncode:
            raise CertoError(
                child.stdout.strip()
                or f"The encoder's {step} step ended with status {child.returncode}; is memory short?"
            )
