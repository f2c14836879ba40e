"""Finds the layers of a quantised model that can run on integers.

A model simulates quantisation in floats: an operand is whole numbers, its *levels*, times a *step*. Every
form of that decomposes to the same few elementwise ops, so those are what this pass looks for.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..base.dtypes import FLOAT32, INT8, Array, DType
from ..ir import Block, Builder, Node, TensorType, Value, ops
from . import simplify
from .int8_layers import INT8_CONV2D, INT8_MATMUL
from .rewriter import Rewriter, remove_dead_nodes, rewrite, rule

MAX_DEPTH = 2**17 - 1  # so many products of two levels cannot overflow 32 bits
_FEW_CHANNELS = 8  # in each group of a convolution; with fewer, float32 kernels are as quick
_VIEWS = ("reshape", "flatten", "squeeze", "unsqueeze", "transpose")
_KEEP_SIGN = (*_VIEWS, "rint", "round_half_away", "pool2d", "max_pool2d_with_index", "mean")

# Tells how to store levels, given whether none is negative: their dtype, and the number that stands for 0.
# It gives None for a processor on which only weights should be integers.
Storage = Callable[[bool], tuple[DType, int] | None]


def use_int8_layers(block: Block, storage: Storage) -> Block:
    """Return a block with integer layers where they can be."""
    if not is_quantised(block):
        return block
    rules = [fold_all_but_levels if item is simplify.fold_constants else item for item in simplify.RULES]
    block = rewrite(block, rules)
    finder = _Finder(storage)
    for node in block.walk():
        if suits_integers(node):
            finder.replace_layer(node)
    finder.substitute(block)
    remove_dead_nodes(block)
    return block


def is_quantised(block: Block) -> bool:
    return any("quantize" in node.op.name or _widens_levels(node) for node in block.walk())


def suits_integers(node: Node) -> bool:
    """Tell whether `node` is a layer of a kind and shape that has an integer kernel."""
    if node.op not in (ops.conv2d, ops.matmul) or node.computed_attributes():
        return False
    x, weight = (node.args[name] for name in node.op.inputs)
    if not all(isinstance(value.type, TensorType) and value.dtype == FLOAT32 for value in (x, weight)):
        return False
    if not all(isinstance(size, int) and size for size in weight.shape):
        return False
    if node.op is ops.matmul:
        return x.ndim > 1 and weight.ndim == 2 and not node.args["transpose_x"]
    return weight.shape[1] >= _FEW_CHANNELS


def _widens_levels(node: Node) -> bool:
    if node.op is not ops.cast or node.args["dtype"] != FLOAT32:
        return False
    data = node.args["x"].data
    return data is not None and data.dtype == INT8 and data.ndim > 1


def _as_levels(data: Array | None) -> Array | None:
    if data is None or data.dtype != FLOAT32 or data.ndim < 2 or not data.size:
        return None
    if not (data.min() >= -128 and data.max() <= 127):
        return None
    levels = data.astype(INT8)
    return levels if np.array_equal(levels, data) else None


@rule()
def fold_all_but_levels(graph: Rewriter, node: Node) -> Any:
    if _widens_levels(node) or "quantize" in node.op.name:
        return None
    if node.op is ops.multiply and node.args["y"].data is not None:
        levels = _as_levels(node.args["x"].data)
        if levels is not None:
            return ops.multiply(ops.cast(graph.constant(levels), FLOAT32), node.args["y"])
    return simplify.fold_constants.function(graph, node)


def _made_by(value: Value, *op_names: str) -> Node | None:
    return value.producer if value.producer and value.producer.op.name in op_names else None


def _with_number(value: Value, op_name: str) -> tuple[Value, float] | None:
    """If `value` is that op of a tensor and one constant number, return the two."""
    node = _made_by(value, op_name)
    if node is None or (data := node.args["y"].data) is None or data.size != 1:
        return None
    x = node.args["x"]
    return (x, float(data.item())) if x.type and x.dtype == FLOAT32 and x.ndim >= data.ndim else None


def _weight_levels(value: Value) -> tuple[Array, Array] | None:
    """Return a weight's levels, and steps that broadcast to them."""
    if value.data is not None:
        levels = _as_levels(value.data)
        return None if levels is None else (levels, np.ones(()))
    if value.producer and _widens_levels(value.producer):
        return value.producer.args["x"].data, np.ones(())
    node = _made_by(value, "multiply", "divide", "transpose", "reshape")
    if node is None or node.computed_attributes() or (found := _weight_levels(node.args["x"])) is None:
        return None
    levels, steps = found
    if node.op is ops.transpose:
        return levels.transpose(node.args["perm"]), _with_rank(steps, levels).transpose(node.args["perm"])
    if node.op is ops.reshape:
        is_harmless = steps.size == 1 or levels.shape == value.shape
        return (
            (levels.reshape(value.shape), steps.squeeze() if steps.size == 1 else steps)
            if is_harmless
            else None
        )
    factor = node.args["y"].data
    if factor is None or value.shape != levels.shape:
        return None
    with np.errstate(all="ignore"):
        return levels, steps * factor if node.op is ops.multiply else steps / factor


def _with_rank(steps: Array, levels: Array) -> Array:
    return steps.reshape((1,) * (levels.ndim - steps.ndim) + steps.shape)


