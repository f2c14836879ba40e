"""Windows by name."""

from __future__ import annotations

from typing import Any

from ...tensor import _windows
from ...tensor._tensor import Tensor

_NEED_PARAMETERS = (
    "exponential",
    "gaussian",
    "general_cosine",
    "general_gaussian",
    "general_hamming",
    "kaiser",
)


def get_window(
    window: str | tuple[Any, ...], win_length: int, fftbins: bool = True, dtype: Any = "float64"
) -> Tensor:
    """Return a window, given as a name such as "hann", or with its parameters as in `("gaussian", 7)`.

    With `fftbins` it is periodic, for spectra, and otherwise symmetric, for filters.
    """
    kind, *parameters = window if isinstance(window, tuple) and window else (window,)
    if not isinstance(kind, str) or kind not in _windows.FORMULAS:
        raise ValueError(f"get_window: {kind!r} is not one of {', '.join(_windows.FORMULAS)}.")
    if kind in _NEED_PARAMETERS and not parameters:
        raise ValueError(f"get_window: give the {kind} window as a tuple of its name and its parameters.")
    return _windows.window(kind, win_length, fftbins, dtype, *parameters)
