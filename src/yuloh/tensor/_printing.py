"""Tensors as text, laid out character for character as Paddle does it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from .._engine.base.dtypes import Array
from .._engine.eager.device_array import on_host
from ..framework._modes import static_recorder
from ._declare import method, public
from ._parameter import EagerParamBase
from ._tensor import Tensor

_INDENT = len("Tensor(")


@dataclass
class _Options:
    precision: int = 8
    threshold: int = 1000
    edgeitems: int = 3
    sci_mode: bool = False
    linewidth: int = 80


_options = _Options()


@public(method=False)
def set_printoptions(
    precision: int | None = None,
    threshold: int | None = None,
    edgeitems: int | None = None,
    sci_mode: bool | None = None,
    linewidth: int | None = None,
) -> None:
    """Change how tensors print. One of more than `threshold` elements shows `edgeitems` at each end."""
    given = {name: value for name, value in locals().items() if value is not None}
    for name, value in given.items():
        if not isinstance(value, int) or value < 0:
            raise TypeError(f"set_printoptions: {name} must be a whole number, 0 or more, not {value!r}.")
    vars(_options).update(given)


def _text(number: Any) -> str:
    style = f".{_options.precision}{'e' if _options.sci_mode else 'f'}"
    if isinstance(number, complex):
        return f"({number.real:{style}}{number.imag:+{style}}j)"
    if not isinstance(number, float):
        return str(number)
    is_whole = math.isinf(number) or number.is_integer()
    return f"{number:.0f}." if is_whole and not _options.sci_mode else format(number, style)


def _is_negative(number: Any) -> bool:
    return (number.real, number.imag) < (0, 0)


def _shown(size: int, shorten: bool) -> list[int | None]:
    """Return the indices to show along an axis, with None for those left out."""
    edge = _options.edgeitems
    if shorten and size > 2 * edge:
        return [*range(edge), None, *range(size - edge, size)]
    return [*range(size)]


class _Layout:
    def __init__(self, data: Array) -> None:
        self._shorten = data.size > _options.threshold
        # Paddle measures only the corners, even when it prints everything.
        for axis, size in enumerate(data.shape):
            data = data.take([index for index in _shown(size, True) if index is not None], axis)
        corners = data.ravel().tolist()
        self._width = max((len(_text(number)) for number in corners), default=0)
        self._has_signs = any(map(_is_negative, corners))

    def _padded(self, number: Any) -> str:
        text = _text(number)
        needs_space = self._has_signs and len(text) < self._width and not _is_negative(number)
        return (" " * needs_space + text).ljust(self._width)

    def render(self, data: Array, indent: int) -> str:
        if not data.ndim:
            return self._padded(data.item())
        indices = _shown(len(data), self._shorten)
        parts = ["..." if index is None else self.render(data[index, ...], indent + 1) for index in indices]
        if data.ndim == 1:
            count = max(1, (_options.linewidth - indent) // (self._width + 2))
            parts = [", ".join(parts[start : start + count]) for start in range(0, len(parts), count)]
        separator = "," + "\n" * max(1, data.ndim - 1) + " " * (indent + 1)
        return f"[{separator.join(parts)}]"


@method
def __repr__(self: Tensor) -> str:
    value = self._value
    if static_recorder():
        return f"Variable(name={self.name}, type={value.type}, stop_gradient={not value.needs_grad})"
    title = "Parameter containing:\n" if isinstance(self, EagerParamBase) else ""
    elements = " " * _INDENT + _Layout(data := on_host(value.data)).render(data, _INDENT)
    return (
        f"{title}Tensor(shape={list(value.shape)}, dtype={value.dtype.name}, place={self.place}, "
        f"stop_gradient={not value.needs_grad},\n{elements})"
    )


@method
def __format__(self: Tensor, style: str) -> str:
    """A format such as `.3f` applies to the element of any one-element tensor."""
    if static_recorder():
        return object.__format__(self, style)
    data = self._value.data
    if not data.ndim or (style and data.size == 1):
        return format(data.item(), style)
    return object.__format__(self, style)
