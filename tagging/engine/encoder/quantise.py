"""Linear layers in int8 throughout, with a scale for each token that is found as the picture passes.

OpenVINO has fast kernels for `compress` only on CPUs with int8 dot products. Its int8 convolutions are fast
on any with AVX2, so each layer becomes a 1x1 convolution, with the scaling written out around it.
"""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import openvino as ov
from openvino import opset13 as ops

from tagging.engine.encoder.compress import linear_layers, weights_of
from tagging.engine.encoder.runtime import EXACT, compile_graph

TOP = 255
# The level that stands for zero. GELU never falls below GELU_FLOOR, so its outputs need few levels beneath.
ZERO, ZERO_AFTER_GELU, GELU_FLOOR = 128, 16, -0.17
# AVX2 sums two neighbouring products in 16 bits. Weights whose pairs stay under this almost never overflow.
MOST_A_PAIR = 150


def quantise(graph: ov.Model, samples: Iterable[np.ndarray]) -> None:
    """Change `graph` in place. `samples` are inputs of it, which show how loud each channel is."""
    readers: dict[ov.Output, list[ov.Node]] = defaultdict(list)
    for layer in linear_layers(graph):
        # The pooling head's layers see one token, and take no time.
        if _tokens(layer.input_value(0)) > 1:
            readers[layer.input_value(0)].append(layer)
    for (source, layers), loudness in zip(readers.items(), _loudness(graph, readers, samples), strict=True):
        _replace(source, layers, loudness)


def _loudness(
    graph: ov.Model, sources: Iterable[ov.Output], samples: Iterable[np.ndarray]
) -> list[np.ndarray]:
    """Each source's root mean square, by channel."""
    squares = [ops.reduce_mean(ops.multiply(x, x), list(range(len(x.shape) - 1))) for x in sources]
    probe = compile_graph(ov.Model(squares, graph.get_parameters()), EXACT, threads=1)
    seen = [probe(sample).to_tuple() for sample in samples]
    return [np.sqrt(np.mean(by_sample, axis=0)) for by_sample in zip(*seen, strict=True)]


def _replace(source: ov.Output, layers: list[ov.Node], loudness: np.ndarray) -> None:
    """`layers` all read `source`, as those for queries, keys and values do."""
    *leading, width = source.shape
    if source.get_node().get_type_name() == "Gelu":
        values, zero, damping = _gelu(source.get_node()), ZERO_AFTER_GELU, np.ones(width)
        peak = ops.maximum(ops.reduce_max(values, [-1], True), _constant(GELU_FLOOR * (zero - TOP) / zero))
    else:
        # A few loud channels would set every token's scale, so half of their excess moves to the weights.
        pull = np.linalg.norm(np.vstack([weights_of(layer) for layer in layers]), axis=0)
        zero, damping = ZERO, np.sqrt(loudness.clip(1e-4) / pull.clip(1e-4))
        values = ops.multiply(source, _constant(1 / damping))
        peak = ops.maximum(ops.reduce_max(ops.abs(values), [-1], True), _constant(1e-6))
    levels = ops.add(ops.multiply(values, ops.divide(_constant(TOP - zero), peak)), _constant(zero))
    levels = ops.fake_quantize(levels, *map(_constant, (0, TOP, 0, TOP)), TOP + 1)
    channels_first = ops.transpose(ops.reshape(levels, [1, 1, -1, width], False), [0, 3, 1, 2])
    for layer in layers:
        product = _convolved(channels_first, weights_of(layer) * damping / (TOP - zero), zero)
        by_token = ops.reshape(ops.transpose(product, [0, 2, 3, 1]), [*leading, -1], False)
        layer.output(0).replace(ops.multiply(by_token, peak).output(0))


def _convolved(levels: ov.Node, weights: np.ndarray, zero: int) -> ov.Node:
    """`weights` (outputs, inputs) times the distance of `levels` from `zero`."""
    pairs = weights[:, :-1:2] + weights[:, 1::2]
    scale = np.maximum(np.abs(weights).max(1) / 127, np.abs(pairs).max(1) / MOST_A_PAIR).clip(1e-12)
    rounded = np.round(weights / scale[:, None]).astype(np.int8)
    kernel = ops.convert(ops.constant(rounded[..., None, None]), np.float32)
    kernel = ops.multiply(kernel, _constant(scale[:, None, None, None]))
    product = ops.convolution(levels, kernel, [1, 1], [0, 0], [0, 0], [1, 1])
    return ops.add(product, _constant((-zero * scale * rounded.sum(1))[None, :, None, None]))


def _gelu(node: ov.Node) -> ov.Node:
    """The same function as the model's, written with a sigmoid, which OpenVINO runs far faster."""
    x, slope = node.input_value(0), np.sqrt(8 / np.pi)
    steepness = ops.add(ops.multiply(ops.multiply(x, x), _constant(0.044715 * slope)), _constant(slope))
    return ops.multiply(x, ops.sigmoid(ops.multiply(x, steepness)))


def _tokens(source: ov.Output) -> int:
    return int(np.prod(list(source.shape)[:-1]))


def _constant(values: np.ndarray | float) -> ov.Node:
    return ops.constant(np.asarray(values, np.float32))
