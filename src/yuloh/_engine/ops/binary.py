"""Arithmetic on tensors that broadcast together."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from ..base import dtypes
from ..base.dtypes import FLOATS, NUMBERS, REALS
from ..kernels import lang
from .declare import Array, Op, Tensor, TensorType, composite, op, ops
from .elementwise import (
    EDGES,
    binary_samples,
    broadcasting_within,
    conjugate,
    integer_pair,
    promoted,
    zero_gradient,
)
from .rules import broadcasting, differ
from .sampling import Make, Sample, Samples

_ALL_KINDS = ("int32", "int64", "uint8", "complex64")
_INTEGERS = ("int32", "int64")


@op(infer=broadcasting())
def add(x: Array, y: Array) -> Array:
    return np.add(x, y) if x.dtype is y.dtype else np.add(*promoted(x, y))


@add.per_element
def add_element(x: lang.Expr, y: lang.Expr) -> lang.Expr:
    return x | y if x.dtype == dtypes.BOOL else x + y


@add.gradient("x", "y")
def add_grad(out_grad: Tensor) -> tuple[Tensor, Tensor]:
    return out_grad, out_grad


@add.samples
def add_samples(make: Make) -> Samples:
    yield from binary_samples(also=(*_ALL_KINDS, "bool"))(make)
    yield Sample("two_floats", make([3]), make([3], dtype="float64"))
    refused = "Paddle refuses to mix these dtypes"
    counts = make.values([1, 2], "int64")
    yield Sample("two_integers", make.values([3, -4], "int32"), counts).expecting(
        make.values([4, -2], "int64"), refused
    )
    yield Sample("integer_and_float", counts, make.values([0.5, -4])).expecting(
        make.values([1.5, -2]), refused
    )


@op(infer=broadcasting_within(NUMBERS))
def subtract(x: Array, y: Array) -> Array:
    return np.subtract(x, y) if x.dtype is y.dtype else np.subtract(*promoted(x, y))


@subtract.per_element
def subtract_element(x: lang.Expr, y: lang.Expr) -> lang.Expr:
    return x - y


@subtract.gradient("x")
def subtract_x_grad(out_grad: Tensor) -> Tensor:
    return out_grad


@subtract.gradient("y")
def subtract_y_grad(out_grad: Tensor) -> Tensor:
    return -out_grad


@subtract.samples
def subtract_samples(make: Make) -> Samples:
    yield from binary_samples(also=(*_INTEGERS, "complex64"))(make)
    yield Sample("bool", *integer_pair("bool")).raises(TypeError, "inputs are bool")


@op(infer=broadcasting())
def multiply(x: Array, y: Array) -> Array:
    return np.multiply(x, y) if x.dtype is y.dtype else np.multiply(*promoted(x, y))


@multiply.per_element
def multiply_element(x: lang.Expr, y: lang.Expr) -> lang.Expr:
    return x & y if x.dtype == dtypes.BOOL else x * y


@multiply.gradient("x")
def multiply_x_grad(out_grad: Tensor, y: Tensor) -> Tensor:
    return out_grad * conjugate(y)


@multiply.gradient("y")
def multiply_y_grad(out_grad: Tensor, x: Tensor) -> Tensor:
    return out_grad * conjugate(x)


multiply.samples(binary_samples(also=(*_INTEGERS, "bool", "bfloat16", "complex64")))


def _divisible(name: str, x: Array, y: Array) -> tuple[Array, Array]:
    x, y = promoted(x, y)
    if x.dtype not in dtypes.INEXACT and x.size and not y.all():
        raise ValueError(f"{name}: integer division by zero. y holds a 0.")
    return x, y


def _division_samples(make: Make, *also: str) -> Samples:
    yield from binary_samples(also=(*_INTEGERS, *also))(make)
    yield Sample("by_zero", make.values([1, 2], "int32"), make.values([1, 0], "int32")).raises(
        ValueError, "division by zero"
    )


@op(infer=broadcasting_within(NUMBERS))
def divide(x: Array, y: Array) -> Array:
    """Integers round toward zero, as in a saved model. Paddle's `/` casts them to float32 before this op."""
    x, y = _divisible("divide", x, y)
    return x / y if x.dtype in dtypes.INEXACT else (x - np.fmod(x, y)) // y


@divide.per_element
def divide_element(x: lang.Expr, y: lang.Expr) -> Any:
    return x / y if x.type.is_float else NotImplemented


@divide.gradient("x")
def divide_x_grad(out_grad: Tensor, y: Tensor) -> Tensor:
    return out_grad / conjugate(y)


@divide.gradient("y")
def divide_y_grad(out_grad: Tensor, out: Tensor, y: Tensor) -> Tensor:
    return -out_grad * conjugate(out / y)


divide.samples(lambda make: _division_samples(make, "complex64"))


