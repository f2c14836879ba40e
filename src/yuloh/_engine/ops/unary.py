"""Arithmetic and rounding on one tensor, element by element."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ..base import dtypes
from ..base.dtypes import NUMBERS, REALS
from ..kernels import lang
from .declare import Array, DType, Op, Scalar, Tensor, TensorType, composite, op, ops
from .elementwise import (
    EDGES,
    KINKED,
    conjugate,
    in_float32,
    real_result,
    unary_samples,
    zero_gradient,
)
from .rules import known, require_one_element, same_as
from .sampling import Make, Sample, Samples

_INTEGERS = ("int32", "int64")


def _number_in(dtype: DType, number: Any) -> Any:
    """Convert an attribute to a tensor's dtype, as Paddle does first: for integers, 2.5 becomes 2."""
    if dtype in dtypes.INTEGERS and not -(2**63) <= number < 2**64:
        raise ValueError(f"{number} cannot be applied to a tensor of {dtype.name}. Cast it to a float first.")
    with np.errstate(all="ignore"):
        return np.asarray(int(number) if dtype in dtypes.INTEGERS else number).astype(dtype)[()]


@op(infer=same_as("x"))
def scale(x: Array, scale: Scalar = 1.0, bias: Scalar = 0.0, bias_after_scale: bool = True) -> Array:
    scale, bias = _number_in(x.dtype, scale), _number_in(x.dtype, bias)
    return x * scale + bias if bias_after_scale else (x + bias) * scale


@scale.per_element
def scale_element(x: lang.Expr, scale: float, bias: float, bias_after_scale: bool) -> Any:
    if x.dtype == dtypes.BOOL:
        return NotImplemented
    scale, bias = _number_in(x.dtype, scale).item(), _number_in(x.dtype, bias).item()
    return lang.fma(x, scale, bias) if bias_after_scale else (x + bias) * scale


@scale.gradient("x")
def scale_grad(out_grad: Tensor, scale: Scalar) -> Tensor:
    return ops.scale(out_grad, scale.conjugate() if isinstance(scale, complex) else scale)


@scale.samples
def scale_samples(make: Make) -> Samples:
    yield from unary_samples(2.5, 1.7, also=(*_INTEGERS, "bool", "float16", "bfloat16", "complex64"))(make)
    yield Sample("bias_first", make([5]), -0.5, 3.0, False)
    yield Sample("infinite", make.values([1], "int32"), np.inf).raises(ValueError, "cannot be applied")
    yield Sample("wraps", make.values([1, 200], "uint8"), -1.0)
    yield Sample("large_integers", make.values([2**60 + 1], "int64"), 1.0, 1.0)


@composite(dtypes=REALS)
def increment(x: Tensor, value: float = 1.0) -> Tensor:
    require_one_element(increment, x=x.tensor_type)
    return ops.scale(x, 1.0, value)


@increment.samples
def increment_samples(make: Make) -> Samples:
    yield Sample("float", make([1]), 0.5).without_gradient("Paddle has none")
    yield Sample("counter", make.values(4, "int64"))
    yield Sample("many", make([2])).raises(ValueError, "one number")


def _clip_rule(x: TensorType, min: Scalar, max: Scalar) -> TensorType:
    if known(min, max) and min > max:
        raise ValueError(f"clip: min ({min}) is greater than max ({max}).")
    return x


def _bound_in(dtype: DType, bound: Any) -> Any:
    if dtype in dtypes.INTEGERS:
        bound = min(max(bound, np.iinfo(dtype).min), np.iinfo(dtype).max)
    return _number_in(dtype, bound)


@op(infer=_clip_rule, dtypes=REALS)
def clip(x: Array, min: Scalar, max: Scalar) -> Array:
    return np.clip(x, _bound_in(x.dtype, min), _bound_in(x.dtype, max))


@clip.per_element
def clip_element(x: lang.Expr, min: float, max: float) -> lang.Expr:
    return lang.clamp(x, _bound_in(x.dtype, min).item(), _bound_in(x.dtype, max).item())


@clip.gradient("x")
def clip_grad(out_grad: Tensor, out: Tensor, x: Tensor) -> Tensor:
    return ops.where(ops.equal(out, x), out_grad, 0)


@clip.samples
def clip_samples(make: Make) -> Samples:
    yield from unary_samples(-1.5, 2.5, also=_INTEGERS)(make)
    yield Sample("no_upper_bound", make.values([-3, 2**40], "int64"), 0, np.inf).expecting(
        make.values([0, 2**40], "int64"), "the bound overflows in Paddle"
    )
    yield Sample("crossed", make([2]), 1.0, -1.0).raises(ValueError, "greater than max")


@op(infer=same_as("x"), dtypes=NUMBERS)
def pow_(x: Array, y: Scalar = 1.0) -> Array:
    if y == 2 and x.dtype in dtypes.FLOATS:
        return x * x
    if y == 0.5 and x.dtype in dtypes.FLOATS:
        return np.sqrt(np.where(x == -np.inf, -x, x))
    return ops.elementwise_pow.function(x, np.asarray(_number_in(x.dtype, y)))


@pow_.per_element
def pow_element(x: lang.Expr, y: float) -> Any:
    if y in (1, 2, 3, 4):
        return functools.reduce(operator.mul, [x] * int(y))
    if not x.type.is_float:
        return NotImplemented
    if y == 0.5:
        return lang.sqrt(lang.where(x == -np.inf, np.inf, x))
    return 1 / x if y == -1 else lang.power(x, y)


@pow_.gradient("x")
def pow_grad(out_grad: Tensor, x: Tensor, y: Scalar) -> Tensor:
    return zero_gradient(out_grad) if y == 0 else out_grad * conjugate(ops.scale(ops.pow(x, y - 1), y))


