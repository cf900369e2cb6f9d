"""The usual ways to run the same vision model, each in every arrangement that might suit it."""

import os
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

# Importing Certo's encoder first switches off the reporting of OpenVINO and the model hub.
from tagging.engine.encoder import DEFAULT_ENCODER

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
import openvino as ov
import torch
import transformers

from tagging.engine.encoder.cache import ModelFolder
from tagging.engine.encoder.download import fetch

BATCH = 8
Model = Callable[[np.ndarray], object]
"""Takes uint8 pixels of shape (batch, side, side, 3)."""


@dataclass(frozen=True)
class Arrangement:
    model: Model
    callers: int = 1
    batch: int = 1


class Pooled(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        transformers.logging.set_verbosity_error()
        self.vision = transformers.SiglipVisionModel.from_pretrained(fetch(DEFAULT_ENCODER))

    def forward(self, pixel_values: torch.Tensor) -> torch.Tensor:
        return self.vision(pixel_values).pooler_output


def stock_transformers(cores: int) -> Iterator[Arrangement]:
    pooled = Pooled().eval()

    def on(threads: int) -> Model:
        @torch.inference_mode()
        def model(pixels: np.ndarray) -> object:
            torch.set_num_threads(threads)
            return pooled(torch.from_numpy(_normalised(pixels)))

        return model

    return _arrangements(on, cores)


def onnx_runtime(cores: int) -> Iterator[Arrangement]:
    graph = _onnx_graph()

    def on(threads: int) -> Model:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        return lambda pixels: session.run(None, {"pixel_values": _normalised(pixels)})

    return _arrangements(on, cores)


def openvino_defaults(cores: int) -> Iterator[Arrangement]:
    """Certo's own float32 graph, whose fixed shapes favour this baseline, under each performance hint."""
    graph = ModelFolder.of(DEFAULT_ENCODER).vision_graph("float32")

    def hinted(hint: str) -> Model:
        compiled = ov.Core().compile_model(
            graph, "CPU", {"PERFORMANCE_HINT": hint, "INFERENCE_NUM_THREADS": cores}
        )
        local = threading.local()

        def model(pixels: np.ndarray) -> object:
            if not hasattr(local, "request"):
                local.request = compiled.create_infer_request()
            return local.request.infer(pixels)

        return model

    yield Arrangement(hinted("LATENCY"))
    yield Arrangement(hinted("THROUGHPUT"), callers=cores)


BASELINES = {
    "transformers, float32": stock_transformers,
    "ONNX Runtime, float32": onnx_runtime,
    "OpenVINO's defaults": openvino_defaults,
}
"""Each gives first the arrangement that its documentation shows: one photo at a time on all cores."""


def _arrangements(on: Callable[[int], Model], cores: int) -> Iterator[Arrangement]:
    shared = on(cores)
    yield Arrangement(shared)
    yield Arrangement(shared, batch=BATCH)
    yield Arrangement(on(1), callers=cores)


def _normalised(pixels: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(pixels.transpose(0, 3, 1, 2), np.float32) / 127.5 - 1


def _onnx_graph() -> Path:
    graph = ModelFolder.of(DEFAULT_ENCODER).path / "baseline.onnx"
    if not graph.exists():
        pooled, partial = Pooled().eval(), graph.with_suffix(".partial")
        side = pooled.vision.config.image_size
        torch.onnx.export(
            pooled,
            (torch.zeros(2, 3, side, side),),
            partial,
            input_names=["pixel_values"],
            dynamic_shapes=[{0: "batch"}],
            external_data=False,
            verbose=False,
        )
        partial.rename(graph)
    return graph
