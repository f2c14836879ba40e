"""Pooling: the largest or the average value under a window."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..base.dtypes import FLOATS, INT32
from .declare import Array, IntArray, Op, Tensor, TensorType, composite, op, ops
from .rules import require_choice, require_rank, same_as
from .sampling import Make, Sample, Samples
from .windows import (
    Cells,
    Sizes,
    along,
    channels_first,
    from_channels_first,
    in_layout,
    join_shape,
    pool_cells,
    pool_window,
    split_shape,
    to_channels_first,
)


def _pool_rule(rank: int, kinds: tuple[str, ...] = ("max", "avg")) -> Callable[..., TensorType]:
    def rule(op: Op, x: TensorType, **args: Any) -> TensorType:
        require_rank(op, "x", x, rank + 2)
        require_choice(op, "pooling_type", args["pooling_type"], *kinds)
        batch, channels, _ = split_shape(x.shape, args["data_format"])
        return TensorType(
            join_shape(batch, channels, pool_window(x, **args).out, args["data_format"]), x.dtype
        )

    return rule


def _pool_axis(x: Array, axis: int, cells: Cells, is_max: bool) -> Array:
    # As in Paddle, the largest of no values is the lowest finite number.
    combine, identity = (np.maximum, np.finfo(x.dtype).min) if is_max else (np.add, 0)
    out = np.full((*x.shape[:axis], len(cells.start), *x.shape[axis + 1 :]), identity, x.dtype)
    for offset in range((cells.stop - cells.start).max(initial=0)):
        place = cells.start + offset
        combine(out, x.take(place, axis, mode="clip"), out=out, where=along(place < cells.stop, axis, x.ndim))
    return out if is_max else out / along(cells.divisor, axis, x.ndim).astype(x.dtype)


def _pool(x: Array, pooling_type: str, data_format: str, **args: Any) -> Array:
    out = to_channels_first(x, data_format)
    for axis, cells in enumerate(pool_cells(x, data_format=data_format, **args), 2):
        out = _pool_axis(out, axis, cells, pooling_type == "max")
    return from_channels_first(out, data_format)


@op(infer=_pool_rule(2), dtypes=FLOATS)
def pool2d(
    x: Array,
    kernel_size: IntArray,
    strides: Sizes = (1, 1),
    paddings: Sizes = (0, 0),
    ceil_mode: bool = False,
    exclusive: bool = True,
    data_format: str = "NCHW",
    pooling_type: str = "max",
    global_pooling: bool = False,
    adaptive: bool = False,
    padding_algorithm: str = "EXPLICIT",
) -> Array:
    """With `adaptive`, `kernel_size` is the output's size. `exclusive` leaves padding out of averages."""
    return _pool(**locals())


@op(infer=_pool_rule(3), dtypes=FLOATS)
def pool3d(
    x: Array,
    kernel_size: IntArray,
    strides: Sizes = (1, 1, 1),
    paddings: Sizes = (0, 0, 0),
    ceil_mode: bool = False,
    exclusive: bool = True,
    data_format: str = "NCDHW",
    pooling_type: str = "max",
    global_pooling: bool = False,
    adaptive: bool = False,
    padding_algorithm: str = "EXPLICIT",
) -> Array:
    return _pool(**locals())


@composite(infer=_pool_rule(2, ("lp", "max", "avg")), dtypes=FLOATS)
def lp_pool2d(
    x: Tensor,
    kernel_size: Sizes,
    strides: Sizes = (1, 1),
    paddings: Sizes = (0, 0),
    ceil_mode: bool = False,
    exclusive: bool = True,
    data_format: str = "NCHW",
    pooling_type: str = "lp",
    global_pooling: bool = False,
    adaptive: bool = False,
    padding_algorithm: str = "EXPLICIT",
    norm_type: float = 0.0,
) -> Tensor:
    """The `norm_type`-th root of the sum of powers. As in Paddle, no absolute value is taken."""
    args = dict(locals())
    del args["norm_type"]
    if pooling_type != "lp":
        return pool2d(**args)
    if norm_type == math.inf:
        return pool2d(**args | {"pooling_type": "max"})
    if norm_type == 0:
        raise ValueError("lp_pool2d: norm_type must not be 0.")
    rows, columns = pool_cells(**args)
    divisors = np.outer(rows.divisor, columns.divisor).astype(x.dtype)[None, None]
    average = pool2d(**args | {"x": ops.pow(x, norm_type), "pooling_type": "avg"})
    return ops.pow(ops.multiply(average, from_channels_first(divisors, data_format)), 1 / norm_type)


