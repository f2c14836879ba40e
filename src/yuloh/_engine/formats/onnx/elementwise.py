"""Arithmetic, comparisons and activations."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ...base import dtypes
from ...base.dtypes import BOOL, FLOAT32, FLOAT64, FLOATS, INT32
from ...ir import Op, TensorType, Value, ops
from .nodes import as_dtype, code_of, emit, is_fixed, number, opset
from .table import maps

_UNARY = ["Sqrt", "Exp", "Log", "Sin", "Cos", "Tan", "Asin", "Acos", "Atan", "Sinh", "Cosh", "Tanh", "Asinh"]
_UNARY += ["Acosh", "Atanh", "Erf", "Sigmoid", "Abs", "Sign"]
_ROUNDINGS = {"floor": "Floor", "ceil": "Ceil", "rint": "Round"}
_BINARY = {"add": "Add", "subtract": "Sub", "multiply": "Mul", "divide": "Div", "elementwise_pow": "Pow"}
_BINARY |= {"maximum": "Max", "minimum": "Min"}
_BINARY |= {"bitwise_and": "BitwiseAnd", "bitwise_or": "BitwiseOr", "bitwise_xor": "BitwiseXor"}
_ON_BOOLS = {"Add": "Or", "Max": "Or", "Mul": "And", "Min": "And"}
_COMPARISONS = {"equal": "Equal", "less_than": "Less", "greater_than": "Greater"}
_COMPARISONS |= {"less_equal": "LessOrEqual", "greater_equal": "GreaterOrEqual"}


@maps("assign", "share_data", widens=False)
def assign(x: Value) -> Value:
    return x


@maps("cast", widens=False)
def cast(x: Value, out: TensorType) -> Value:
    return x if x.dtype == out.dtype else emit("Cast", x, to=code_of(out.dtype), out=out)


@maps(*map(str.lower, _UNARY))
def unary(op: Op, x: Value, out: TensorType) -> Value:
    return emit(op.name.capitalize(), as_dtype(x, out.dtype))


@maps(*_ROUNDINGS)
def rounding(op: Op, x: Value) -> Value:
    return emit(_ROUNDINGS[op.name], x) if x.dtype in FLOATS else x


@maps("log2", "log10")
def logarithm(op: Op, x: Value, out: TensorType) -> Value:
    return ops.log(as_dtype(x, out.dtype)) / math.log(int(op.name.removeprefix("log")))


@maps("log1p")
def log1p(x: Value, out: TensorType) -> Value:
    """Near 0, the ratio of x to what was really added to 1 makes up for the sum's rounding."""
    x = as_dtype(x, out.dtype)
    total = x + 1
    corrected = ops.where(ops.equal(total, 1), x, ops.log(total) * (x / (total - 1)))
    return ops.where(ops.abs(x) < 0.5, corrected, ops.log(total))


@maps("expm1")
def expm1(x: Value, out: TensorType) -> Value:
    x = as_dtype(x, out.dtype)
    power = ops.exp(x)
    return ops.where(ops.abs(x) < 0.5, ops.tanh(x * 0.5) * (power + 1), power - 1)


@maps(*_BINARY)
def binary(op: Op, x: Value, y: Value, out: TensorType) -> Value:
    op_type = _BINARY[op.name]
    if out.dtype == BOOL:
        op_type = _ON_BOOLS.get(op_type, op_type.removeprefix("Bitwise"))
    x, y = as_dtype(x, out.dtype), as_dtype(y, out.dtype)
    if op_type in ("Max", "Min") and out.dtype not in FLOATS and opset.get() < 12:
        return ops.where(x > y if op_type == "Max" else x < y, x, y)
    return emit(op_type, x, y, out=out)


@maps("remainder")
def remainder(x: Value, y: Value, out: TensorType) -> Value:
    x, y = as_dtype(x, out.dtype), as_dtype(y, out.dtype)
    if out.dtype not in FLOATS:
        return emit("Mod", x, y, out=out)
    rest = emit("Mod", x, y, fmod=1, out=out)
    return ops.where(ops.sign(rest) * ops.sign(y) < 0, rest + y, rest)


