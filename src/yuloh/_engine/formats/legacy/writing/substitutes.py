"""Restating what has no legacy form as it stands, in ops that do."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ....base import dtypes
from ....base.dtypes import FLOAT32, FLOAT64, INT32, INT64, DType
from ....ir import Node, TensorType, Value, known, registry
from ....ops import ops
from ....passes.lowering import Substitute
from ...substitutes import (
    CHECKING,
    SUBSTITUTES,
    adaptive_maximum,
    as_scalar,
    as_type,
    by_arguments,
    current_builder,
)
from . import kernels, version_1
from .forms import NoKernel, Refused, is_computed, is_empty, spell

_OWN: dict[str, Substitute] = {}


def substitutes(version: int) -> dict[str, Substitute]:
    return {name: functools.partial(_restate, version) for name in registry}


def _restate(version: int, node: Node) -> Any:
    name = node.op.name
    if node.outputs and all(map(is_empty, node.outputs)) and name != "full":
        return node.op.unpack(
            node.op.map_results(lambda out: ops.full(out.shape, 0, out.dtype), node.results)
        )
    try:
        spell(node, version)
    except NoKernel as error:
        if (results := _in_wider_dtype(node, error)) is not None:
            return results
    except Refused as error:
        if str(error) == "of mixed dtypes":
            return _promoted(node)
    for table in (_OWN, CHECKING if version == 2 else {}, SUBSTITUTES):  # 1.x has no index_sample
        if name in table and (results := table[name](node)) is not None:
            return results
    return node.op.function(**node.args) if name in _PASSING_ON else None


# Composites that only hand their attributes to other ops, so that those may be computed.
_PASSING_ON = frozenset(
    ["allclose", "dropout", "fill", "frobenius_norm", "full_batch_size_like", "set_value"]
)
_INDICES = frozenset({"index", "indices", "ids", "label", "repeats", "segment_ids", "condition", "mask"})


def _in_wider_dtype(node: Node, error: NoKernel) -> Any:
    """Compute in a dtype that Paddle has a kernel for, and that holds every value of the given one."""
    narrow = error.dtype
    choices = (FLOAT32,) if narrow in dtypes.HALVES else (INT32, INT64, FLOAT32, FLOAT64)
    fitting = (item for item in choices if narrow in dtypes.HALVES or _holds(item, narrow))
    wide = next((item for item in fitting if item in kernels.supported(error.step_type)), None)
    if wide is None or node.op.name == "cast":
        return None

    def widen(value: Any) -> Any:
        if isinstance(value, list):
            return [*map(widen, value)]
        return (
            ops.cast(value, wide) if isinstance(value.type, TensorType) and value.dtype == narrow else value
        )

    args = dict(node.args)
    for name, arg in node.args.items():
        if name in node.op.inputs and arg is not None and (name not in _INDICES or len(node.op.inputs) == 1):
            args[name] = widen(arg)
        elif isinstance(arg, np.dtype) and arg == narrow:
            args[name] = wide
    if all(_is_same(args[name], arg) for name, arg in node.args.items()):
        return None
    results = iter(node.outputs_among(node.op.pack(node.op(**args))))
    return node.op.unpack(node.op.map_results(lambda out: as_type(next(results), out.dtype), node.results))


def _is_same(first: Any, second: Any) -> bool:
    return first is second or (isinstance(first, list) and first == second)


def _holds(wide: DType, narrow: DType) -> bool:
    return np.can_cast(narrow, wide, "safe") and wide.itemsize > narrow.itemsize


def _promoted(node: Node) -> Any:
    x, y = node.args["x"], node.args["y"]
    common = ops.add.infer({"x": x.type, "y": y.type})[0].dtype
    return node.op(**node.args | {"x": as_type(x, common), "y": as_type(y, common)})


def _substitute(function: Callable[..., Any]) -> Callable[..., Any]:
    _OWN[function.__name__.removesuffix("_")] = by_arguments(function)
    return function


# Arithmetic


@_substitute
def scale(x: Value, scale: Any, bias: Any, bias_after_scale: bool) -> Any:
    factor, offset = as_scalar(scale, x.dtype), as_scalar(bias, x.dtype)
    if not is_computed(bias) and bias == 0:
        return x * factor
    return x * factor + offset if bias_after_scale else (x + offset) * factor


@_substitute
def clip(x: Value, min: Any, max: Any) -> Any:
    for bound, beyond in ((min, ops.less_than), (max, ops.greater_than)):
        limit = as_scalar(_within(bound, x.dtype), x.dtype)
        if is_computed(bound) and x.dtype in dtypes.INTEGERS and bound.dtype in dtypes.FLOATS:
            # Such a bound may lie beyond every integer.
            x = ops.where(beyond(ops.cast(x, FLOAT64), as_scalar(bound, FLOAT64)), limit, x)
        else:
            x = ops.where(beyond(x, limit), limit, x)
    return x


def _within(bound: Any, dtype: DType) -> Any:
    if is_computed(bound) or dtype not in dtypes.INTEGERS:
        return bound
    return int(max(np.iinfo(dtype).min, min(bound, np.iinfo(dtype).max)))


@_substitute
def pow_(x: Value, y: Any) -> Any:
    return ops.elementwise_pow(x, as_scalar(y, x.dtype))


@_substitute
def divide(x: Value, y: Value) -> Any:
    return None if x.dtype in dtypes.INEXACT else ops.cast(x, FLOAT32) / ops.cast(y, FLOAT32)


@_substitute
def floor_divide(x: Value, y: Value) -> Any:
    if x.dtype not in dtypes.FLOATS:
        return None
    rest = ops.remainder(x, y)
    return ops.where(ops.equal(y, 0), x / y, ops.rint((x - rest) / y))


@_substitute
def rint(x: Value) -> Any:
    """Halves go to the even neighbour, which no legacy op does in both Paddle 2 and 3."""
    if x.dtype not in dtypes.FLOATS:
        return x
    below = ops.floor(x)
    is_odd = ops.not_equal(ops.floor(below * 0.5) * 2, below)
    return below + ops.cast((x - below > 0.5) | (ops.equal(x - below, 0.5) & is_odd), x.dtype)


@_substitute
def copysign(x: Value, y: Value) -> Any:
    size = ops.abs(x)
    is_negative = (y < 0) | (ops.reciprocal(y) < 0) if y.dtype in dtypes.FLOATS else y < 0
    return ops.where(is_negative, size * -1, size)


@_substitute
def silu(x: Value) -> Any:
    return x * ops.sigmoid(x)


@_substitute
def leaky_relu(x: Value, negative_slope: float) -> Any:
    return ops.relu(x) - ops.relu(x * -1) * negative_slope if negative_slope > 1 else None


@_substitute
def exp(x: Value) -> Any:
    return None if x.type is None or x.dtype in dtypes.INEXACT else ops.exp(ops.cast(x, FLOAT32))


def _with_whole_x(node: Node) -> Any:
    x, y = node.args["x"], node.args["y"]
    if not version_1.stretch_each_other(x, y):
        return None
    whole = ops.cast(ops.cast(x, dtypes.BOOL), INT32) + ops.cast(ops.cast(y, dtypes.BOOL), INT32) * 0
    return node.op(ops.cast(whole, x.dtype), y)


_OWN |= dict.fromkeys(("logical_and", "logical_or", "logical_xor"), _with_whole_x)


@_substitute
def log_softmax(x: Value, axis: int) -> Any:
    shifted = x - ops.max(x, [axis], True)
    return shifted - ops.log(ops.sum(ops.exp(shifted), [axis], keepdim=True))


@_substitute
def at_least_1d(x: Value) -> Any:
    return x if x.type is None else None


# Creation


@_substitute
def full_like(x: Value, value: Any, dtype: DType | None) -> Any:
    return ops.full(x.shape, value, x.dtype if dtype is None else dtype)


@_substitute
def full_int_array(value: Any, dtype: DType) -> Any:
    return current_builder().constant(np.array(value, dtype))


# Movement


@_substitute
def flatten(x: Value, start_axis: int, stop_axis: int) -> Any:
    start, stop = (axis % max(x.ndim, 1) for axis in (start_axis, stop_axis))
    merged, rest = math.prod(x.shape[start : stop + 1]), x.shape[stop + 1 :]
    return ops.reshape(x, [0] * start + [merged if known(merged) or not known(*rest) else -1, *rest])


@_substitute
def expand(x: Value, shape: Any) -> Any:
    if type(shape) is Value or x.dtype == dtypes.BOOL:
        return None
    sizes = [1 if not is_computed(size) and size == -1 else size for size in shape]
    return x * ops.full(sizes, 1, x.dtype)


@_substitute
def gather(x: Value, index: Value, axis: Any) -> Any:
    if is_computed(axis):
        return None
    axis %= x.ndim
    if index.ndim == 0:
        return ops.drop_axes(ops.gather(x, ops.reshape(index, [1]), axis), [axis])
    if axis == 0:
        return None
    order = [*range(x.ndim)]
    order[0], order[axis] = axis, 0
    return ops.transpose(ops.gather(ops.transpose(x, order), index, 0), order)


def _narrowed(name: str, end: Callable[[Node], int], node: Node) -> Any:
    """Check an int64 input before it loses its high bits to a kernel that takes int32."""
    if (wide := node.args[name]) is None or wide.dtype == INT32:
        return None
    return node.op(
        **node.args | {name: ops.cast(ops.wrap_index(wide, end(node), node.op.name, False), INT32)}
    )


_OWN["unpool"] = functools.partial(_narrowed, "indices", lambda node: math.prod(node.outputs[0].shape[2:]))
_OWN["rnn"] = functools.partial(_narrowed, "sequence_length", lambda node: node.args["x"].shape[0] + 1)


@_substitute
def array_pop(input: Value, index: int) -> Any:
    return (ops.slice_array(input, [0], [-1]), ops.slice_array_dense(input, [-1])) if index == -1 else None


def _mirrored(axes: Any, starts: Any, ends: Any, steps: Any) -> Any:
    """Return the axes that a slice walks backwards, and its bounds once those are flipped."""
    if is_computed(steps) or min(steps, default=1) > 0:
        return None
    flipped = []
    for bounds in (starts, ends):
        items = ops.unbind(ops.reshape(bounds, [len(axes)]), 0) if type(bounds) is Value else bounds
        flipped.append([-1 - item if step < 0 else item for item, step in zip(items, steps, strict=True)])
    backward = [axis for axis, step in zip(axes, steps, strict=True) if step < 0]
    return backward, (*flipped, [*map(abs, steps)])


@_substitute
def strided_slice(x: Value, axes: Any, starts: Any, ends: Any, strides: Any) -> Any:
    found = _mirrored(axes, starts, ends, strides)
    return found and ops.strided_slice(ops.flip(x, found[0]), axes, *found[1])


@_substitute
def set_value_with_tensor(x: Value, values: Value, starts: Any, ends: Any, steps: Any, **axes: Any) -> Any:
    if axes["none_axes"]:
        # New axes have size 1, so the values can do without them.
        decreased = {axis % x.ndim for axis in axes["decrease_axes"]}
        kinds = ["gone" if axis in decreased else "kept" for axis in range(x.ndim)]
        for place in sorted(axes["none_axes"]):
            kinds.insert(place, "new")
        from_the_end = [kind for kind in reversed(kinds) if kind != "gone"][: values.ndim]
        dropped = [values.ndim - 1 - at for at, kind in enumerate(from_the_end) if kind == "new"]
        values = ops.drop_axes(values, dropped) if dropped else values
        return ops.set_value_with_tensor(x, values, starts, ends, steps, **axes | {"none_axes": ()})
    found = _mirrored(axes["axes"], starts, ends, steps)
    return found and ops.flip(
        ops.set_value_with_tensor(ops.flip(x, found[0]), values, *found[1], **axes), found[0]
    )


# Layers


@_substitute
def layer_norm(x: Value, scale: Any, bias: Any, epsilon: float, begin_norm_axis: int) -> Any:
    begin = begin_norm_axis % x.ndim
    axes = [*range(begin, x.ndim)]
    mean = ops.mean(x, axes, True)
    variance = ops.mean(ops.square(x - mean), axes, True)
    out = (x - mean) * ops.rsqrt(variance + epsilon)
    out = out if scale is None else out * ops.reshape(scale, x.shape[begin:])
    out = out if bias is None else out + ops.reshape(bias, x.shape[begin:])
    return out, ops.squeeze(mean, axes), ops.squeeze(variance, axes)


_OWN["pool2d"] = _OWN["pool3d"] = adaptive_maximum


@_substitute
def svdvals(x: Value) -> Any:
    return ops.svd(x)[1]
