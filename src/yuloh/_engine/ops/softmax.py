"""Softmax and its logarithm.

Paddle's CPU kernels raise any logit that is more than 64 below the largest to that level, so a masked
position gets 1.6e-28 and a log-probability of -64. These do not.
"""

from __future__ import annotations

import numpy as np

from ..base.dtypes import FLOATS
from .declare import Array, Op, Tensor, TensorType, op, ops
from .rules import normalize_axis
from .sampling import Make, Sample, Samples


def _softmax_type(op: Op, x: TensorType, axis: int) -> TensorType:
    normalize_axis(op, axis, x.ndim)
    return x


def _less_largest(x: Array, axis: int) -> Array:
    return x - np.maximum.reduce(x, axis, keepdims=True, initial=-np.inf)


def _softmax_samples(make: Make) -> Samples:
    yield Sample("last", make([3, 19]), -1)
    yield Sample("middle", make([2, 3, 4]), 1)
    yield Sample("float64", make([3, 2], dtype="float64"), 0)
    yield Sample("large", make([2, 3], 990, 1000), -1)
    yield Sample("zero_dim", make([]), -1)
    yield Sample("empty", make([2, 0]), -1)
    yield Sample("bad_axis", make([2]), 1).raises(ValueError, "out of range")
    yield Sample("integers", make.integers([2], 0, 3), 0).raises(TypeError, "x is int64")


@op(infer=_softmax_type, dtypes=FLOATS)
def softmax(x: Array, axis: int = -1) -> Array:
    powers = np.exp(_less_largest(x, axis))
    return powers / np.add.reduce(powers, axis, keepdims=True)


@softmax.gradient("x")
def softmax_grad(out_grad: Tensor, out: Tensor, axis: int) -> Tensor:
    return out * (out_grad - ops.sum(out_grad * out, axis, keepdim=True))


@softmax.samples
def softmax_samples(make: Make) -> Samples:
    yield from _softmax_samples(make)
    masked = make.values([[0, -np.inf, 1], [-np.inf, -np.inf, -np.inf], [0, np.nan, 1]])
    yield Sample("masked", masked, -1).without_gradient("some rows are NaN")


@op(infer=_softmax_type, dtypes=FLOATS)
def log_softmax(x: Array, axis: int = -1) -> Array:
    shifted = _less_largest(x, axis)
    return shifted - np.log(np.sum(np.exp(shifted), axis, keepdims=True))


@log_softmax.gradient("x")
def log_softmax_grad(out_grad: Tensor, out: Tensor, axis: int) -> Tensor:
    return out_grad - ops.exp(out) * ops.sum(out_grad, axis, keepdim=True)


@log_softmax.samples
def log_softmax_samples(make: Make) -> Samples:
    yield from _softmax_samples(make)
    yield Sample("far_apart", make.values([0, -100]), -1).expecting(
        make.values([0, -100]), "Paddle stops at -64"
    )
