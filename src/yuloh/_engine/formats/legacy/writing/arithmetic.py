"""The forms of arithmetic, reductions and the ops that make tensors."""

from __future__ import annotations

from typing import Any

import numpy as np

from ....base import dtypes
from ....base.dtypes import FLOAT32, FLOAT64, INT32, INT64, DType
from ....ir import TensorType, Value
from ...program_writer import Typed
from ...type_codes import code_of
from ..arithmetic import WITH_AXIS
from .forms import Spelling, constant, dtype_or, form, is_computed, literal, require
from .literals import fill_attributes, fits_text

_BINARY = {target: name for name, target in WITH_AXIS.items()}
_BY_ONEDNN = ("add", "subtract", "multiply", "divide")
# If x is the smaller, 1.x swaps the inputs of these, or gives a result of x's shape.
_NEED_WHOLE_X = frozenset(
    {"elementwise_pow", "floor_divide", "remainder"}
    | {"equal", "not_equal", "less_than", "less_equal", "greater_than", "greater_equal"}
)


def _require_alike(*values: Value) -> None:
    found = {value.dtype for value in values if value.type is not None}
    require(len(found) <= 1, "of mixed dtypes")


@form(*_BINARY)
def binary(s: Spelling, x: Value, y: Value) -> None:
    _require_alike(x, y)
    name = s.node.op.name
    if s.version == 1 and name in _NEED_WHOLE_X and not _expanded(s.out, x):
        x = _broadcast(s, x, y)[0]
    if name == "floor_divide":
        # Paddle 2 rounds towards zero, which is the same once the division is exact.
        require(dtype_or(x, INT32) in dtypes.INTEGERS, "of floats")
        rest = s.make(s.out.type, "elementwise_mod", {"X": _dividend(s, x, y), "Y": y}, axis=-1)
        x = s.make(s.out.type, "elementwise_sub", {"X": x, "Y": rest}, axis=-1)
    elif name == "remainder":
        x = _dividend(s, x, y)
    require(name != "divide" or dtype_or(x) == dtype_or(s.out, dtype_or(x)), "of integers")
    if name in _BY_ONEDNN and s.version == 2 and s.out.type is not None and s.out.dtype == FLOAT32:
        return _for_onednn(s, _BINARY[name], x, y)
    s.emit(_BINARY[name], {"X": x, "Y": y}, axis=-1)


def _dividend(s: Spelling, x: Value, y: Value) -> Value:
    """In 1.x an integer remainder has the dividend's sign, so give that the divisor's."""
    if s.version == 2 or dtype_or(x) not in dtypes.INTEGERS:
        return x
    rest = s.make(s.out.type, "elementwise_mod", {"X": x, "Y": y}, axis=-1)
    return s.make(s.out.type, "elementwise_add", {"X": rest, "Y": y}, axis=-1)


def _for_onednn(s: Spelling, type: str, x: Value, y: Value) -> None:
    """The predictor's default kernels take no 0-D tensor, and divide y by x if x is the smaller."""
    if s.out.ndim == 0:
        inputs = {"X": s.ranked(x), "Y": s.ranked(y)}
        out = s.make(TensorType((1,), FLOAT32), type, inputs, axis=-1)
        return s.emit("reshape2", {"X": out}, "Out ~XShape", shape=Typed("int32s", []))
    if type == "elementwise_div":
        x = _broadcast(s, x, y)[0]
    s.emit(type, {"X": s.ranked(x), "Y": s.ranked(y)}, axis=-1)


def _expanded(*values: Value) -> bool:
    """Tell whether values are sure to have one shape. Without types, they are taken to."""
    shapes = [[*map(_size_key, value.shape)] for value in values if value.type is not None]
    return len(shapes) < len(values) or all(shape == shapes[0] for shape in shapes)


def _size_key(size: Any) -> Any:
    return size if isinstance(size, int | np.integer) else (id(size),)


@form("where")
def where(s: Spelling, condition: Value, x: Value, y: Value) -> None:
    _require_alike(x, y)
    condition, x, y = _broadcast(s, condition, x, y)
    s.emit("where", {"Condition": condition, "X": x, "Y": y})


@form("atan2")
def atan2(s: Spelling, x: Value, y: Value) -> None:
    s.emit("atan2", dict(zip(("X1", "X2"), _broadcast(s, x, y), strict=True)))


def _broadcast(s: Spelling, *values: Value) -> list[Value]:
    """Some ops take only tensors of one shape. Multiplying by ones gives that whatever the sizes are."""
    if _expanded(s.out, *values):
        return list(values)
    ones = None
    for value in [value for value in values if _expanded(s.out, value)][:1] or values:
        own = s.make(_retyped(value, INT32), "fill_any_like", {"X": value}, value=1.0, dtype=code_of(INT32))
        ones = (
            s.make(_retyped(s.out, INT32), "elementwise_mul", {"X": ones, "Y": own}, axis=-1)
            if ones is not None
            else own
        )
    assert ones is not None
    return [
        value
        if _expanded(s.out, value)
        else s.make(
            _retyped(s.out, value.dtype),
            "elementwise_mul",
            {"X": s.ranked(value) if s.out.type and s.out.ndim else value, "Y": s.cast(ones, value.dtype)},
            axis=-1,
        )
        for value in values
    ]