@pow_.samples
def pow_samples(make: Make) -> Samples:
    yield from unary_samples(3.0, also=(*_INTEGERS, "complex64"))(make)
    for y in (0.0, 0.5, 1.0, 2.0, -1.0, -1.3):
        yield Sample(f"power_{y}", make([4], low=0.3), y)
        yield Sample(f"edges_{y}", make.values(EDGES), y).without_gradient(KINKED)
    yield Sample("negative_power", make.values([1, -1, 4], "int64"), -1).expecting(
        make.values([1, -1, 0], "int64"), "Paddle hangs"
    )


@composite(dtypes=NUMBERS)
def square(x: Tensor) -> Tensor:
    return x * x


square.samples(unary_samples(also=(*_INTEGERS, "complex64")))


@composite(dtypes=NUMBERS)
@in_float32
def reciprocal(x: Tensor) -> Tensor:
    return 1 / x


reciprocal.samples(unary_samples(low=1, also=("int64", "complex64")))


@op(infer=real_result, dtypes=NUMBERS)
def abs_(x: Array) -> Array:
    return np.abs(x)


@abs_.per_element
def abs_element(x: lang.Expr) -> lang.Expr:
    return x if x.dtype.kind == "u" else lang.absolute(x)


@abs_.gradient("x")
def abs_grad(out_grad: Tensor, x: Tensor) -> Tensor:
    if x.dtype in dtypes.COMPLEXES:
        return out_grad * x / ops.where(ops.equal(x, 0), 1, ops.abs(x))
    return out_grad * ops.sign(x)


abs_.samples(unary_samples(also=(*_INTEGERS, "complex64")))


@op(infer=same_as("x"), dtypes=NUMBERS)
def sign(x: Array) -> Array:
    return x / np.where(x == 0, 1, np.abs(x)) if x.dtype in dtypes.COMPLEXES else np.sign(x)


@sign.per_element
def sign_element(x: lang.Expr) -> lang.Expr:
    positive = lang.where(x > 0, 1, x)
    return positive if x.dtype.kind == "u" else lang.where(x < 0, -1, positive)


sign.gradient("x")(zero_gradient)
sign.samples(unary_samples(also=(*_INTEGERS, "uint8")))

_HALVES = (*EDGES, 0.5, 1.5, 2.5, -0.5, -1.5, -2.5)


def _rounded(function: Callable[[Array], Array], x: Array) -> Array:
    return x if x.dtype in dtypes.INTEGERS else function(x)


def _declare_rounding(rounding: Op, function: Callable[[lang.Expr], lang.Expr]) -> None:
    rounding.per_element(lambda x: function(x) if x.type.is_float else x)
    rounding.gradient("x")(zero_gradient)
    rounding.samples(unary_samples(edges=_HALVES, also=("int64",)))


@op(infer=same_as("x"), dtypes=REALS)
def floor(x: Array) -> Array:
    return _rounded(np.floor, x)


@op(infer=same_as("x"), dtypes=REALS)
def ceil(x: Array) -> Array:
    return _rounded(np.ceil, x)


@op(infer=same_as("x"), dtypes=REALS)
def rint(x: Array) -> Array:
    return _rounded(np.rint, x)


_declare_rounding(floor, lang.floor)
_declare_rounding(ceil, lang.ceil)
_declare_rounding(rint, lang.round_half_even)


@composite(dtypes=REALS)
def trunc(input: Tensor) -> Tensor:
    return ops.where(input < 0, ops.ceil(input), ops.floor(input))


trunc.samples(unary_samples(edges=_HALVES, also=("int64",)))


@composite(dtypes=NUMBERS)
def round_(x: Tensor, decimals: int = 0) -> Tensor:
    """Halves go to the even neighbour. As in Paddle, integers stay as they are whatever `decimals` is."""
    if x.dtype in dtypes.COMPLEXES:
        return ops.complex(ops.round(ops.real(x), decimals), ops.round(ops.imag(x), decimals))
    if decimals == 0 or x.dtype in dtypes.INTEGERS:
        return ops.rint(x)
    return _round_to(x, decimals=decimals)


@in_float32
def _round_to(x: Tensor, decimals: int) -> Tensor:
    unit = 10.0 ** abs(decimals)
    return ops.rint(x * unit) / unit if decimals > 0 else ops.rint(x / unit) * unit


@round_.samples
def round_samples(make: Make) -> Samples:
    yield from unary_samples(edges=_HALVES, also=("int64",))(make)
    yield Sample("hundredths", make([6]), 2)
    yield Sample("tens", make([6], -90, 90), -1)
    yield Sample("integer_tens", make.values([15, -14], "int32"), -1)


def _scale_by_operands(x: Tensor, scale: float, bias: float, bias_after_scale: bool) -> Tensor:
    factor, shift = _number_in(x.dtype, scale), _number_in(x.dtype, bias)
    if bias == 0:
        return x * factor
    return x * factor + shift if bias_after_scale else (x + shift) * factor


def _clip_by_operands(x: Tensor, min: float, max: float) -> Tensor:
    return ops.minimum(ops.maximum(x, _bound_in(x.dtype, min)), _bound_in(x.dtype, max))


def _pow_by_operands(x: Tensor, y: float) -> Tensor:
    return ops.pow(x, y) if y in (-1, 0.5, 1, 2, 3, 4) else ops.elementwise_pow(x, _number_in(x.dtype, y))


# An elementwise op's numbers are compiled into its kernel. These forms pass them as operands instead, for
# numbers that change from run to run.
BY_OPERANDS: dict[str, Callable[..., Tensor]] = {
    "scale": _scale_by_operands,
    "clip": _clip_by_operands,
    "pow": _pow_by_operands,
}