@maps("floor_divide")
def floor_divide(x: Value, y: Value, out: TensorType) -> Value:
    quotient = ops.rint((x - ops.remainder(x, y)) / y)
    return ops.where(ops.isnan(quotient), ops.floor(x / y), quotient) if out.dtype in FLOATS else quotient


@maps("atan2")
def atan2(x: Value, y: Value, out: TensorType) -> Value:
    x, y = as_dtype(x, out.dtype), as_dtype(y, out.dtype)
    slope = ops.where(ops.equal(ops.abs(x), ops.abs(y)), ops.sign(x) * ops.sign(y), x / y)
    return ops.atan(slope) + ops.where(_is_negative(y), ops.copysign(math.pi, x), 0)


@maps("copysign")
def copysign(x: Value, y: Value, out: TensorType) -> Value:
    return ops.abs(as_dtype(x, out.dtype)) * (1 - 2 * as_dtype(_is_negative(y), out.dtype))


def _is_negative(x: Value) -> Any:
    """Negative zero is, too."""
    return (x < 0) | (1 / x < 0) if x.dtype in FLOATS else x < 0


@maps("bitwise_not")
def bitwise_not(x: Value) -> Any:
    return ~x if x.dtype == BOOL else -1 - x


@maps("scale")
def scale(x: Value, scale: Any, bias: Any, bias_after_scale: bool) -> Any:
    def shifted(value: Any) -> Any:
        return value if is_fixed(bias) and bias == 0 else value + number(bias, x.dtype)

    def scaled(value: Any) -> Any:
        return value if is_fixed(scale) and scale == 1 else value * number(scale, x.dtype)

    return shifted(scaled(x)) if bias_after_scale else scaled(shifted(x))


@maps("pow")
def power(x: Value, y: Any) -> Value:
    return ops.elementwise_pow(x, number(y, x.dtype))


@maps("clip", "hardtanh", "relu6")
def clip(op: Op, x: Value, out: TensorType, **bounds: Any) -> Value:
    low, high = bounds.values() or (0, 6)
    if x.dtype in FLOATS and x.dtype != FLOAT64:
        return emit("Clip", x, number(low, x.dtype), number(high, x.dtype))
    if x.dtype not in FLOATS:
        limits = np.iinfo(x.dtype)
        low, high = (min(max(end, limits.min), limits.max) if is_fixed(end) else end for end in (low, high))
    return ops.minimum(ops.maximum(x, number(low, x.dtype)), number(high, x.dtype))


@maps(*_COMPARISONS)
def compare(op: Op, x: Value, y: Value, out: TensorType) -> Any:
    op_type, dtype = _COMPARISONS[op.name], dtypes.promote(x.dtype, y.dtype)
    x, y = (as_dtype(item, INT32 if dtype == BOOL else dtype) for item in (x, y))
    if op_type.endswith("OrEqual") and opset.get() < 12:
        return emit(op_type.removesuffix("OrEqual"), x, y, out=out) | ops.equal(x, y)
    return emit(op_type, x, y, out=out)


@maps("not_equal")
def not_equal(x: Value, y: Value) -> Value:
    return ~ops.equal(x, y)


@maps("logical_and", "logical_or", "logical_xor", "logical_not")
def logical(op: Op, out: TensorType, **inputs: Value) -> Value:
    op_type = op.name.removeprefix("logical_").capitalize()
    return emit(op_type, *(as_dtype(item, BOOL) for item in inputs.values()), out=out)


@maps("where")
def where(condition: Value, x: Value, y: Value, out: TensorType) -> Any:
    if out.dtype == BOOL:
        return (condition & x) | (~condition & y)
    return emit("Where", condition, as_dtype(x, out.dtype), as_dtype(y, out.dtype), out=out)