class _Activation(NamedTuple):
    levels: Value  # in float32
    step: float
    views: tuple[Node, ...] = ()  # that lie between the levels and the layer


def _activation_levels(value: Value) -> _Activation | None:
    if _even_rounding(value) or _is_outward_rounding(value):
        return _Activation(value, 1.0)
    if (view := _made_by(value, *_VIEWS)) and (found := _activation_levels(view.args["x"])):
        return found._replace(views=(*found.views, view))
    for op_name, power in (("multiply", 1), ("divide", -1)):
        if (pair := _with_number(value, op_name)) and pair[1] and (found := _activation_levels(pair[0])):
            return found._replace(step=found.step * pair[1] ** power)
    return None


def _clamped(value: Value) -> tuple[Value, float, float] | None:
    high = _with_number(value, "minimum")
    low = high and _with_number(high[0], "maximum")
    return (low[0], low[1], high[1]) if high and low and low[1] <= high[1] else None


def _even_rounding(value: Value) -> tuple[Value, float, float] | None:
    """If `value` is rounded and then clamped to levels, return what is clamped and its bounds."""
    found = _clamped(value)
    if found is None or not _made_by(found[0], "rint"):
        return None
    return found if all(bound in range(-128, 128) for bound in found[1:]) else None


def _is_outward_rounding(value: Value) -> bool:
    rounding = _made_by(value, "round_half_away")
    scaled = rounding and _with_number(rounding.args["x"], "multiply")
    clamped = scaled and _clamped(scaled[0])
    return bool(scaled and clamped and all(abs(bound * scaled[1]) < 127.25 for bound in clamped[1:]))


def _is_rectified(value: Value, reach: int = 24) -> bool:
    """Tell whether `value` is sure not to be negative, from the `reach` nodes before it."""
    node = value.producer
    if node is None or not reach:
        return value.data is not None and bool((value.data >= 0).all())
    if node.op.name in ("relu", "relu6", "sigmoid", "softmax"):
        return True
    if node.op.name in _KEEP_SIGN:
        return _is_rectified(node.args["x"], reach - 1)
    if node.op.name not in ("maximum", "minimum", "multiply", "divide"):
        return False
    # Only the first operand is followed, so that the walk does not branch.
    is_other = _is_rectified(node.args["y"], 0)
    if node.op is ops.maximum:
        return is_other or _is_rectified(node.args["x"], reach - 1)
    return is_other and _is_rectified(node.args["x"], reach - 1)


class _Finder:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._replacements: dict[Node, list[Node]] = {}
        self._stored: dict[Value, tuple[Value, int, bool]] = {}

    def replace_layer(self, node: Node) -> None:
        x, weight = (node.args[name] for name in node.op.inputs)
        if (found := _weight_levels(weight)) is None:
            return
        levels, steps = found[0], _with_rank(found[1], found[0])
        is_product = node.op is ops.matmul
        if is_product and node.args["transpose_y"]:
            levels, steps = levels.T, steps.T
        axis = 1 if is_product else 0
        activation = _activation_levels(x) if levels.size // levels.shape[axis] <= MAX_DEPTH else None
        activation = activation if self._storage(False) else None
        if steps.size != steps.shape[axis] or not (activation or is_product):
            return
        with np.errstate(all="ignore"):
            steps = (steps.ravel() * (activation.step if activation else 1)).astype(FLOAT32)
        if not np.isfinite(steps).all():
            return
        steps = np.broadcast_to(steps, levels.shape[axis]).copy()
        x, zero, is_rectified = self._store(activation.levels) if activation else (x, 0, False)
        builder = Builder()
        with builder.active():
            for view in activation.views if activation else ():
                x = view.op(**view.args | {"x": x})
            if is_product:
                INT8_MATMUL(x, levels, steps, zero, is_rectified)
            else:
                window = {name: arg for name, arg in node.args.items() if name not in node.op.inputs}
                INT8_CONV2D(x, levels, steps, zero, is_rectified, **window)
        self._replacements[node] = builder.block.nodes

    def _store(self, levels: Value) -> tuple[Value, int, bool]:
        """Make `levels` narrow where they are computed. Whatever else reads them widens them again."""
        if levels not in self._stored:
            node, is_rectified, builder = levels.producer, _is_rectified(levels), Builder()
            storage = self._storage(is_rectified)
            assert node is not None and storage is not None
            dtype, zero = storage
            with builder.active():
                clamped = _even_rounding(levels)
                whole = ops.clip(*clamped) if clamped else node.op(**node.args)
                narrow = ops.cast(whole + zero if zero else whole, dtype)
                wide = ops.cast(narrow, FLOAT32)
                if zero:
                    ops.add(wide, -zero)
            self._stored[levels] = narrow, zero, is_rectified
            self._replacements[node] = builder.block.nodes
        return self._stored[levels]

    def substitute(self, block: Block) -> None:
        """Put in the replacements. The last node of each takes over the old one's result."""
        nodes: list[Node] = []
        for node in block.nodes:
            for nested in node.blocks:
                self.substitute(nested)
            *earlier, last = self._replacements.get(node, [node])
            nodes += [*earlier, node if last is node else Node(last.op, last.args, node.results)]
        block.nodes = nodes
