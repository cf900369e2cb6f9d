"""int8 weights, in the form that OpenVINO's CPU plugin runs with int8 dot products.

NNCF would do this too, but it needs the build tool `ninja`, which installs itself over django-ninja.
"""

import numpy as np
import openvino as ov
from openvino import opset13 as ops


def compress_weights(graph: ov.Model) -> None:
    """Round each linear layer's weights in place, with one scale for each of its outputs.

    The patch embedding is a convolution, and is left: rounding it would double the error and save no time.
    """
    for layer in linear_layers(graph):
        layer.input(1).replace_source_output(_rounded(weights_of(layer)).output(0))


def linear_layers(graph: ov.Model) -> list[ov.Node]:
    return [
        node
        for node in graph.get_ordered_ops()
        if node.get_type_name() == "MatMul"
        and node.get_attributes()["transpose_b"]
        and node.input_value(1).get_node().get_type_name() == "Constant"
    ]


def weights_of(layer: ov.Node) -> np.ndarray:
    """Of shape (outputs, inputs)."""
    return layer.input_value(1).get_node().data


def _rounded(weights: np.ndarray) -> ov.Node:
    scale = np.abs(weights).max(-1, keepdims=True).clip(min=1e-12) / np.float32(127)
    levels = ops.constant(np.round(weights / scale).astype(np.int8))
    return ops.multiply(ops.convert(levels, np.float32), ops.constant(scale))