def _find_maxima(x: Array, axes: list[Cells]) -> tuple[Array, Array]:
    """Return each window's maximum, and where in its channel that first occurs (-1 for no cells)."""
    places = np.broadcast_to(np.arange(math.prod(x.shape[2:])).reshape(x.shape[2:]), x.shape)
    # Last axis first, so that a tie goes to the earliest place in row-major order.
    for axis, cells in reversed(list(enumerate(axes, 2))):
        best = _pool_axis(x, axis, cells, is_max=True)
        found = np.full(best.shape, -1)
        for offset in reversed(range((cells.stop - cells.start).max(initial=0))):
            place = cells.start + offset
            values = x.take(place, axis, mode="clip")
            wins = along(place < cells.stop, axis, x.ndim) & ((values == best) | np.isnan(values))
            found = np.where(wins, places.take(place, axis, mode="clip"), found)
        x, places = best, found
    return x, places


def _with_index_rule(rank: int) -> Callable[..., tuple[TensorType, TensorType]]:
    def rule(op: Op, x: TensorType, **args: Any) -> tuple[TensorType, TensorType]:
        require_rank(op, "x", x, rank + 2)
        shape = (*x.shape[:2], *pool_window(x, **args).out)
        return TensorType(shape, x.dtype), TensorType(shape, INT32)

    return rule


@op(infer=_with_index_rule(2), dtypes=FLOATS, outputs=["out", "mask"])
def max_pool2d_with_index(
    x: Array,
    kernel_size: Sizes,
    strides: Sizes = (1, 1),
    paddings: Sizes = (0, 0),
    global_pooling: bool = False,
    adaptive: bool = False,
    ceil_mode: bool = False,
) -> tuple[Array, Array]:
    """`mask` holds each maximum's place in its flattened channel."""
    return _find_maxima(x, pool_cells(**locals()))


@op(infer=_with_index_rule(3), dtypes=FLOATS, outputs=["out", "mask"])
def max_pool3d_with_index(
    x: Array,
    kernel_size: Sizes,
    strides: Sizes = (1, 1, 1),
    paddings: Sizes = (0, 0, 0),
    global_pooling: bool = False,
    adaptive: bool = False,
    ceil_mode: bool = False,
) -> tuple[Array, Array]:
    return _find_maxima(x, pool_cells(**locals()))


# Gradients


@op(infer=same_as("x"), dtypes=FLOATS, outputs=["result"])
def pool_grad(
    x: Array,
    out_grad: Array,
    kernel_size: IntArray,
    strides: Sizes,
    paddings: Sizes,
    ceil_mode: bool = False,
    exclusive: bool = True,
    data_format: str = "NCHW",
    pooling_type: str = "max",
    global_pooling: bool = False,
    adaptive: bool = False,
    padding_algorithm: str = "EXPLICIT",
) -> Array:
    """The gradient of x in pool2d or pool3d. Of equal maxima, the first takes all of it."""
    axes = pool_cells(**locals())
    x, grad = to_channels_first(x, data_format), to_channels_first(out_grad, data_format)
    if pooling_type == "max":
        places = _find_maxima(x, axes)[1]
        channels = np.arange(math.prod(x.shape[:2]), dtype=np.int64).reshape(*x.shape[:2], *[1] * len(axes))
        flat = (channels * math.prod(x.shape[2:]) + places)[places >= 0]
        return from_channels_first(np.bincount(flat, grad[places >= 0], x.size).reshape(x.shape), data_format)
    for axis, cells in enumerate(axes, 2):
        shares = np.moveaxis(grad / along(cells.divisor, axis, x.ndim).astype(x.dtype), axis, 0)
        spread = np.zeros((x.shape[axis], *shares.shape[1:]), x.dtype)
        for start, stop, share in zip(cells.start, cells.stop, shares, strict=True):
            spread[start:stop] += share
        grad = np.moveaxis(spread, 0, axis)
    return from_channels_first(grad, data_format)