@maps("isclose")
def isclose(x: Value, y: Value, rtol: Any, atol: Any, equal_nan: bool) -> Any:
    x, y = as_dtype(x, FLOAT64), as_dtype(y, FLOAT64)
    is_near = ops.abs(x - y) <= number(atol, FLOAT64) + number(rtol, FLOAT64) * ops.abs(y)
    is_close = (is_near & (ops.abs(y) < math.inf)) | ops.equal(x, y)
    return is_close | (ops.isnan(x) & ops.isnan(y)) if equal_nan else is_close


@maps("relu")
def relu(x: Value) -> Value:
    return emit("Relu", x) if x.dtype in FLOATS else ops.maximum(x, 0)


@maps("leaky_relu")
def leaky_relu(x: Value, negative_slope: float) -> Value:
    if x.dtype == FLOAT64:
        return ops.where(x < 0, x * negative_slope, x)
    return emit("LeakyRelu", x, alpha=float(negative_slope))


@maps("prelu")
def prelu(x: Value, alpha: Value, data_format: str, mode: str) -> Value | None:
    if mode == "element" or x.dtype != FLOAT32 or alpha.dtype != FLOAT32:
        return None
    trailing = x.ndim - 2 if mode == "channel" and data_format[1] == "C" else 0
    return emit("PRelu", x, ops.reshape(alpha, (-1, *[1] * trailing) if x.ndim else ()))


@maps("hardsigmoid")
def hardsigmoid(x: Value, slope: float, offset: float) -> Value:
    if x.dtype == FLOAT64:
        return ops.clip(x * slope + offset, 0, 1)
    return emit("HardSigmoid", x, alpha=float(slope), beta=float(offset))


@maps("hardswish")
def hardswish(x: Value) -> Any:
    if opset.get() < 14 or x.dtype != FLOAT32:
        return x * ops.hardsigmoid(x, 1 / 6, 0.5)
    return emit("HardSwish", x)


@maps("silu")
def silu(x: Value) -> Any:
    return x * ops.sigmoid(x)


@maps("gelu")
def gelu(x: Value, approximate: bool) -> Any:
    if opset.get() >= 20 and x.dtype == FLOAT32:
        return emit("Gelu", x, approximate="tanh" if approximate else "none")
    if approximate:
        return x * (ops.tanh((x + x * x * x * 0.044715) * math.sqrt(2 / math.pi)) + 1) * 0.5
    return x * (ops.erf(x / math.sqrt(2)) + 1) * 0.5


@maps("elu")
def elu(x: Value, alpha: float) -> Value | None:
    return emit("Elu", x, alpha=float(alpha)) if x.dtype == FLOAT32 else None


@maps("selu")
def selu(x: Value, scale: float, alpha: float) -> Value | None:
    return emit("Selu", x, alpha=float(alpha), gamma=float(scale)) if x.dtype == FLOAT32 else None


@maps("softplus")
def softplus(x: Value, beta: float, threshold: float) -> Value | None:
    """In float32, the curve has met the line by 20."""
    return emit("Softplus", x) if x.dtype == FLOAT32 and beta == 1 and threshold >= 20 else None


@maps("softmax", "log_softmax")
def softmax(op: Op, x: Value, axis: int) -> Value:
    if not x.ndim:
        return ops.reshape(op(ops.reshape(x, (1,))), ())
    op_type, last = "Softmax" if op.name == "softmax" else "LogSoftmax", x.ndim - 1
    if opset.get() >= 13 or axis % x.ndim == last:
        return emit(op_type, x, axis=axis % x.ndim)
    # Until opset 13, these ops work on all the axes from `axis` on.
    order = list(range(x.ndim))
    order[axis], order[last] = last, order[axis]
    return ops.transpose(op(ops.transpose(x, order), last), order)


@maps("logit")
def logit(x: Value, eps: float) -> Value:
    x = ops.clip(x, eps, 1 - eps) if eps else x
    return ops.log(x / (1 - x))
