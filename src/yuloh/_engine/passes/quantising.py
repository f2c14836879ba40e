"""Rewrites a float32 model as a quantised one, in the ops that Paddle's own tools write."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..base.dtypes import FLOAT32, INT8, Array
from ..ir import Block, Node, Value, ops
from ..ops.windows import is_channels_last
from . import affine, simplify
from .int8 import suits_integers
from .rewriter import Rewriter, rule, use_counts

HIGHEST = 127
_SCALES_AND_SHIFTS = ("batch_norm", "sync_batch_norm", "affine_channel", "align_at_axis")


class Range(NamedTuple):
    """How a layer's input is quantised: times its channel's `balance`, and then with `scale` as level 127.

    The layer's weights are divided by `balance`. `mean` is each channel's, before any of this.
    """

    scale: float
    balance: Array
    mean: Array


@rule()
def expand_layer(graph: Rewriter, node: Node) -> Any:
    """Other composites stay whole, so that the file still names them."""
    has_weight = any(value.data is not None and value.data.ndim > 1 for value in node.operands())
    is_wanted = has_weight or node.op.name in _SCALES_AND_SHIFTS
    return simplify.expand_composite.function(graph, node) if is_wanted else None


def fold_into_layers(block: Block) -> Block:
    """Return a block whose layers are plain ops on constants, with batch norms folded into them."""
    rules = [expand_layer if item is simplify.expand_composite else item for item in simplify.RULES]
    for stage in (rules, rules + affine.RULES):
        block = _Namer(stage, use_counts(block), Counter()).rewritten(block)
    return block


class _Namer(Rewriter):
    keeps_names = True


def is_quantisable(node: Node) -> bool:
    if not suits_integers(node):
        return False
    weight = node.args[node.op.inputs[1]].data
    return weight is not None and bool(np.isfinite(weight).all())


def input_of(layer: Node) -> tuple[Value, int]:
    """Return a layer's input, and the axis of its channels."""
    is_last = layer.op is ops.matmul or is_channels_last(layer.args["data_format"])
    return layer.args[layer.op.inputs[0]], -1 if is_last else 1


def grouped_weight(layer: Node) -> Array:
    """Return a layer's weight as [groups, outputs of a group, channels of a group, taps]."""
    weight = layer.args[layer.op.inputs[1]].data
    if layer.op is ops.matmul:
        return (weight if layer.args["transpose_y"] else weight.T)[None, :, :, None]
    return weight.reshape(layer.args["groups"], len(weight) // layer.args["groups"], weight.shape[1], -1)


def by_channel(values: Array, weight: Array) -> Array:
    """Shape a number for each input channel to broadcast against a grouped weight."""
    return values.reshape(len(weight), 1, -1, 1)


def quantised_weight(weight: Array) -> tuple[Array, Array]:
    """Return a grouped weight's levels, and each output's scale."""
    scales = np.abs(weight).max((2, 3), keepdims=True)
    scales = np.where(scales > 1e-30, scales, 1).astype(FLOAT32)
    return np.rint(weight * (HIGHEST / scales)).astype(INT8), scales


def quantise(block: Block, layers: Mapping[Node, Range | None]) -> Block:
    """Return a block in which these layers have int8 weights, and those with a range an int8 input too."""
    return _Quantiser(block, layers).rewritten(block)


class _Quantiser(_Namer):
    def __init__(self, block: Block, layers: Mapping[Node, Range | None]) -> None:
        super().__init__([affine.merge_biases], use_counts(block), Counter())
        self._layers = layers
        self._inputs: dict[tuple[Value, int], Value] = {}  # layers that share an input share its range

    def _copy_node(self, node: Node) -> Sequence[Value | None]:
        if node not in self._layers:
            return super()._copy_node(node)
        args, found, weight = node.map_args(self._copy_of), self._layers[node], grouped_weight(node)
        (x_name, weight_name), axis = node.op.inputs, input_of(node)[1]
        if found is not None:
            weight = weight / by_channel(found.balance, weight)
            if (key := (args[x_name], axis)) not in self._inputs:
                self._inputs[key] = self._round_trip(*key, found)
            args[x_name] = self._inputs[key]
        levels, scales = quantised_weight(weight)
        is_by_column = node.op is ops.matmul and not args["transpose_y"]
        stored = levels[0, :, :, 0].T if is_by_column else levels.reshape(args[weight_name].shape)
        args[weight_name] = ops.dequantize_linear(
            self.constant(np.ascontiguousarray(stored)),
            scales.ravel(),
            np.zeros(scales.size, FLOAT32),
            quant_axis=int(is_by_column),
        )[0]
        result = node.op(**args)
        if found is None:
            return [result]
        # Rounding the weights shifts each output's mean, which a bias can put back.
        lost = (weight - levels * (scales / HIGHEST)) * by_channel(found.mean * found.balance, weight)
        return [result + _along(lost.sum((2, 3)), axis)]

    def _round_trip(self, x: Any, axis: int, found: Range) -> Value:
        x = x if (found.balance == 1).all() else x * _along(found.balance, axis)
        numbers = np.array([found.scale], FLOAT32), np.zeros(1, FLOAT32)
        levels = ops.quantize_linear(x, *numbers, quant_axis=-1)[0]
        return ops.dequantize_linear(levels, *numbers, quant_axis=-1)[0]


def _along(values: Array, axis: int) -> Array:
    return values.astype(FLOAT32).reshape((-1,) if axis == -1 else (1, -1, 1, 1))