@pool2d.gradient("x")
@pool3d.gradient("x")
@max_pool2d_with_index.gradient("x")
@max_pool3d_with_index.gradient("x")
def pool_gradient(out_grad: Tensor, **args: Any) -> Tensor:
    return pool_grad(out_grad=out_grad, **args)


@pool_grad.gradient("out_grad")
def pool_grad_gradient(result_grad: Tensor, x: Tensor, out_grad: Tensor, **args: Any) -> Tensor:
    if args["pooling_type"] == "avg":
        return (pool2d if x.ndim == 4 else pool3d)(result_grad, **args)
    window, layout = pool_window(x, **args), args["data_format"]
    _, mask = (max_pool2d_with_index if x.ndim == 4 else max_pool3d_with_index)(
        channels_first(x, layout),
        window.out if args["adaptive"] else window.size,
        window.stride,
        window.paddings,
        adaptive=args["adaptive"],
        ceil_mode=args["ceil_mode"],
    )
    values = ops.flatten(channels_first(result_grad, layout), 2, -1)
    picked = ops.reshape(ops.take_along_axis(values, ops.maximum(ops.flatten(mask, 2, -1), 0), 2), mask.shape)
    return in_layout(ops.where(mask >= 0, picked, ops.full_like(picked, 0)), layout)


@pool2d.samples
def pool2d_samples(make: Make) -> Samples:
    x = make([2, 3, 6, 7])
    calls: dict[str, dict[str, Any]] = {
        "halving": {"kernel_size": (2, 2), "strides": (2, 2)},
        "padded": {"kernel_size": (3, 2), "strides": (2, 1), "paddings": (1, 1)},
        "inclusive": {"kernel_size": (3, 3), "strides": (2, 2), "paddings": (1, 1), "exclusive": False},
        "four_paddings": {"kernel_size": (3, 3), "paddings": (0, 2, 1, 0), "exclusive": False},
        "ceil": {"kernel_size": (3, 2), "strides": (2, 2), "ceil_mode": True},
        "ceil_inclusive": {
            "kernel_size": (3, 4),
            "strides": (2, 3),
            "paddings": (1, 1),
            "ceil_mode": True,
            "exclusive": False,
        },
        "same": {"kernel_size": (3, 4), "strides": (2, 2), "padding_algorithm": "SAME"},
        "valid": {"kernel_size": (3, 3), "paddings": (1, 1), "padding_algorithm": "VALID"},
        "overhang": {"kernel_size": (7, 2), "strides": (3, 2)},
        "global": {"kernel_size": (2, 2), "paddings": (1, 1), "global_pooling": True},
        "adaptive": {"kernel_size": (4, 3), "adaptive": True},
        "adaptive_one": {"kernel_size": (1, 1), "adaptive": True},
        "adaptive_larger": {"kernel_size": (8, 2), "adaptive": True},
        "channels_last": {
            "kernel_size": (2, 3),
            "strides": (1, 2),
            "paddings": (1, 0),
            "data_format": "NHWC",
        },
    }
    for label, call in calls.items():
        for kind in ("max", "avg"):
            yield Sample(f"{kind}_{label}", x, pooling_type=kind, **call)
    yield Sample("float64", make([1, 2, 3, 4], dtype="float64"), (2, 3), pooling_type="avg").loosened(
        1e-7, "Paddle's backward divides in float32"
    )
    yield Sample("empty_batch", make([0, 2, 4, 4]), (2, 2))
    yield Sample("ties", np.ones((1, 1, 3, 3), np.float32), (2, 2)).without_gradient(
        "not differentiable there"
    )
    row = make.values([[[[1, 2, 3, 4, 5]]]])
    yield Sample("max_of_nothing", row, (1, 2), (1, 2), (0, 1), True).without_gradient(
        "Paddle writes out of bounds"
    )
    yield Sample("avg_of_nothing", row, (1, 2), (1, 2), (0, 1), True, pooling_type="avg").expecting(
        make.values([[[[1, 2.5, 4.5, 0]]]]), "Paddle gives NaN or zero, by how far out the window lies"
    )
    yield (
        Sample("nan", make.values([[[[np.nan, 1, 2, np.nan]]]]), (1, 2), (1, 2))
        .expecting(make.values([[[[np.nan, np.nan]]]]), "Paddle keeps a NaN only if it is last in the window")
        .without_gradient("not differentiable there")
    )
    yield Sample("small", x, (8, 2)).raises(ValueError, "larger than the input")
    yield Sample("zero_stride", x, (2, 2), (0, 1)).raises(ValueError, r"strides is \[0, 1\]")
    yield Sample("kind", x, (2, 2), pooling_type="min").raises(ValueError, "pooling_type is 'min'")


