"""Lengths of vectors, and distances between them."""

from __future__ import annotations

import math

import numpy as np

from ..base.dtypes import FLOAT64, FLOATS
from .casts import converted, widened
from .declare import Array, IntArray, Op, Tensor, TensorType, composite, op, ops
from .reductions import reduced_axes, reduced_type, restore_axes, root
from .sampling import Make, Sample, Samples


def _p_norm_type(op: Op, x: TensorType, axis: int, keepdim: bool, asvector: bool) -> TensorType:
    return reduced_type(op, x, () if asvector else (axis,), keepdim)


@op(infer=_p_norm_type, dtypes=FLOATS)
def p_norm(
    x: Array,
    porder: float = 2.0,
    axis: int = -1,
    epsilon: float = 1e-12,
    keepdim: bool = False,
    asvector: bool = False,
) -> Array:
    """`epsilon` acts only on the gradient, whose divisor it keeps from 0."""
    axes = reduced_axes(p_norm, () if asvector else (axis,), x.ndim)
    magnitudes = np.abs(x).astype(FLOAT64)
    if porder == 0:
        return np.sum(x != 0, axes, keepdims=keepdim)
    if porder == math.inf:
        return np.max(magnitudes, axes, keepdims=keepdim, initial=0)
    if porder == -math.inf:
        return np.min(magnitudes, axes, keepdims=keepdim, initial=math.inf)
    return np.sum(magnitudes**porder, axes, keepdims=keepdim) ** (1 / porder)


@p_norm.gradient("x")
def p_norm_grad(
    out_grad: Tensor,
    x: Tensor,
    out: Tensor,
    porder: float,
    axis: int,
    epsilon: float,
    keepdim: bool,
    asvector: bool,
) -> Tensor:
    if porder == 0:
        return ops.zeros_like(x)
    axes = reduced_axes(p_norm, () if asvector else (axis,), x.ndim)
    x, out, out_grad = (
        widened(x),
        widened(restore_axes(out, axes, keepdim)),
        restore_axes(out_grad, axes, keepdim),
    )
    if math.isinf(porder):
        slope = ops.sign(x) * ops.cast(ops.equal(ops.abs(x), out), x.dtype)
    elif porder == 2:
        slope = x / (out + epsilon)
    else:
        # A zero element has slope 0 whatever the order; 1 stands in for it so that no power is infinite.
        magnitudes = ops.abs(x) + ops.cast(ops.equal(x, 0), x.dtype)
        slope = ops.sign(x) * ops.pow(magnitudes, porder - 1) / (ops.pow(out, porder - 1) + epsilon)
    return widened(out_grad) * slope


@p_norm.samples
def p_norm_samples(make: Make) -> Samples:
    for order in (0.0, 1.0, 2.0, 3.0, 0.5, -1.0, math.inf, -math.inf):
        yield Sample(f"order_{order}", make([2, 4]), order)
    yield Sample("first_kept", make([3, 2]), 2.0, 0, keepdim=True)
    yield Sample("as_vector", make([3, 2]), 3.0, keepdim=True, asvector=True)
    yield Sample("zeros", make.values([0, 0]))
    yield Sample("zero_dim", make.values(-1.5)).expecting(make.values(1.5), "Paddle's backward crashes")
    yield Sample("of_nothing", make([0, 2]), math.inf, 0)


def _sum_of_squares(x: Tensor, axis: IntArray = (), keepdim: bool = False) -> Tensor:
    wide = widened(x)
    return ops.sum(wide * wide, axis, keepdim=keepdim)


@composite(dtypes=FLOATS)
def frobenius_norm(x: Tensor, axis: IntArray, keep_dim: bool, reduce_all: bool) -> Tensor:
    return converted(root(_sum_of_squares(x, () if reduce_all else axis, keep_dim)), x.dtype)


@frobenius_norm.samples
def frobenius_norm_samples(make: Make) -> Samples:
    yield Sample("matrices", make([2, 3, 4]), [-2, -1], False, False)
    yield Sample("reduce_all", make([2, 3]), [0], True, True)
    yield Sample("zeros", make.values([[0, 0]]), [], False, True)


@composite(dtypes=FLOATS)
def squared_l2_norm(x: Tensor) -> Tensor:
    return ops.unsqueeze(converted(_sum_of_squares(x), x.dtype), 0)


@composite(dtypes=FLOATS)
def l1_norm(x: Tensor) -> Tensor:
    return ops.sum(ops.abs(x))


@squared_l2_norm.samples
@l1_norm.samples
def whole_tensor_samples(make: Make) -> Samples:
    yield Sample("matrix", make([2, 3]))
    yield Sample("zero_dim", make([]))


@composite(outputs=["out", "norm"], dtypes=FLOATS)
def norm(x: Tensor, axis: int, epsilon: float, is_test: bool) -> tuple[Tensor, Tensor | None]:
    """Scale the vectors along `axis` to length 1."""
    length = ops.sqrt(_sum_of_squares(x, (axis,), True) + epsilon)
    return converted(widened(x) / length, x.dtype), None if is_test else converted(length, x.dtype)


@norm.samples
def norm_samples(make: Make) -> Samples:
    yield Sample("channels", make([2, 3, 2]), 1, 1e-10, False)
    yield Sample("large_epsilon", make([2, 3]), -1, 0.5, False)
    yield Sample("inference", make([2, 3]), 0, 1e-10, True).without_gradient("Paddle keeps no length for it")


@composite(dtypes=FLOATS)
def dist(x: Tensor, y: Tensor, p: float = 2.0) -> Tensor:
    return p_norm(x - y, p, asvector=True)


@dist.samples
def dist_samples(make: Make) -> Samples:
    yield Sample("broadcast", make([2, 3]), make([3]))
    for order in (0.0, 1.0, 3.0, math.inf):
        yield Sample(f"order_{order}", make([4]), make([4]), order)
