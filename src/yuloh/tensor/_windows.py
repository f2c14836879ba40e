"""Windows for spectral analysis. Each formula gives the symmetric window of two or more points."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._engine.base.dtypes import Array
from ._arguments import plain
from ._declare import public
from ._making import dtype_or, placed
from ._placing import sent_to_selected
from ._promotion import constant
from ._tensor import Tensor


def _from_centre(size: int) -> Array:
    return np.arange(size) - (size - 1) / 2


def _general_cosine(size: int, weights: Sequence[float]) -> Array:
    return np.cos(np.outer(np.linspace(-np.pi, np.pi, size), range(len(weights)))) @ np.asarray(weights)


def _tukey(size: int, alpha: float = 0.5) -> Array:
    if alpha <= 0:
        return np.ones(size)
    from_edge = 1 - abs(np.linspace(-1, 1, size))
    return (1 - np.cos(np.pi * np.minimum(from_edge / min(alpha, 1), 1))) / 2


def _bohman(size: int) -> Array:
    distance = abs(np.linspace(-1, 1, size))
    return np.where(
        distance < 1, (1 - distance) * np.cos(np.pi * distance) + np.sin(np.pi * distance) / np.pi, 0
    )


def _taylor(size: int, nbar: int = 4, sll: float = 30, norm: bool = True) -> Array:
    """The `nbar` nearest side lobes are level, `sll` decibels below the main one."""
    level = np.arccosh(10 ** (sll / 20)) / np.pi
    orders = np.arange(1, nbar)
    zeros = nbar**2 * (level**2 + (orders - 0.5) ** 2) / (level**2 + (nbar - 0.5) ** 2)
    weights = [
        (-1) ** (order + 1)
        * np.prod(1 - order**2 / zeros)
        / np.prod(1 - order**2 / orders[orders != order] ** 2)
        for order in orders
    ]
    window = 1 + np.cos(2 * np.pi * np.outer(_from_centre(size), orders) / size) @ np.array(weights)
    return window / (1 + sum(weights)) if norm else window


def _exponential(size: int, center: float | None = None, tau: float = 1.0) -> Array:
    return np.exp(-abs(_from_centre(size) if center is None else np.arange(size) - center) / tau)


FORMULAS: dict[str, Callable[..., Array]] = {
    "bartlett": np.bartlett,
    "blackman": np.blackman,
    "bohman": _bohman,
    "cosine": lambda size: np.cos(np.pi * _from_centre(size) / size),
    "exponential": _exponential,
    "gaussian": lambda size, std: np.exp(-((_from_centre(size) / std) ** 2) / 2),
    "general_cosine": _general_cosine,
    "general_gaussian": lambda size, p, sig: np.exp(-(abs(_from_centre(size) / sig) ** (2 * p)) / 2),
    "general_hamming": lambda size, alpha: _general_cosine(size, [alpha, 1 - alpha]),
    "hamming": np.hamming,
    "hann": np.hanning,
    "kaiser": np.kaiser,
    "nuttall": lambda size: _general_cosine(size, [0.3635819, 0.4891775, 0.1365995, 0.0106411]),
    "taylor": _taylor,
    "triang": lambda size: 1 - 2 * abs(_from_centre(size)) / (size + size % 2),
    "tukey": _tukey,
}


def window(kind: str, length: int, periodic: bool, dtype: Any, *parameters: Any) -> Tensor:
    """A periodic window is the symmetric one of one more point, less its last."""
    if (length := plain(length)) < 0 or length != int(length):
        raise ValueError(f"A window's length must be a whole number of at least 0, not {length}.")
    length = int(length)
    points = np.ones(length) if length < 2 else FORMULAS[kind](length + bool(periodic), *parameters)
    return sent_to_selected(constant(points[:length], dtype_or(dtype)))


def _dense(kind: str, layout: Any, *arguments: Any) -> Tensor:
    if layout not in (None, "strided"):
        raise ValueError(f"A window can only be dense, so layout must be None, not {layout!r}.")
    return window(kind, *arguments)


_placed = placed(without=("out",), last="requires_grad")


@public(method=False)
@_placed
def bartlett_window(
    window_length: int, periodic: bool = True, *, dtype: Any = "float32", layout: Any = None
) -> Tensor:
    """Return a triangle that rises from 0 to 1 and back. A `periodic` one stops a point before its end."""
    return _dense("bartlett", layout, window_length, periodic, dtype)


@public(method=False)
@_placed
def blackman_window(
    window_length: int, periodic: bool = True, *, dtype: Any = "float32", layout: Any = None
) -> Tensor:
    """Return `0.42 - 0.5 cos(t) + 0.08 cos(2t)` over one turn, without its end if `periodic`."""
    return _dense("blackman", layout, window_length, periodic, dtype)


@public(method=False)
@_placed
def hamming_window(
    window_length: int,
    periodic: bool = True,
    alpha: float = 0.54,
    beta: float = 0.46,
    *,
    dtype: Any = "float32",
    layout: Any = None,
) -> Tensor:
    """Return `alpha - beta cos(t)` over one turn, without its end if `periodic`."""
    return _dense("general_cosine", layout, window_length, periodic, dtype, [alpha, beta])


@public(method=False)
@_placed
def hann_window(
    window_length: int, periodic: bool = True, *, dtype: Any = "float32", layout: Any = None
) -> Tensor:
    """Return `0.5 - 0.5 cos(t)` over one turn, without its end if `periodic`."""
    return _dense("hann", layout, window_length, periodic, dtype)


@public(method=False)
@_placed
def kaiser_window(
    window_length: int,
    periodic: bool = True,
    beta: float = 12.0,
    *,
    dtype: Any = "float32",
    layout: Any = None,
) -> Tensor:
    """Return `i0(beta sqrt(1 - t ** 2)) / i0(beta)` from -1 to 1, without its end if `periodic`."""
    return _dense("kaiser", layout, window_length, periodic, dtype, beta)
