"""Rules that fold constant scales and shifts, batch norms among them, into the layer before."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..base.dtypes import FLOAT32, Array
from ..ir import Node, Value, ops
from ..ops.windows import is_channels_last
from .rewriter import Rewriter, rule

_CONVOLUTIONS = ("conv2d", "conv3d")
_TRANSPOSED = ("conv2d_transpose", "conv3d_transpose")
_INT8 = ("int8_conv2d", "int8_matmul")
_LAYERS = (*_CONVOLUTIONS, *_TRANSPOSED, *_INT8, "matmul")


def _finite_constant(value: Value) -> Array | None:
    data = value.data
    return data if data is not None and data.dtype == FLOAT32 and np.isfinite(data).all() else None


def per_channel(constant: Value, x: Value, axis: int) -> Array | None:
    """Return a constant as one number for each index of `x`'s `axis`, if that is how it broadcasts."""
    data = _finite_constant(constant)
    if data is None or x.dtype != FLOAT32 or data.ndim > x.ndim:
        return None
    shape = (1,) * (x.ndim - data.ndim) + data.shape
    if data.size != shape[axis] or data.size not in (1, x.shape[axis]):
        return None
    return np.broadcast_to(data.ravel(), x.shape[axis])


def _channel_axis(layer: Node) -> int:
    return -1 if "data_format" not in layer.args or is_channels_last(layer.args["data_format"]) else 1


def _biased_layer(graph: Rewriter, value: Value) -> tuple[Value, Array] | None:
    """If `value` is a layer's result plus a constant, return the two."""
    add = graph.sole_producer(value, "add")
    if add is None or not graph.sole_producer(add.args["x"], *_LAYERS) or add.args["x"].dtype != FLOAT32:
        return None
    bias = _finite_constant(add.args["y"])
    return None if bias is None else (add.args["x"], bias)


def _if_finite(function: np.ufunc, first: Array, second: Array) -> Array | None:
    """Combine two constants, unless that overflows where the unfolded ops might not."""
    with np.errstate(over="ignore", invalid="ignore"):
        result = np.asarray(function(first, second))
    return result if np.isfinite(result).all() else None


@rule("multiply")
def scale_steps(graph: Rewriter, node: Node) -> Any:
    layer = graph.sole_producer(node.args["x"], *_INT8)
    if (
        layer is None
        or (factors := per_channel(node.args["y"], node.args["x"], _channel_axis(layer))) is None
    ):
        return None
    steps = _if_finite(np.multiply, layer.args["steps"].data, factors)
    return None if steps is None else layer.op(**layer.args | {"steps": steps})


@rule("multiply")
def scale_weights(graph: Rewriter, node: Node) -> Any:
    layer = graph.sole_producer(node.args["x"], *_CONVOLUTIONS, *_TRANSPOSED, "matmul")
    if layer is None or not node.args["x"].ndim:
        return None
    name = "y" if layer.op.name == "matmul" else "filter"
    weights, factors = (
        layer.args[name].data,
        per_channel(node.args["y"], node.args["x"], _channel_axis(layer)),
    )
    if weights is None or weights.ndim < 2 or factors is None:
        return None
    if layer.op.name == "matmul":
        if layer.args["x"].ndim < 2:
            return None
        factors = factors[:, None] if layer.args["transpose_y"] else factors
    elif layer.op.name in _CONVOLUTIONS:
        factors = factors.reshape(-1, *[1] * (weights.ndim - 1))
    else:
        groups = layer.args["groups"]
        by_group = factors.reshape(groups, -1, *[1] * (weights.ndim - 2))
        factors = np.repeat(by_group, len(weights) // groups, axis=0)
    scaled = _if_finite(np.multiply, weights, factors)
    return None if scaled is None else layer.op(**layer.args | {name: scaled})


@rule("multiply")
def scale_before_bias(graph: Rewriter, node: Node) -> Any:
    """(layer + b) * c is layer * c + b * c, which brings the scale to the weights."""
    found, factor = _biased_layer(graph, node.args["x"]), _finite_constant(node.args["y"])
    if found is None or factor is None or (bias := _if_finite(np.multiply, found[1], factor)) is None:
        return None
    return ops.add(found[0] * node.args["y"], bias)


@rule("add")
def merge_biases(graph: Rewriter, node: Node) -> Any:
    found, second = _biased_layer(graph, node.args["x"]), _finite_constant(node.args["y"])
    if found is None or second is None or (bias := _if_finite(np.add, found[1], second)) is None:
        return None
    return ops.add(found[0], bias)


RULES = [scale_steps, scale_weights, scale_before_bias, merge_biases]