def _retyped(value: Value, dtype: DType) -> Any:
    return value.type and value.tensor_type._replace(dtype=dtype)


@form("polygamma")
def polygamma(s: Spelling, x: Value, n: int) -> None:
    require(n == 0, f"with n={n}")
    s.emit("digamma", {"X": x})


@form("isclose")
def isclose(s: Spelling, x: Value, y: Value, rtol: Any, atol: Any, equal_nan: bool) -> None:
    tolerances = {"Rtol": s.vector(rtol, FLOAT64), "Atol": s.vector(atol, FLOAT64)}
    x, y = _broadcast(s, x, y)
    s.emit("isclose", {"Input": x, "Other": y, **tolerances}, equal_nan=bool(equal_nan))


def _as_attribute(name: str, number: Any, x: Value) -> float:
    """An attribute is a float32, which is too coarse for wider tensors unless it is exact."""
    number = constant(name, number)
    require(not isinstance(number, complex), f"with a complex {name}")
    with np.errstate(over="ignore"):
        rounded = float(np.float32(number))
    is_narrow = dtype_or(x) in dtypes.FLOATS and dtype_or(x) != FLOAT64
    is_exact = rounded == number and (dtype_or(x) in dtypes.INEXACT or float(number).is_integer())
    require(is_narrow or is_exact, f"with {name}={number}")
    return rounded


@form("scale")
def scale_(s: Spelling, x: Value, scale: Any, bias: Any, bias_after_scale: bool) -> None:
    inputs = {"X": x, "ScaleTensor": s.vector(scale, FLOAT32) if is_computed(scale) else None}
    require(not is_computed(scale) or dtype_or(x) == FLOAT32, "with a computed scale")
    factor = 1.0 if is_computed(scale) else _as_attribute("scale", scale, x)
    s.emit(
        "scale",
        inputs,
        scale=factor,
        bias=_as_attribute("bias", bias, x),
        bias_after_scale=bool(bias_after_scale),
    )


@form("clip")
def clip(s: Spelling, x: Value, min: Any, max: Any) -> None:
    s.emit("clip", {"X": x}, min=_as_attribute("min", min, x), max=_as_attribute("max", max, x))


@form("pow")
def pow_(s: Spelling, x: Value, y: Any) -> None:
    s.emit("pow", {"X": x}, factor=_as_attribute("y", y, x))


@form("relu6", "swish", "hardswish")
def with_fixed_constants(s: Spelling, x: Value) -> None:
    name, attrs = {
        "relu6": ("relu6", {"threshold": 6.0}),
        "swish": ("swish", {"beta": 1.0}),
        "hardswish": ("hard_swish", {"threshold": 6.0, "scale": 6.0, "offset": 3.0}),
    }[s.node.op.name]
    s.emit(name, {"X": x}, **attrs)


@form("softshrink")
def softshrink(s: Spelling, x: Value, threshold: float) -> None:
    s.emit("softshrink", {"X": x}, **{"lambda": float(threshold)})


@form("cast")
def cast(s: Spelling, x: Value, dtype: DType) -> None:
    s.emit("cast", {"X": x}, in_dtype=code_of(dtype_or(x)), out_dtype=code_of(dtype))


@form("matmul")
def matmul(s: Spelling, x: Value, y: Value, transpose_x: bool, transpose_y: bool) -> None:
    inputs = {"X": x, "Y": y}
    if s.version == 2:
        return s.emit("matmul_v2", inputs, trans_x=bool(transpose_x), trans_y=bool(transpose_y))
    require(min(x.ndim, y.ndim) > 1, "of a vector")
    is_plain = 2 in (x.ndim, y.ndim) or (
        x.ndim == y.ndim
        and not any(
            isinstance(a, int) != isinstance(b, int) or (isinstance(a, int) and a != b)
            for a, b in zip(x.shape[:-2], y.shape[:-2], strict=True)
        )
    )
    require(is_plain, "that broadcasts batches")
    s.emit("matmul", inputs, transpose_X=bool(transpose_x), transpose_Y=bool(transpose_y), alpha=1.0)


# Reductions


