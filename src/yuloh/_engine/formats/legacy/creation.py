"""Ops that make tensors from attributes, or at random."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...base import dtypes
from ...base.dtypes import Array, DType
from ...ir import Value
from ..type_codes import code_of
from .table import RENAMINGS, REQUIRED, Call, Computed, DTypeCode, Renaming, ops, rename, rule

FLOAT32, INT64 = code_of(dtypes.FLOAT32), code_of(dtypes.INT64)
_SHAPE_SLOTS = ("ShapeTensor", "ShapeTensorList*")
_VALUE_ATTRIBUTES = ("values", "fp32_values", "fp64_values", "int32_values", "int64_values", "bool_values")

rename("bernoulli")
rename("empty", "empty", "", shape=Computed((), *_SHAPE_SLOTS), dtype=DTypeCode(FLOAT32))
rename("eye", "eye", "", num_rows=REQUIRED, num_columns=-1, dtype=DTypeCode(FLOAT32))
rename("fill_any", "full_like", value=0.0)
rename("fill_any_like", "full_like", lod="X", value=0.0, dtype=DTypeCode(-1))
rename("fill_zeros_like", "zeros_like", lod="X")
rename("linspace", "linspace", "Start Stop Num", dtype=DTypeCode(FLOAT32))
rename("logspace", None, "Start Stop Num Base", dtype=DTypeCode(FLOAT32))
rename("sequence_mask", None, "X", "Y", maxlen=Computed(-1, "MaxLenTensor"), out_dtype=DTypeCode(INT64))
rename("tril_indices", None, "", "out", rows=0, cols=0, offset=0, dtype=DTypeCode(INT64))
rename("triu_indices", None, "", "out", row=0, col=0, offset=0, dtype=DTypeCode(INT64))
rename("multinomial", num_samples=1, replacement=False)
RENAMINGS["randint"] = Renaming(  # without a seed
    "randint",
    (),
    ("Out",),
    {"low": REQUIRED, "high": REQUIRED, "shape": Computed((), *_SHAPE_SLOTS), "dtype": DTypeCode(INT64)},
)
RENAMINGS["randperm"] = Renaming("randperm", (), ("Out",), {"n": REQUIRED, "dtype": DTypeCode(INT64)})


def stored_values(call: Call, dtype: DType | None) -> Array:
    """Return the tensor in an op's attributes. Newer files have one list, and older ones a list per dtype."""
    lists = (call.attr(name, ()) for name in (*_VALUE_ATTRIBUTES, "fp16_values", "int8_values"))
    return np.array(next(filter(None, lists), ())).astype(dtype).reshape(call.attr("shape", ()))


def _fill_value(call: Call) -> Any:
    """A float attribute cannot hold every int64 or float64, so files also give the value as text."""
    value, text = call.computed("value", 0.0, "ValueTensor"), call.attr("str_value", "")
    if isinstance(value, Value) or not text:
        return value
    if text in ("True", "False"):
        return text == "True"
    is_whole = text.removeprefix("-").isdigit() and call.dtype("dtype", FLOAT32) in dtypes.INTEGERS
    return int(text) if is_whole else float(text)


def _shape(call: Call) -> Any:
    """Return the shape to make. An op named `*_batch_size_like` copies one of its sizes from an input."""
    if not call.type.endswith("_batch_size_like"):
        return call.computed("shape", (), *_SHAPE_SLOTS)
    like, axis, shape = call.input("Input"), call.attr("input_dim_idx", 0), list(call.attr("shape"))
    if axis == 0 and call.type.startswith("fill") and call.has_lod("Input"):
        size = ops.count_sequences(like, call.lod("Input"))
    else:
        size = ops.gather(ops.shape(like), np.array([axis], np.int64))
    shape[call.attr("output_dim_idx", 0)] = size
    return shape


@rule("fill_constant", "fill_constant_batch_size_like")
def fill_constant(call: Call) -> Value:
    return ops.full(_shape(call), _fill_value(call), call.dtype("dtype", FLOAT32))


@rule("assign_value")
def assign_value(call: Call) -> Value:
    return call.constant(stored_values(call, call.dtype()))


@rule("range")
def range_(call: Call) -> Value:
    return call.inline(ops.arange_like_start, call.input("Start"), call.input("End"), call.input("Step"))


@rule("gaussian_random", "gaussian_random_batch_size_like")
def gaussian_random(call: Call) -> Value:
    moments = call.attr("mean", 0.0), call.attr("std", 1.0)
    return ops.gaussian(_shape(call), *moments, call.attr("seed", 0), call.dtype("dtype", FLOAT32))


@rule("uniform_random", "uniform_random_batch_size_like")
def uniform_random(call: Call) -> Value:
    call.require("diag_num", 0)
    bounds = call.attr("min", -1.0), call.attr("max", 1.0)
    return ops.uniform(_shape(call), call.dtype("dtype", FLOAT32), *bounds, call.attr("seed", 0))


@rule("randint")
def randint(call: Call) -> Value:
    """A seed gives the same numbers in every run. Paddle 3's op takes none, but `uniform` does."""
    low, high, dtype = call.attr("low"), call.attr("high"), call.dtype("dtype", INT64)
    shape = call.computed("shape", (), *_SHAPE_SLOTS)
    if not (seed := call.attr("seed", 0)) or low >= high:  # `randint` refuses an empty range
        return ops.randint(low, high, shape, dtype)
    return ops.cast(ops.floor(ops.uniform(shape, dtypes.FLOAT64, float(low), float(high), seed)), dtype)


@rule("randperm")
def randperm(call: Call) -> Value:
    count, dtype = call.attr("n"), call.dtype("dtype", INT64)
    if not (seed := call.attr("seed", 0)) or count <= 0:
        return ops.randperm(count, dtype)
    return ops.cast(ops.argsort(ops.uniform((count,), dtypes.FLOAT64, 0.0, 1.0, seed))[1], dtype)


@rule("sampling_id")
def sampling_id(call: Call) -> Value:
    for name, default in (("min", 0.0), ("max", 1.0), ("seed", 0)):
        call.require(name, default)
    return ops.reshape(ops.multinomial(call.input("X"), 1, True), (-1,))
