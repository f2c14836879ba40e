"""The calls that our ops accept and Paddle's kernels do not, and the ops that stand in for each."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ...base import dtypes
from ...base.dtypes import INEXACT, INT32, INT64
from ...ir import Node, TensorType, Value, known, ops
from ...ir.sizes import larger, same, smaller
from ..substitutes import adaptive_maximum, as_scalar, as_type
from .signatures import signature_of


class Limit(NamedTuple):
    applies: Callable[..., Any]
    reason: str
    restate: Callable[..., Any] | None  # without one, the op is decomposed or else refused


_LIMITS: dict[str, list[Limit]] = {}


def limits_on(node: Node) -> Iterator[Limit]:
    """Yield the limits that a node goes beyond."""
    if all(value.type is not None for value in node.operands()):
        yield from (limit for limit in _LIMITS.get(node.op.name, ()) if limit.applies(node, **node.args))


def _limit(names: str, reason: str, applies: Callable[..., Any], restate: Any = None) -> None:
    """Both functions take the node, and its arguments by name."""
    for name in names.split():
        _LIMITS.setdefault(name, []).append(Limit(applies, reason, restate))


def _restating(names: str, reason: str, applies: Callable[..., Any]) -> Callable[[Any], None]:
    return functools.partial(_limit, names, reason, applies)


def _again(node: Node, **changed: Any) -> Any:
    return node.op(**{**node.args, **changed})


def _first(node: Node) -> Any:
    first = node.args[node.op.inputs[0]]
    return first[0] if isinstance(first, list) else first


# Dtypes. Paddle converts operands before it calls a kernel, so a file must hold the casts.


def _operands(node: Node) -> dict[str, Value]:
    return {name: node.args[name] for name in node.op.inputs if name != "condition"}


@_restating(
    """add subtract multiply divide floor_divide trunc_divide remainder elementwise_pow maximum minimum fmax
    fmin heaviside copysign atan2 nextafter gammaincc equal not_equal less_than less_equal greater_than
    greater_equal logical_and logical_or logical_xor bitwise_and bitwise_or bitwise_xor where matmul""",
    "its inputs' dtypes differ",
    lambda node, **_: len({value.dtype for value in _operands(node).values()}) > 1,
)
def _promoted(node: Node, **_: Any) -> Any:
    dtype = dtypes.promote(*(value.dtype for value in _operands(node).values()))
    return _again(node, **{name: as_type(value, dtype) for name, value in _operands(node).items()})


@_restating(
    """sqrt rsqrt reciprocal exp expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh
    acosh atanh erf erfinv sigmoid lgamma digamma polygamma i0 i0e i1 i1e divide""",
    "of integers",
    lambda node, x, **_: x.dtype not in INEXACT and node.outputs[0].dtype in INEXACT,
)
def _on_floats(node: Node, **_: Any) -> Any:
    dtype = node.outputs[0].dtype
    return _again(node, **{name: as_type(value, dtype) for name, value in _operands(node).items()})


@_restating(
    """take_along_axis index_sample put_along_axis subtract multiply remainder elementwise_pow maximum minimum
    add_n fmax fmin max min amax amin prod topk kthvalue mode searchsorted unique unique_consecutive expand_as
    meshgrid repeat_interleave repeat_interleave_with_tensor_index diag diag_embed unstack index_select
    multiplex pad pad3d flip roll cumprod cummax cummin index_add scatter scatter_nd_add crop clip pow square
    abs""",
    "of small integers",
    lambda node, **_: _first(node).dtype.itemsize < 4 and _first(node).dtype not in INEXACT,
)
def _widened(node: Node, **_: Any) -> Any:
    narrow = _first(node).dtype
    args = node.op.map_inputs(lambda x: ops.cast(x, INT32) if x.dtype == narrow else x, node.args)
    wide = iter(node.outputs_among(node.op.pack(node.op(**args))))
    return node.op.unpack(node.op.map_results(lambda like: as_type(next(wide), like.dtype), node.results))


def _is_exact(node: Node, **_: Any) -> bool:
    return _first(node).dtype not in INEXACT


_limit("relu", "of integers", _is_exact, lambda node, x: ops.maximum(x, 0))
_limit(
    """bmm mv einsum linear_v2 multi_dot mean_all pixel_shuffle pixel_unshuffle channel_shuffle
    shuffle_channel temporal_shift""",
    "of integers",
    _is_exact,
)


# Broadcasting


def _shapes_may_differ(node: Node, **_: Any) -> bool:
    first, *others = (value.shape for value in node.operands())
    return any(len(shape) != len(first) or not all(map(same, shape, first)) for shape in others)


def _broadcast_size(first: Any, second: Any) -> Any:
    if same(first, second) or same(second, 1):
        return first
    if same(first, 1) or known(second):
        return second
    return first if known(first) else larger(first, second) * smaller(smaller(first, second), 1)


@_restating("where atan2", "its inputs' shapes differ", _shapes_may_differ)
def _expanded(node: Node, **_: Any) -> Any:
    rank = max(value.ndim for value in node.operands())
    shapes = [(1,) * (rank - value.ndim) + value.shape for value in node.operands()]
    shape = tuple(functools.reduce(_broadcast_size, sizes) for sizes in zip(*shapes, strict=True))

    def expand(value: Value) -> Any:
        if value.ndim != rank or not all(map(same, value.shape, shape)):
            value = ops.expand(value, shape)
            value.type = TensorType(shape, value.dtype)
        return value

    return node.op(**node.op.map_inputs(expand, node.args))


# Numbers that an attribute cannot hold


def _is_beyond_doubles(number: Any) -> bool:
    is_wide = isinstance(number, int) and abs(number) > 2**53
    return is_wide or isinstance(number, complex) or is_nan(number)


def is_nan(number: Any) -> bool:
    """Paddle cannot load a file with NaN in an attribute, though it writes such files."""
    return isinstance(number, float | np.floating) and math.isnan(number)


def _has_computed_constant(node: Node, **_: Any) -> bool:
    return any(name in signature_of(node.op).attributes for name in node.computed_attributes())


@_restating(
    "full", "its value", lambda node, value, **_: _has_computed_constant(node) or _is_beyond_doubles(value)
)
def _full(node: Node, shape: Any, value: Any, dtype: Any) -> Any:
    return ops.full_with_tensor(as_scalar(value, dtype), shape, dtype)


def _needs_more_than_a_float(x: Value, number: Any) -> bool:
    if isinstance(number, Value | complex) or is_nan(number):
        return True
    return x.dtype in (INT32, INT64, dtypes.FLOAT64) and float(np.float32(number)) != number


@_restating("scale", "its bias", lambda node, x, bias, **_: _needs_more_than_a_float(x, bias))
def _scale(node: Node, x: Value, scale: Any, bias: Any, bias_after_scale: bool) -> Any:
    if x.dtype in dtypes.HALVES:  # Paddle cannot add these on a CPU
        return ops.cast(_again(node, x=ops.cast(x, dtypes.FLOAT32)), x.dtype)
    offset = as_scalar(bias, x.dtype)
    return ops.scale(x, scale) + offset if bias_after_scale else ops.scale(x + offset, scale)


@_restating("pow", "its exponent", lambda node, x, y: _needs_more_than_a_float(x, y))
def _pow(node: Node, x: Value, y: Any) -> Any:
    return ops.elementwise_pow(x, as_scalar(y, x.dtype))


def _is_infinite(number: Any) -> bool:
    return isinstance(number, float) and math.isinf(number)


@_restating(
    "clip", "its bound", lambda node, x, min, max: _is_exact(node) and any(map(_is_infinite, (min, max)))
)
def _clip(node: Node, x: Value, min: Any, max: Any) -> Any:
    x = x if _is_infinite(min) else ops.maximum(x, as_scalar(min, x.dtype))
    return x if _is_infinite(max) else ops.minimum(x, as_scalar(max, x.dtype))


_limit(
    "set_value",
    "its values",
    lambda node, values, **_: any(_is_beyond_doubles(item) or not math.isfinite(item) for item in values),
)


# Single kernels


@_restating("take_along_axis put_along_axis", "its axis is negative", lambda node, axis, **_: axis < 0)
def _from_the_front(node: Node, arr: Value, axis: int, **_: Any) -> Any:
    return _again(node, axis=axis + max(arr.ndim, 1))


_limit(
    "pool2d pool3d",
    "an adaptive maximum",
    lambda node, adaptive, pooling_type, global_pooling, **_: (
        adaptive and pooling_type == "max" and not global_pooling
    ),
    lambda node, **_: adaptive_maximum(node),
)


@_restating(
    "unpool unpool3d",
    "without an output size",
    lambda node, output_size, **_: not node.computed_attributes() and not any(output_size),
)
def _sized_unpool(node: Node, **_: Any) -> Any:
    return _again(node, output_size=node.outputs[0].shape[2:])


# The predictor computes this while loading, and fails on the results that it leaves unset. The limit comes
# before the next, so that no unread state is written.
_limit("quantize_linear", "of a weight", lambda node, x, is_test, **_: is_test and x.data is not None)


@_restating(
    "quantize_linear",
    "without its state",
    lambda node, zero_point, in_accum, in_state, **_: any(
        x is None for x in (zero_point, in_accum, in_state)
    ),
)
def _with_state(node: Node, scale: Value, is_test: bool, **args: Any) -> Any:
    """Paddle needs these inputs even when it does not read them."""
    unread = {name: ops.full_like(scale, 0) for name in ("zero_point", "in_accum", "in_state")}
    return _again(node, **{name: x for name, x in unread.items() if args[name] is None}) if is_test else None


def _may_take_the_last(node: Node, axes: Any, starts: Any, ends: Any, **args: Any) -> bool:
    if not args["decrease_axis"] or args["infer_flags"] == (-1,) * len(axes):
        return False
    if isinstance(starts, Value) or isinstance(ends, Value):
        return True
    pairs = zip(starts, ends, strict=True)
    return any(isinstance(end, Value) or (end == 0 and start == -1) for start, end in pairs)


@_restating("slice", "from -1 to 0", _may_take_the_last)
def _flagged_slice(node: Node, axes: Any, **_: Any) -> Any:
    """Only under these flags does Paddle read the slice from -1 to 0 as the last element."""
    return _again(node, infer_flags=(-1,) * len(axes))


_RESIZES = "nearest_interp linear_interp bilinear_interp bicubic_interp trilinear_interp"


@_restating(_RESIZES, "its sizes", lambda node, size_tensor, **_: isinstance(size_tensor, Value))
def _size_by_size(node: Node, x: Value, size_tensor: Value, **_: Any) -> Any:
    sizes = ops.split_with_num(ops.reshape(size_tensor, [-1]), x.ndim - 2, 0)
    return _again(node, size_tensor=tuple(sizes))


@_restating(_RESIZES, "its sizes", lambda node, out_size, **_: getattr(out_size, "dtype", INT32) != INT32)
def _narrow_sizes(node: Node, out_size: Value, **_: Any) -> Any:
    return _again(node, out_size=ops.cast(out_size, INT32))


@_restating(
    f"{_RESIZES} conv3d_transpose",
    "its layout",
    lambda node, data_format, **_: data_format not in ("NCHW", "NHWC"),
)
def _named_as_images(node: Node, data_format: str, **_: Any) -> Any:
    """These kernels know two layouts whatever the rank is, and take any other for one of them."""
    return _again(node, data_format="NHWC" if data_format.endswith("C") else "NCHW")


@_restating("linspace logspace", "its count", lambda node, **_: node.args[node.op.inputs[2]].dtype != INT32)
def _narrow_count(node: Node, **args: Any) -> Any:
    name = node.op.inputs[2]
    return _again(node, **{name: ops.cast(args[name], INT32)})


_limit(
    "einsum",
    "in this form",
    lambda node, x, equation: len(x) > 2 or not re.fullmatch(r"[a-z]+(,[a-z]+)?->[a-z]*", equation),
)
# These fail while loading, as `quantize_linear` of a weight does.
_limit(
    "fake_quantize_moving_average_abs_max fake_quantize_dequantize_moving_average_abs_max",
    "of a weight",
    lambda node, x, is_test, **_: is_test and x.data is not None,
)
_limit("pow", "a negative power of integers", lambda node, x, y: _is_exact(node) and _is_negative(y))
_limit("p_norm", "of a 0-D tensor", lambda node, x, **_: x.ndim == 0)
_limit("unique", "unsorted", lambda node, is_sorted, **_: not is_sorted)
_limit("set_value_with_tensor", "with several new axes", lambda node, none_axes, **_: len(none_axes) > 1)


# The predictor's default kernels, which are oneDNN's, crash on these calls or get them wrong.


@_restating("transpose", "its axes are negative", lambda node, perm, **_: min(perm, default=0) < 0)
def _plain_transpose(node: Node, x: Value, perm: tuple[int, ...]) -> Any:
    return ops.transpose(x, [axis % x.ndim for axis in perm])


def _last_elements(node: Node, axes: Any, starts: Any, ends: Any, decrease_axis: Any, **_: Any) -> list[bool]:
    if node.computed_attributes():
        return []
    bounds = zip(axes, starts, ends, strict=True)
    return [(start, end) == (-1, 0) and axis in decrease_axis for axis, start, end in bounds]


@_restating("slice", "from -1 to 0", lambda node, **args: any(_last_elements(node, **args)))
def _to_the_end(node: Node, **args: Any) -> Any:
    pairs = zip(args["ends"], _last_elements(node, **args), strict=True)
    return _again(node, ends=[2**31 - 1 if is_last else end for end, is_last in pairs])


@_restating("matmul", "of two vectors", lambda node, x, y, **_: x.ndim == y.ndim == 1 and x.dtype in INEXACT)
def _inner_product(node: Node, x: Value, y: Value, **_: Any) -> Any:
    return ops.dot(x, y)


@_restating(
    "sum",
    "to another dtype",
    lambda node, x, dtype, **_: x.dtype in INEXACT and dtype is not None and dtype != x.dtype,
)
def _cast_then_sum(node: Node, x: Value, dtype: Any, **_: Any) -> Any:
    return _again(node, x=ops.cast(x, dtype))


@_restating("batch_norm", "without weights", lambda node, scale, bias, **_: scale is None or bias is None)
def _weighted_norm(node: Node, mean: Value, scale: Any, bias: Any, **_: Any) -> Any:
    scale = ops.full_like(mean, 1) if scale is None else scale
    return _again(node, scale=scale, bias=ops.full_like(mean, 0) if bias is None else bias)


@_restating(
    "layer_norm", "over several axes", lambda node, x, begin_norm_axis, **_: begin_norm_axis != x.ndim - 1
)
def _flat_norm(node: Node, x: Value, begin_norm_axis: int, **_: Any) -> Any:
    axis = begin_norm_axis % x.ndim
    out, *statistics = _again(node, x=ops.flatten(x, axis, -1), begin_norm_axis=axis)
    return ops.reshape(out, x.shape), *statistics


@_restating("split split_with_num", "its axis is negative", lambda node, axis, **_: _is_negative(axis))
def _split_from_the_front(node: Node, x: Value, axis: int, **_: Any) -> Any:
    return _again(node, axis=axis + x.ndim)


@_restating(
    "split", "a section is -1", lambda node, sections, **_: not node.computed_attributes() and -1 in sections
)
def _sized_split(node: Node, axis: int, **_: Any) -> Any:
    return _again(node, sections=[part.shape[axis] for part in node.outputs])


@_restating("pad3d", "with channels last", lambda node, data_format, **_: data_format == "NDHWC")
def _padded_channels_first(node: Node, x: Value, **_: Any) -> Any:
    out = _again(node, x=ops.transpose(x, [0, 4, 1, 2, 3]), data_format="NCDHW")
    return ops.transpose(out, [0, 2, 3, 4, 1])


_limit("flatten", "of a 0-D tensor", lambda node, x, **_: x.ndim == 0, lambda _, x, **__: ops.reshape(x, [1]))
_limit("softplus", "with a beta", lambda node, beta, **_: beta != 1)


def _is_negative(number: Any) -> bool:
    return isinstance(number, int | float) and number < 0