@op(infer=broadcasting_within(REALS))
def floor_divide(x: Array, y: Array) -> Array:
    return np.floor_divide(*_divisible("floor_divide", x, y))


floor_divide.no_gradient()
floor_divide.samples(lambda make: _division_samples(make, "uint8"))


@op(infer=broadcasting_within(REALS))
def remainder(x: Array, y: Array) -> Array:
    """The result has the sign of y."""
    return np.remainder(*_divisible("remainder", x, y))


@remainder.per_element
def remainder_element(x: lang.Expr, y: lang.Expr) -> Any:
    if not x.type.is_float:
        return NotImplemented
    rest = x % y
    return lang.where((rest != 0) & ((rest < 0) ^ (y < 0)), rest + y, rest)


@remainder.gradient("x")
def remainder_x_grad(out_grad: Tensor) -> Tensor:
    return out_grad


@remainder.gradient("y")
def remainder_y_grad(out_grad: Tensor, x: Tensor, y: Tensor) -> Tensor:
    return -out_grad * ops.floor_divide(x, y)


remainder.samples(_division_samples)


@op(infer=broadcasting_within(NUMBERS))
def elementwise_pow(x: Array, y: Array) -> Array:
    x, y = promoted(x, y)
    if x.dtype in dtypes.INEXACT:
        return np.power(x, y)
    # A negative power is a fraction, which rounds to zero unless x is 1 or -1.
    return np.where((y < 0) & (np.abs(x) != 1), 0, np.power(x, np.where(y < 0, y & 1, y)))


@elementwise_pow.per_element
def elementwise_pow_element(x: lang.Expr, y: lang.Expr) -> Any:
    return lang.power(x, y) if x.type.is_float else NotImplemented


@elementwise_pow.gradient("x")
def elementwise_pow_x_grad(out_grad: Tensor, x: Tensor, y: Tensor) -> Tensor:
    # Where y is 0 the slope is 0 even at x = 0, so keep 0 * inf out of it.
    exponent = ops.where(ops.equal(y, 0) & ops.equal(x, 0), 0, y - 1)
    return out_grad * conjugate(y * ops.elementwise_pow(x, exponent))


@elementwise_pow.gradient("y")
def elementwise_pow_y_grad(out_grad: Tensor, out: Tensor, x: Tensor) -> Tensor:
    return out_grad * conjugate(out * ops.log(ops.cast(ops.where(ops.equal(x, 0), 1, x), out.dtype)))


elementwise_pow.samples(binary_samples(0.2, also=(*_INTEGERS, "complex64")))


