"""Linear layers whose weights are stored in 8 or 4 bits. Here a scale is the step between two levels."""

from __future__ import annotations

from typing import Any

from ..._engine.base import dtypes
from ...tensor._arguments import converted, dtype_of, ndim_of, shape_of
from ...tensor._ops import C
from ...tensor._tensor import Tensor
from ._packing import packed, unpacked

_BITS = {"weight_only_int8": 8, "weight_only_int4": 4, "llm.int8": 8}


def _bits(caller: str, algo: str, group_size: int) -> int:
    if algo not in _BITS:
        raise ValueError(f"{caller}: algo must be one of {', '.join(_BITS)}, but is {algo!r}.")
    if group_size not in (-1, 64, 128) or (algo == "llm.int8" and group_size != -1):
        raise ValueError(
            f"{caller}: group_size must be -1, or for weights alone 64 or 128, not {group_size}."
        )
    return _BITS[algo]


def _by_row(steps: Tensor, rows: int, group_size: int) -> Tensor:
    return steps if group_size == -1 else C.repeat_interleave(steps, group_size, 0)[:rows]


def _rounded(x: Tensor, steps: Tensor, highest: int) -> Tensor:
    return C.clip(C.round_half_away(x / C.where(steps > 0, steps, 1)), -highest, highest)


def weight_quantize(
    x: Tensor, algo: str = "weight_only_int8", arch: int | None = None, group_size: int = -1
) -> tuple[Tensor, Tensor]:
    """Return the packed levels of an `[inputs, outputs]` weight, and a scale for each output.

    With `group_size`, each output has a scale for every so many inputs. `arch` is the GPU generation whose
    order to pack in. That of 70 differs from all the others, and None means the others.
    """
    bits = _bits("weight_quantize", algo, group_size)
    if ndim_of(x) != 2 or dtype_of(x) not in dtypes.FLOATS:
        raise ValueError(f"weight_quantize: x must be a matrix of floats, but is {x._value.type}.")
    wide, (rows, _), highest = converted(C.share_data(x), dtypes.FLOAT32), shape_of(x), 2 ** (bits - 1) - 1
    if group_size == -1:
        steps = C.max(C.abs(wide), [0]) / highest
    else:
        whole = C.pad(C.abs(wide), [0, -rows % group_size, 0, 0], 0.0)
        steps = C.max(C.reshape(whole, [-1, group_size, shape_of(x)[1]]), [1]) / highest
    if algo == "llm.int8":
        return C.cast(C.transpose(_rounded(wide, steps, highest), [1, 0]), dtypes.INT8), steps
    steps = converted(steps, dtype_of(x))
    levels = _rounded(wide, _by_row(converted(steps, dtypes.FLOAT32), rows, group_size), highest)
    return packed(levels, bits, arch), steps


def _operands(
    caller: str, weight: Tensor, scale: Tensor | None, algo: str, arch: int | None, group_size: int
) -> tuple[Tensor, Tensor]:
    """Return the levels, and steps that broadcast to them, in float32."""
    bits = _bits(caller, algo, group_size)
    if ndim_of(weight) != 2 or dtype_of(weight) != dtypes.INT8 or scale is None:
        raise ValueError(f"{caller}: needs the int8 matrix and the scale that weight_quantize gives.")
    is_plain = algo == "llm.int8"
    levels = C.transpose(C.cast(weight, dtypes.FLOAT32), [1, 0]) if is_plain else unpacked(weight, bits, arch)
    rows, columns = shape_of(levels)
    if shape_of(scale) != (wanted := [columns] if group_size == -1 else [-(-rows // group_size), columns]):
        raise ValueError(f"{caller}: the scale must have shape {wanted}, but has {shape_of(scale)}.")
    return levels, _by_row(converted(scale, dtypes.FLOAT32), rows, group_size)


def weight_dequantize(
    x: Tensor, scale: Tensor, algo: str = "weight_only_int8", out_dtype: Any = "float16", group_size: int = -1
) -> Tensor:
    """Return the `[inputs, outputs]` weight that `weight_quantize` packed, for any `arch` but 70."""
    levels, steps = _operands("weight_dequantize", x, scale, algo, None, group_size)
    return converted(levels * steps, out_dtype)


def _finished(product: Tensor, bias: Tensor | None, x: Tensor) -> Tensor:
    return converted(product if bias is None else product + converted(bias, dtypes.FLOAT32), dtype_of(x))


def weight_only_linear(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    weight_scale: Tensor | None = None,
    weight_dtype: str = "int8",
    arch: int | None = None,
    group_size: int = -1,
) -> Tensor:
    """Return `x @ weight + bias`, for a weight that `weight_quantize` packed with the same options."""
    algo = f"weight_only_{weight_dtype}"
    levels, steps = _operands("weight_only_linear", weight, weight_scale, algo, arch, group_size)
    return _finished(C.matmul(converted(x, dtypes.FLOAT32), levels * steps), bias, x)


def llm_int8_linear(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    weight_scale: Tensor | None = None,
    threshold: float = 6.0,
) -> Tensor:
    """Return `x @ weight + bias`, for a weight of the algorithm "llm.int8".

    Each row of `x` is rounded to 8 bits too, except in the columns where some magnitude is above `threshold`.
    """
    levels, steps = _operands("llm_int8_linear", weight, weight_scale, "llm.int8", None, -1)
    wide = converted(x, dtypes.FLOAT32)
    is_outlier = C.max(C.abs(C.reshape(wide, [-1, shape_of(x)[-1]])), [0]) > threshold
    usual = C.where(is_outlier, 0, C.share_data(wide))
    row_steps = C.max(C.abs(usual), [-1], True) / 127
    rounding = _rounded(usual, row_steps, 127) * row_steps - usual
    return _finished(C.matmul(wide + rounding, levels * steps), bias, x)


def apply_per_channel_scale(x: Tensor, scales: Tensor) -> Tensor:
    """Multiply each column of `x` by its element of `scales`."""
    return x * scales
