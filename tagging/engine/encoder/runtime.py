"""The precisions at which a prepared model can run, and how OpenVINO is set up for each."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import openvino as ov
from PIL import Image

from tagging.engine.encoder.cache import Manifest, ModelFolder


@dataclass(frozen=True)
class Precision:
    weights: str
    """Which of the prepared graphs to run."""
    arithmetic: str = "f32"
    group_size: int = 0
    """How many activations share a scale when they are quantised on the fly. With 0 they are not."""


PRECISIONS = {
    "int8-tokens": Precision("int8-tokens"),
    "int8": Precision("int8", group_size=128),
    "bfloat16": Precision("float32", arithmetic="bf16"),
    "float32": Precision("float32"),
}
EXACT = PRECISIONS["float32"]


def compile_graph(graph: Path | ov.Model, precision: Precision, threads: int) -> ov.CompiledModel:
    return ov.Core().compile_model(graph, "CPU", _settings(precision, threads))


def compile_vision(folder: ModelFolder, precision: Precision, threads: int) -> ov.CompiledModel:
    return compile_graph(folder.vision_graph(precision.weights), precision, threads)


def load_vision(folder: ModelFolder, name: str, threads: int) -> ov.CompiledModel:
    """The precision that the check chose was kept compiled, which saves a second at every start."""
    compiled = folder.compiled(describe_cpu(), name)
    if not compiled.exists():
        return compile_vision(folder, PRECISIONS[name], threads)
    return ov.Core().import_model(
        ov.tensor_from_file(str(compiled)), "CPU", _settings(PRECISIONS[name], threads)
    )


def _settings(precision: Precision, threads: int) -> dict[str, object]:
    """One single-threaded stream a core, which gets more done than sharing each pass between cores."""
    return {
        "INFERENCE_PRECISION_HINT": precision.arithmetic,
        "DYNAMIC_QUANTIZATION_GROUP_SIZE": precision.group_size,
        "INFERENCE_NUM_THREADS": threads,
        "NUM_STREAMS": str(threads),
        "ENABLE_HYPER_THREADING": True,
        # On a shared server the operating system knows better which cores are free.
        "ENABLE_CPU_PINNING": False,
    }


def pixels_of(image: Image.Image, manifest: Manifest) -> np.ndarray:
    """What the vision graph takes: uint8 of shape (1, side, side, 3)."""
    rgb = image if image.mode == "RGB" else image.convert("RGB")
    return np.array(rgb.resize((manifest.side, manifest.side), manifest.resample))[None]


def describe_cpu() -> str:
    """Everything that decides which kernels run. A virtual machine's CPU name alone says too little."""
    core = ov.Core()
    name = core.get_property("CPU", "FULL_DEVICE_NAME").strip()
    abilities = core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    extensions = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    return " ".join([name, *abilities, *extensions, "OpenVINO", ov.get_version()])
