"""Choose the precision for this CPU: the fastest whose embeddings agree with float32."""

import json
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass

import numpy as np
import openvino as ov

from tagging.engine.encoder import runtime
from tagging.engine.encoder.cache import Manifest, ModelFolder
from tagging.engine.encoder.pictures import made_up_pictures
from tagging.engine.whole_files import write_whole

PICTURES = 8
MIN_AGREEMENT = 0.99
MIN_SPEED_UP = 1.1
"""What a lower precision has to gain to be worth its error."""


@dataclass(frozen=True)
class Trial:
    agreement: float
    """Mean cosine with float32, in the block of the embedding that agrees least."""
    seconds: float


def run(folder: ModelFolder) -> None:
    print("Checking the encoder's precisions on this CPU.")
    models = _compile_each(folder)
    trials = _trials(models, folder.read_manifest())
    precision = choose(trials)
    cpu = runtime.describe_cpu()
    write_whole(folder.compiled(cpu, precision), models[precision].export_model().getvalue())
    verdict = {"precision": precision, "cpu": cpu, "trials": {name: asdict(trials[name]) for name in trials}}
    write_whole(folder.verdict(cpu), json.dumps(verdict, indent=2).encode())
    print(f"The encoder is ready, and runs in {precision}.")


def choose(trials: Mapping[str, Trial]) -> str:
    best = "float32"
    for name in reversed(runtime.PRECISIONS):
        trial = trials.get(name)
        if trial and trial.agreement >= MIN_AGREEMENT and trial.seconds * MIN_SPEED_UP < trials[best].seconds:
            best = name
    return best


def cosines(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Along the last axis."""
    first, second = first.astype(np.float32), second.astype(np.float32)
    return np.vecdot(first, second) / (np.linalg.norm(first, axis=-1) * np.linalg.norm(second, axis=-1))


def _compile_each(folder: ModelFolder) -> dict[str, ov.CompiledModel]:
    has_bfloat16 = "BF16" in ov.Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    return {
        name: runtime.compile_vision(folder, precision, threads=1)
        for name, precision in runtime.PRECISIONS.items()
        if has_bfloat16 or precision.arithmetic != "bf16"
    }


def _trials(models: Mapping[str, ov.CompiledModel], manifest: Manifest) -> dict[str, Trial]:
    outputs: dict[str, list[np.ndarray]] = {name: [] for name in models}
    seconds: dict[str, list[float]] = {name: [] for name in models}
    # Taking turns, by CPU time and at their best, the precisions compare fairly even on a busy machine.
    for picture in made_up_pictures(PICTURES, seed=0):
        pixels = runtime.pixels_of(picture, manifest)
        for name, model in models.items():
            start = time.process_time()
            outputs[name].append(model(pixels)[0][0])
            seconds[name].append(time.process_time() - start)
    exact = np.array(outputs["float32"])
    return {
        name: Trial(float(cosines(np.array(outputs[name]), exact).mean(axis=0).min()), min(seconds[name]))
        for name in models
    }
