"""Copying a tensor, changing its dtype, and moving between real and complex numbers."""

from __future__ import annotations

import numpy as np

from ..base import dtypes
from ..kernels import lang
from .declare import Array, DType, Op, Tensor, TensorType, composite, op, ops
from .elementwise import (
    binary_samples,
    broadcasting_within,
    complex_array,
    promoted,
    real_part,
    real_result,
    unary_samples,
)
from .rules import differ, same_as
from .sampling import Make, Sample, Samples

_PARTS = frozenset({dtypes.FLOAT32, dtypes.FLOAT64})  # what complex numbers are made of


@op(infer=same_as("x"))
def assign(x: Array) -> Array:
    return x.copy()


@assign.per_element
def assign_element(x: lang.Expr) -> lang.Expr:
    return x


@assign.gradient("x")
def assign_grad(out_grad: Tensor) -> Tensor:
    return out_grad


assign.samples(unary_samples(also=("int64", "bool", "float16")))


@op(infer=lambda x, dtype: TensorType(x.shape, dtype))
def cast(x: Array, dtype: DType) -> Array:
    drops_imaginary = x.dtype in dtypes.COMPLEXES and dtype not in dtypes.COMPLEXES and dtype != dtypes.BOOL
    return (x.real if drops_imaginary else x).astype(dtype)


# An element, like a gradient, is converted to the dtype it must have by whoever asked for it.
cast.per_element(assign_element)
cast.gradient("x")(assign_grad)


@cast.samples
def cast_samples(make: Make) -> Samples:
    yield from unary_samples("float64")(make)
    for source, target in [
        *(("float32", name) for name in ("float32", "int32", "int64", "int8", "float16", "bfloat16")),
        *((name, "float32") for name in ("int32", "int64", "int8", "float16", "bfloat16", "float64")),
        ("int64", "int32"),
        ("int32", "uint8"),
    ]:
        sample = Sample(f"{source}_to_{target}", make([9], -100, 100, source), target)
        yield sample.without_gradient("rounding hides a small step")
    yield Sample("to_bool", make.values([0.0, -0.0, 0.1, -3, np.nan]), "bool").without_gradient("it has none")
    yield Sample("from_bool", make.bools([5]), "float32")
    yield Sample("from_uint8", make.values([0, 127, 255], "uint8"), "float32")
    yield Sample("to_complex", make([3]), "complex128")
    yield Sample("from_complex", complex_array(make, [3]), "float64")


def _complex_samples(make: Make) -> Samples:
    yield Sample("matrix", complex_array(make, [2, 3]))
    yield Sample("complex128", complex_array(make, [3]).astype(np.complex128))
    yield Sample("zero_dim", np.asarray(complex_array(make, [])))


def _complex_of(dtype: DType) -> DType:
    return np.promote_types(dtype, np.complex64)


def _complex_rule(op: Op, **args: TensorType) -> TensorType:
    shape, dtype = broadcasting_within(_PARTS)(op, **args)
    return TensorType(shape, _complex_of(dtype))


@op(infer=_complex_rule)
def complex_(real: Array, imag: Array) -> Array:
    # Not real + 1j * imag, which makes NaN of an infinite part.
    real, imag = np.broadcast_arrays(*promoted(real, imag))
    out = real.astype(_complex_of(real.dtype))
    out.imag = imag
    return out


complex_.gradient("real")(lambda out_grad: ops.real(out_grad))
complex_.gradient("imag")(lambda out_grad: ops.imag(out_grad))
complex_.samples(binary_samples())


@op(infer=real_result, dtypes=dtypes.COMPLEXES, view_of="x")
def real(x: Array) -> Array:
    return x.real


real.gradient("x")(lambda out_grad: ops.complex(out_grad, 0))
real.samples(_complex_samples)


@op(infer=real_result, dtypes=dtypes.COMPLEXES, view_of="x")
def imag(x: Array) -> Array:
    return x.imag


imag.gradient("x")(lambda out_grad: ops.complex(0, out_grad))
imag.samples(_complex_samples)


@composite()
def conj(x: Tensor) -> Tensor:
    return ops.complex(ops.real(x), -ops.imag(x)) if x.dtype in dtypes.COMPLEXES else ops.assign(x)


conj.samples(unary_samples(also=("int64", "complex64")))


@composite(dtypes=dtypes.INEXACT)
def angle(x: Tensor) -> Tensor:
    if x.dtype in dtypes.COMPLEXES:
        real, imag = ops.real(x), ops.imag(x)
        # At zero the slope would be NaN. A step along the real axis keeps the phase, and passes nothing back.
        is_zero = ops.equal(x, 0)
        step = ops.copysign(ops.ones_like(real), real)
        return ops.atan2(ops.where(is_zero, imag * 0, imag), ops.where(is_zero, step, real))
    return ops.where(ops.isnan(x), x, ops.cast(x < 0, x.dtype) * np.pi)


angle.samples(unary_samples(also=("complex64",)))


@op(infer=lambda x: TensorType((*x.shape, 2), real_part(x.dtype)), dtypes=dtypes.COMPLEXES, view_of="x")
def as_real(x: Array) -> Array:
    return x[..., None].view(real_part(x.dtype))


as_real.gradient("x")(lambda out_grad: ops.as_complex(out_grad))
as_real.samples(_complex_samples)


def _as_complex_rule(x: TensorType) -> TensorType:
    if x.ndim == 0 or differ(x.shape[-1], 2):
        raise ValueError(f"as_complex: the last axis must have size 2, but x has shape {list(x.shape)}.")
    return TensorType(x.shape[:-1], _complex_of(x.dtype))


@op(infer=_as_complex_rule, dtypes=_PARTS, view_of="x")
def as_complex(x: Array) -> Array:
    pairs = x if x.strides[-1] == x.itemsize else x.copy()
    return pairs.view(_complex_of(x.dtype))[..., 0]


as_complex.gradient("x")(lambda out_grad: ops.as_real(out_grad))


@as_complex.samples
def as_complex_samples(make: Make) -> Samples:
    yield Sample("matrix", make([3, 2, 2]))
    yield Sample("one", make([2], dtype="float64"))
    yield Sample("triples", make([2, 3])).raises(ValueError, "must have size 2")