@pool3d.samples
def pool3d_samples(make: Make) -> Samples:
    x = make([1, 2, 4, 5, 3])
    for kind in ("max", "avg"):
        yield Sample(f"{kind}_ceil", x, (3, 2, 2), (2, 2, 1), (1, 0, 1), True, False, pooling_type=kind)
        yield Sample(f"{kind}_adaptive", x, (3, 2, 1), pooling_type=kind, adaptive=True)
        yield Sample(f"{kind}_global", x, (1, 1, 1), pooling_type=kind, global_pooling=True)
        yield Sample(f"{kind}_channels_last", x, (2, 2, 3), (1, 2, 2), data_format="NDHWC", pooling_type=kind)


@lp_pool2d.samples
def lp_pool2d_samples(make: Make) -> Samples:
    x = make([1, 2, 5, 4], low=0.2)
    yield Sample("squares", make([1, 2, 4, 4]), (2, 2), (2, 2), norm_type=2.0)
    yield Sample("padded_ceil", x, (2, 3), (2, 2), (0, 1), True, norm_type=3.0)
    yield Sample("channels_last", x, (2, 3), (1, 2), (1, 1), data_format="NHWC", norm_type=1.5)
    yield Sample("infinity", x, (2, 2), norm_type=math.inf).without_gradient("Paddle's gradient is NaN")
    yield Sample("zero", x, (2, 2)).raises(ValueError, "norm_type must not be 0")


@max_pool2d_with_index.samples
def max_pool2d_with_index_samples(make: Make) -> Samples:
    x = make([2, 2, 5, 6])
    yield Sample("padded", x, (3, 2), (2, 2), (1, 1))
    yield Sample("ceil", x, (2, 3), (2, 2), ceil_mode=True)
    yield Sample("global", x, (1, 1), global_pooling=True)
    yield Sample("adaptive", x, (3, 4), adaptive=True)
    yield Sample("ties", make.integers([1, 2, 4, 4], 0, 2, "float32"), (2, 3)).without_gradient(
        "not differentiable there"
    )
    yield Sample("nothing", make([1, 1, 1, 5]), (1, 2), (1, 2), (0, 1), ceil_mode=True).without_gradient(
        "Paddle writes out of bounds"
    )


@max_pool3d_with_index.samples
def max_pool3d_with_index_samples(make: Make) -> Samples:
    x = make([1, 2, 3, 4, 5])
    yield Sample("padded", x, (2, 3, 2), (1, 2, 2), (0, 1, 1))
    yield Sample("adaptive", x, (2, 3, 2), adaptive=True)


@pool_grad.samples
def pool_grad_samples(make: Make) -> Samples:
    x, grad = make([1, 4, 5, 2]), make([1, 2, 3, 2])
    for kind in ("max", "avg"):
        yield Sample(kind, x, grad, (3, 2), (2, 2), (1, 0, 1, 0), data_format="NHWC", pooling_type=kind)
    yield Sample(
        "adaptive",
        make([1, 2, 3, 4, 3]),
        make([1, 2, 2, 3, 1]),
        (2, 3, 1),
        (1, 1, 1),
        (0, 0, 0),
        adaptive=True,
    )
