"""The ways of passing arguments that many functions share."""

from __future__ import annotations

import functools
import inspect
import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from .._engine.base.dtypes import BOOL, DType
from .._engine.ir.schema import capturing, using
from .._engine.ir.sizes import Symbol, known
from ..framework._dtypes import engine_dtype
from ._declare import Function, aliases
from ._ops import C, store
from ._tensor import Tensor

Result = TypeVar("Result")


def usual_aliases(function: Function) -> Function:
    return aliases(input="x", other="y", dim="axis")(function)


def deliver(result: Any, out: Any) -> Any:
    """Store a result, or a tuple of them, in `out`."""
    if not isinstance(result, tuple):
        return store(out, result)
    if not isinstance(out, list | tuple) or len(out) != len(result):
        raise TypeError(f"out must hold {len(result)} Tensors, one for each result.")
    return getattr(type(result), "_make", tuple)(map(store, out, result))


def takes_out(function: Callable[..., Result]) -> Callable[..., Result]:
    """Add the keyword argument `out`, a tensor that is to hold the result."""

    @functools.wraps(function)
    def delivering(*args: Any, out: Any = None, **named: Any) -> Any:
        result = function(*args, **named)
        return result if out is None else deliver(result, out)

    signature = inspect.signature(function)
    out = inspect.Parameter("out", inspect.Parameter.KEYWORD_ONLY, default=None)
    vars(delivering)["__signature__"] = signature.replace(parameters=[*signature.parameters.values(), out])
    return delivering


def sizes(given: Any) -> Any:
    """Return sizes or axes as an op takes them. Tensors stay tensors, so that a graph may compute them."""
    if isinstance(given, Tensor):
        return given
    if isinstance(given, int | np.integer):
        return [int(given)]
    if type(given) is Symbol:
        return [given]
    if isinstance(given, np.ndarray):
        given = given.ravel()
    return [] if given is None else [size if type(size) is int else _size(size) for size in given]


def _size(size: Any) -> Any:
    if isinstance(size, Tensor):
        return size
    if type(size) is Symbol:
        return math.trunc(size)
    if isinstance(size, np.ndarray):
        size = size.item()
    if not isinstance(size, int | float | np.number) or size != int(size):
        raise TypeError(f"A size or axis must be a whole number, not {size!r}.")
    return int(size)


def integers(given: Any) -> list[int]:
    """Return sizes or axes as plain numbers, for where the result's rank or layout depends on them."""
    given = sizes(given)
    parts = [given] if isinstance(given, Tensor) else given
    return [
        int(n) if known(n) else n
        for part in parts
        for n in (elements(part) if isinstance(part, Tensor) else [part])
    ]


def elements(x: Tensor) -> list[Any]:
    """Return a tensor's elements as a flat list of numbers, which during capture may be symbolic."""
    if capturing() and capturing().read(x._value.data).data is None and dtype_of(x) != BOOL:
        with using(None):
            flat = C.flatten(x, 0, -1) if ndim_of(x) > 1 else x
            return [*map(plain, C.unbind(flat, 0) if ndim_of(x) else [x])]
    return x._value.data.ravel().tolist()


def plain(given: Any) -> Any:
    """Return the Python number that a one-element tensor holds, or anything else as it is.

    During capture the number may be symbolic, though a truth value never is.
    """
    if isinstance(given, Tensor):
        value, tracer = given._value, capturing()
        return tracer.size_of(value) if tracer and value.dtype != BOOL else value.data.item()
    return given.item() if isinstance(given, np.generic) else given


def is_integer(number: Any) -> bool:
    """Tell whether something is an int, or a symbolic size that stands for one."""
    return isinstance(number, int | np.integer) or (type(number) is Symbol and not number.is_float)


def axis_of(name: str, x: Tensor, axis: Any, *, extra: int = 0) -> int:
    """Return an axis of `x` counted from the front. `extra` is how many axes the result adds."""
    axis, limit = plain(axis), max(ndim_of(x) + extra, 1)
    if not isinstance(axis, int | Symbol):
        raise TypeError(f"{name}: the axis must be an integer, not {axis!r}.")
    if not -limit <= axis < limit:
        raise ValueError(f"{name}: axis {axis} is out of range. It must be in [{-limit}, {limit - 1}].")
    return axis % limit


def axes_of(name: str, x: Tensor, axis: Any) -> list[int]:
    """Return distinct axes of `x`, counted from the front. None, or none at all, means every axis."""
    axes = [axis_of(name, x, index) for index in integers(axis)]
    if len(set(axes)) != len(axes):
        raise ValueError(f"{name}: the axes {integers(axis)} name one axis twice.")
    return axes if axes and ndim_of(x) else list(range(ndim_of(x)))


def _value_of(x: Tensor) -> Any:
    if not isinstance(x, Tensor):
        raise TypeError(f"A Tensor is needed here, not {type(x).__name__}.")
    return x._value


def shape_of(x: Tensor) -> list[int]:
    return list(_value_of(x).shape)


def ndim_of(x: Tensor) -> int:
    return _value_of(x).ndim


def dtype_of(x: Tensor) -> DType:
    return _value_of(x).dtype


def converted(x: Tensor, dtype: Any) -> Tensor:
    """Return `x` in `dtype`: `x` itself if it has that dtype already, or if `dtype` is None."""
    if dtype is None or dtype_of(x) == (wanted := engine_dtype(dtype)):
        return x
    return C.cast(x, wanted)
