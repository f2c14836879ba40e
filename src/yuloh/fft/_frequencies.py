"""The frequencies that a transform's results stand for, and their order."""

from __future__ import annotations

from typing import Any

from .._engine.base import dtypes
from .._engine.ir.sizes import below
from ..tensor._arguments import axes_of, converted, ndim_of, plain, shape_of
from ..tensor._declare import aliases
from ..tensor._making import dtype_or, placed
from ..tensor._ops import C
from ..tensor._tensor import Tensor


def _frequencies(caller: str, n: int, d: float, dtype: Any, *spans: tuple[int, int]) -> Tensor:
    if below(n, 1) or d == 0:
        raise ValueError(f"{caller}: n must be positive and d not 0, but they are {n} and {d}.")
    cycles = C.concat([C.arange(start, end, 1, dtypes.FLOAT64) for start, end in spans], 0)
    return converted(C.divide(cycles, C.full([], n * d, dtypes.FLOAT64)), dtype_or(dtype))


@placed(without=("pin_memory",))
def fftfreq(n: int, d: float = 1.0, dtype: Any = None, name: str | None = None) -> Tensor:
    """Return the frequencies of `fft`'s results for `n` samples `d` apart: 0, the positive, the negative."""
    n = plain(n)
    return _frequencies("fftfreq", n, d, dtype, (0, (n + 1) // 2), (-(n // 2), 0))


@placed(without=("pin_memory",))
def rfftfreq(n: int, d: float = 1.0, dtype: Any = None, name: str | None = None) -> Tensor:
    """Return the frequencies of `rfft`'s results for `n` samples `d` apart."""
    n = plain(n)
    return _frequencies("rfftfreq", n, d, dtype, (0, n // 2 + 1))


def _rolled_by_half(caller: str, x: Tensor, axes: Any, sign: int) -> Tensor:
    axes = axes_of(caller, x, axes)
    return C.roll(x, [sign * (shape_of(x)[axis] // 2) for axis in axes], axes) if ndim_of(x) else C.assign(x)


@aliases(input="x", dim="axes")
def fftshift(x: Tensor, axes: Any = None, name: str | None = None) -> Tensor:
    """Put a spectrum in ascending order of frequency along `axes`, by default all."""
    return _rolled_by_half("fftshift", x, axes, 1)


@aliases(input="x", dim="axes")
def ifftshift(x: Tensor, axes: Any = None, name: str | None = None) -> Tensor:
    """Undo `fftshift`."""
    return _rolled_by_half("ifftshift", x, axes, -1)