@form("sum", "mean", "max", "min", "prod", "all", "any")
def reduce(
    s: Spelling, x: Value, axis: Any, keepdim: bool, dtype: DType | None = None, reduce_all: bool = False
) -> None:
    if s.out.type is not None or dtype is not None:
        x = s.cast(x, dtype_or(s.out) if dtype is None else dtype)
    elif s.node.op.name == "sum" and dtype_or(x) in (dtypes.BOOL, INT32):
        x = s.cast(x, INT64)
    is_whole = bool(reduce_all) or (not is_computed(axis) and not axis)
    dim: Any = [0] if is_whole else s.items(axis) if is_computed(axis) else [*map(int, axis)]
    attrs = {"dim": dim, "keep_dim": bool(keepdim), "reduce_all": is_whole}
    if s.node.op.name == "sum" and dtype_or(x) in {*dtypes.INTEGERS, dtypes.BOOL} - {INT64}:
        # Releases differ in whether they widen such a sum.
        total = s.make(_retyped(s.out, INT64), "reduce_sum", {"X": s.cast(x, INT64)}, **attrs)
        return s.emit("alias", {"X": s.cast(total, x.dtype)})
    s.emit(f"reduce_{s.node.op.name}", {"X": x}, **attrs)


@form("argmax", "argmin")
def arg_extreme(s: Spelling, x: Value, axis: Any, keepdims: bool, flatten: bool, dtype: DType) -> None:
    axis = s.vector(axis) if is_computed(axis) else Typed("int64", int(axis))
    flags = {"keepdims": bool(keepdims), "flatten": bool(flatten)}
    s.emit(f"arg_{s.node.op.name[3:]}", {"X": x}, axis=axis, dtype=code_of(dtype), **flags)


@form("topk")
def topk(s: Spelling, x: Value, k: Any, axis: int, largest: bool, sorted: bool) -> None:
    given, k = s.scalar(k, "K", INT32, 1)
    if s.version == 1 and largest and axis in (-1, x.ndim - 1):
        return s.emit("top_k", {"X": x, **given}, "Out Indices", k=k)
    s.emit(
        "top_k_v2",
        {"X": x, **given},
        "Out Indices",
        k=k,
        axis=axis,
        largest=bool(largest),
        sorted=bool(sorted),
    )


# Creation


def _shaped(s: Spelling, type: str, shape: Any, inputs: Any = (), /, **attrs: Any) -> None:
    given, sizes = s.int_array(shape, "ShapeTensor", "ShapeTensorList")
    if s.version == 1 and not sizes and not given:
        sizes = [1]
    s.emit(type, given | dict(inputs), shape=Typed("int64s", sizes), **attrs)


@form("full", "full_with_tensor")
def full(s: Spelling, shape: Any, value: Any, dtype: DType) -> None:
    if is_computed(value) or not fits_text(value):
        tensor = s.vector(value, dtype)
        return _shaped(s, "fill_constant", shape, {"ValueTensor": tensor}, **fill_attributes(0, dtype))
    _shaped(s, "fill_constant", shape, **fill_attributes(value, dtype))


@form("full_like")
def full_like(s: Spelling, x: Value, value: Any, dtype: DType | None) -> None:
    number = _as_attribute("value", value, s.out)
    require(np.isfinite(number), f"with value={value}")
    s.emit("fill_any_like", {"X": x}, value=number, dtype=-1 if dtype is None else code_of(dtype))


@form("arange")
def arange(s: Spelling, start: Value, end: Value, step: Value, dtype: DType) -> None:
    s.emit(
        "range",
        {slot: s.vector(item, dtype) for slot, item in (("Start", start), ("End", end), ("Step", step))},
    )


@form("arange_like_start")
def arange_like_start(s: Spelling, start: Value, end: Value, step: Value) -> None:
    s.emit("range", {"Start": start, "End": end, "Step": step})


@form("uniform")
def uniform(s: Spelling, shape: Any, dtype: DType, min: Any, max: Any, seed: int) -> None:
    bounds = {"min": float(constant("min", min)), "max": float(constant("max", max))}
    _shaped(s, "uniform_random", shape, dtype=code_of(dtype), seed=seed, **bounds)


@form("gaussian")
def gaussian(s: Spelling, shape: Any, mean: float, std: float, seed: int, dtype: DType) -> None:
    _shaped(s, "gaussian_random", shape, dtype=code_of(dtype), seed=seed, mean=float(mean), std=float(std))


@form("one_hot")
def one_hot(s: Spelling, x: Value, num_classes: Any) -> None:
    given, depth = s.scalar(num_classes, "depth_tensor", INT32, -1)
    s.emit("one_hot_v2", {"X": x, **given}, depth=depth, dtype=code_of(FLOAT32), allow_out_of_range=False)


@form("check_condition")
def check_condition(s: Spelling, cond: Value, earlier: Value | None, name: str) -> None:
    """The earlier check is an input only so that it stays in the program."""
    flags = [s.vector(item, dtypes.BOOL) for item in (cond, earlier) if item is not None]
    s.emit("assert", {"Cond": flags[0], "Data": flags[1:] or flags}, {}, summarize=Typed("int64", -1))
    s.emit("alias", {"X": literal(True)})
