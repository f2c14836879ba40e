"""The product of 8-bit floating-point matrices."""

from __future__ import annotations

from typing import Any

from .._engine.base import dtypes
from ..framework._dtypes import engine_dtype
from ..tensor._arguments import converted, dtype_of
from ..tensor._ops import C
from ..tensor._tensor import Tensor


def fp8_fp8_half_gemm_fused(
    x: Tensor,
    y: Tensor,
    transpose_x: bool = False,
    transpose_y: bool = False,
    bias: Tensor | None = None,
    scale: float = 1.0,
    output_dtype: Any = "float16",
    act: str = "identity",
    name: str | None = None,
) -> Tensor:
    """Return `act(scale * x @ y + bias)` in half precision, for float8 matrices. It computes in float32."""
    caller = "fp8_fp8_half_gemm_fused"
    if not all(dtype_of(operand).name.startswith("float8") for operand in (x, y)):
        raise TypeError(f"{caller}: x and y must be float8, but are {dtype_of(x)} and {dtype_of(y)}.")
    if engine_dtype(output_dtype) not in (dtypes.FLOAT16, dtypes.BFLOAT16):
        raise ValueError(f"{caller}: output_dtype must be float16 or bfloat16, not {output_dtype}.")
    if act not in ("identity", "relu", "gelu"):
        raise ValueError(f"{caller}: act must be 'identity', 'relu' or 'gelu', not {act!r}.")
    x, y = (converted(operand, dtypes.FLOAT32) for operand in (x, y))
    result = C.scale(C.matmul(x, y, transpose_x, transpose_y), scale)
    if bias is not None:
        result = C.add(result, converted(bias, dtypes.FLOAT32))
    return converted(result if act == "identity" else getattr(C, act)(result), output_dtype)