def _share(out_grad: Tensor, wins: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """The winner of a comparison takes the gradient, and a tie splits it."""
    return ops.where(wins, out_grad, ops.where(ops.equal(x, y), out_grad * 0.5, 0))


def _extremum_samples(make: Make) -> Samples:
    yield from binary_samples(also=_INTEGERS)(make)
    yield Sample("ties", make.values([1, 2, 3]), make.values([1, 0, 3]))


@op(infer=broadcasting_within(REALS | {dtypes.BOOL}))
def maximum(x: Array, y: Array) -> Array:
    return np.maximum(*promoted(x, y))


@maximum.per_element
def maximum_element(x: lang.Expr, y: lang.Expr) -> lang.Expr:
    return x | y if x.dtype == dtypes.BOOL else lang.where(lang.is_nan(y), y, lang.maximum(x, y))


maximum.gradient("x")(lambda out_grad, x, y: _share(out_grad, x > y, x, y))
maximum.gradient("y")(lambda out_grad, x, y: _share(out_grad, y > x, x, y))
maximum.samples(_extremum_samples)


@op(infer=broadcasting_within(REALS | {dtypes.BOOL}))
def minimum(x: Array, y: Array) -> Array:
    return np.minimum(*promoted(x, y))


@minimum.per_element
def minimum_element(x: lang.Expr, y: lang.Expr) -> lang.Expr:
    return x & y if x.dtype == dtypes.BOOL else lang.where(lang.is_nan(y), y, lang.minimum(x, y))


minimum.gradient("x")(lambda out_grad, x, y: _share(out_grad, x < y, x, y))
minimum.gradient("y")(lambda out_grad, x, y: _share(out_grad, y < x, x, y))
minimum.samples(_extremum_samples)


@composite()
def add_n(inputs: list[Tensor]) -> Tensor:
    if not inputs:
        raise ValueError("add_n: inputs is empty, but must hold at least one tensor.")
    # As in Paddle, a 0-D tensor may be added to one of shape [1].
    first, shape = inputs[0], inputs[0].shape or (1,)
    for other in inputs[1:]:
        if max(other.ndim, 1) != len(shape) or any(map(differ, other.shape or (1,), shape)):
            raise ValueError(
                f"add_n: inputs must have one shape, but have {list(first.shape)} and {list(other.shape)}."
            )
    return functools.reduce(ops.add, inputs) if len(inputs) > 1 else ops.assign(first)


@add_n.samples
def add_n_samples(make: Make) -> Samples:
    yield Sample("three", [make([2, 3]) for _ in range(3)])
    yield Sample("one", [make([4])])
    yield Sample("int64", list(integer_pair("int64")))
    yield Sample("mismatch", [make([2, 3]), make([3])]).raises(ValueError, "must have one shape")


@composite(infer=broadcasting_within(REALS))
def trunc_divide(x: Tensor, y: Tensor) -> Tensor:
    return ops.trunc(x / y)


trunc_divide.samples(_division_samples)


def _skipping_nan(x: Tensor, y: Tensor, x_wins: Tensor) -> Tensor:
    return ops.where(x_wins | ops.isnan(y), x, y)


@composite(infer=broadcasting_within(REALS))
def fmax(x: Tensor, y: Tensor) -> Tensor:
    return _skipping_nan(x, y, x >= y)


@composite(infer=broadcasting_within(REALS))
def fmin(x: Tensor, y: Tensor) -> Tensor:
    return _skipping_nan(x, y, x <= y)


fmax.samples(binary_samples(also=_INTEGERS))
fmin.samples(binary_samples(also=_INTEGERS))


@composite(infer=broadcasting_within(REALS))
def heaviside(x: Tensor, y: Tensor) -> Tensor:
    """1 where x is positive, y where it is zero, and 0 elsewhere, NaN included."""
    return ops.where(ops.equal(x, 0), y, ops.where(x > 0, ops.sign(x), 0))


heaviside.samples(binary_samples(also=_INTEGERS))


@op(infer=broadcasting_within(REALS))
def copysign(x: Array, y: Array) -> Array:
    x, y = promoted(x, y)
    return np.copysign(x, y) if x.dtype in FLOATS else np.where((x < 0) == (y < 0), x, -x)


@copysign.per_element
def copysign_element(x: lang.Expr, y: lang.Expr) -> lang.Expr:
    return lang.copysign(x, y) if x.type.is_float else lang.where((x < 0) ^ (y < 0), -x, x)


copysign.gradient("x")(lambda out_grad, out, x: out_grad * ops.sign(x) * ops.sign(out))
copysign.gradient("y")(zero_gradient)
copysign.samples(binary_samples(edges=(*EDGES, -0.0), also=(*_INTEGERS, "float16")))


def _atan2_rule(op: Op, x: TensorType, y: TensorType) -> TensorType:
    shape, dtype = broadcasting_within(REALS)(op, x=x, y=y)
    return TensorType(shape, dtype if dtype in FLOATS else dtypes.FLOAT64)


@op(infer=_atan2_rule)
def atan2(x: Array, y: Array) -> Array:
    """The angle of the point (y, x). Unlike in other math functions, integers give float64."""
    x, y = promoted(x, y)
    return np.arctan2(x, y, dtype=x.dtype if x.dtype in FLOATS else np.float64)


@atan2.per_element
def atan2_element(x: lang.Expr, y: lang.Expr) -> Any:
    return lang.atan2(x, y) if x.type.is_float else NotImplemented


atan2.gradient("x")(lambda out_grad, x, y: out_grad * y / (x * x + y * y))
atan2.gradient("y")(lambda out_grad, x, y: -out_grad * x / (x * x + y * y))


@atan2.samples
def atan2_samples(make: Make) -> Samples:
    yield from binary_samples()(make)
    yield Sample("int64", *integer_pair("int64")).loosened(1e-6, "Paddle computes it in float32")


@op(infer=broadcasting_within(FLOATS - dtypes.HALVES))
def nextafter(x: Array, y: Array) -> Array:
    return np.nextafter(*promoted(x, y))


nextafter.no_gradient()


@nextafter.samples
def nextafter_samples(make: Make) -> Samples:
    yield Sample("broadcast", make([2, 3]), make([3])).loosened(0, "one unit in the last place is the result")
    yield Sample("float64", make([3], dtype="float64"), make([], dtype="float64")).loosened(0, "as above")


@composite(dtypes=FLOATS)
def lerp(x: Tensor, y: Tensor, weight: Tensor) -> Tensor:
    return x + weight * (y - x)


@lerp.samples
def lerp_samples(make: Make) -> Samples:
    yield Sample("one_weight", make([3, 4]), make([3, 4]), make([1])).without_gradient(
        "Paddle gives the weight none"
    )
    yield Sample("broadcast", make([2, 1]), make([3]), make([2, 3])).without_gradient("as above")
    yield Sample("gradient", make.values([1, 2]), make.values([3, 6]), make.values(0.25)).expecting(
        make.values([1.5, 3]), "finite differences check the weight's gradient"
    )
