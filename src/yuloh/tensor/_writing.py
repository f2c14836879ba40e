"""Replacing all of a tensor's elements, or the memory that it looks at."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._engine import eager
from .._engine.base.dtypes import array_of
from .._engine.ir.schema import capturing
from .._engine.ir.sizes import Symbol, Undecided, same_shape
from ..device._places import name_of
from ..framework._dtypes import engine_dtype
from ..framework._modes import static_recorder
from ._arguments import converted, dtype_of, integers, plain, shape_of
from ._conversions import is_traced, to_tensor
from ._declare import method, public
from ._members import device_of
from ._memory import is_cleared
from ._ops import C, fits, from_numpy, rebind, require_changeable, write_back
from ._shapes import row_major_strides
from ._tensor import Tensor, wrap


def refill(caller: str, x: Tensor, values: Tensor) -> Tensor:
    """Replace every element of `x` by `values`, broadcast and cast. The old ones get a gradient of zero."""
    require_changeable(caller, x)
    if x._value.needs_grad and eager.is_recording():
        return write_back(x, C.set_value_with_tensor(x, converted(values, dtype_of(x)), [], [], [], []))
    eager.overwrite(x._value, values._value.data)
    return x


@method
def fill_(x: Tensor, value: Any) -> Tensor:
    """Set every element to `value`, and return the tensor."""
    if not isinstance(value := plain(value), int | float | complex | Symbol):
        raise TypeError(f"fill_: the value must be a number, not {type(value).__name__}.")
    return refill("fill_", x, C.full([], value, dtype_of(x)))


@method
def zero_(x: Tensor) -> Tensor:
    """Set every element to 0, and return the tensor."""
    return refill("zero_", x, C.full([], 0, dtype_of(x)))


@public(method=False)
def assign(x: Any, output: Tensor | None = None) -> Tensor:
    """Return a copy of `x`, or write it to `output`. Python numbers keep their full width."""
    if isinstance(x, Tensor):
        copy = C.assign(x)
    elif isinstance(x, list | tuple) and (is_traced(x) or any(isinstance(item, Tensor) for item in x)):
        copy = to_tensor(x)
    elif type(x) is Symbol:
        copy = to_tensor([x], "float64" if x.is_float else "int64")
    else:
        copy = to_tensor(x if isinstance(x, np.ndarray) else np.atleast_1d(array_of(x)))
    if output is None:
        return copy
    old = output._value
    if old.needs_grad and old.origin is None:  # a parameter stays a leaf
        copy = wrap(copy._value.alias())
    if fits(copy._value.type, old.type):
        if not same_shape(copy._value.shape, old.shape):
            if capturing().taping:
                raise Undecided("assign: whether the output keeps its shape is known only at run time")
            copy = C.reshape(copy, old.shape)  # this fails when the graph runs, if the sizes differ
        return write_back(output, copy)
    if copy._value.needs_grad:
        output._value = copy._value
    else:
        rebind(output, copy._value)
    return output


@method
def set_value(self: Tensor, value: Any) -> None:
    """Overwrite the elements with a tensor or array of the same shape and dtype, unseen by autograd."""
    if not isinstance(value, Tensor | np.ndarray):
        raise AssertionError(
            f"set_value: the value must be a Tensor or an array, not {type(value).__name__}."
        )
    if isinstance(value, np.ndarray):  # one of the right dtype is copied only once, below
        value = (
            from_numpy(value)
            if type(value) is np.ndarray and value.dtype == dtype_of(self)
            else to_tensor(value)
        )
    own, new = self._value, value._value
    if not fits(new.type, own.type):
        raise AssertionError(f"set_value: {self.name} is {own.type}, but the value is {new.type}.")
    if is_cleared(self):
        rebind(self, C.assign(wrap(new.alias()))._value)
        return
    # In static mode this sets a parameter now. It adds nothing to the program.
    is_stored = (recorder := static_recorder()) and recorder.is_outside(own)
    eager.overwrite(own, np.array(new.data) if is_stored else new.data, noticed=False)


@method
def copy_(self: Tensor, other: Tensor, blocking: bool = True, *, non_blocking: bool = False) -> Tensor:
    """Take the shape and elements of `other`, unseen by autograd, and return this tensor."""
    if dtype_of(other) != dtype_of(self):
        raise RuntimeError(
            f"copy_: {self.name} is {self._value.type}, but the source is {other._value.type}."
        )
    if other._value.type == self._value.type and not is_cleared(self):
        eager.overwrite(self._value, other._value.data, noticed=False)
    else:
        rebind(self, to_tensor(other, place=name_of(device_of(self)))._value)
    return self


@public()
def cast_(x: Tensor, dtype: Any) -> Tensor:
    """Give `x` another dtype, and return it. It no longer shares memory with its views."""
    require_changeable("cast_", x)
    result = C.cast(x, engine_dtype(dtype))._value
    if result.needs_grad:
        x._value = result
    else:
        rebind(x, result)
    return x


@method
def set_(
    x: Tensor,
    source: Tensor | None = None,
    shape: Sequence[int] | None = None,
    stride: Sequence[int] | None = None,
    offset: int = 0,
    name: str | None = None,
) -> Tensor:
    """Make the tensor a view of `source`, or empty. `stride` counts elements, and `offset` bytes."""
    require_changeable("set_", x)
    view = C.full([0], 0, dtype_of(x)) if source is None else C.share_data(source)
    if source is not None and (shape is not None or stride is not None or offset):
        shape = shape_of(source) if shape is None else integers(shape)
        view = C.as_strided(
            view, shape, row_major_strides(shape) if stride is None else integers(stride), offset
        )
    rebind(x, view._value)
    return x


@method
def resize_(x: Tensor, shape: Sequence[int], fill_zero: bool = False, name: str | None = None) -> Tensor:
    """Give the tensor any shape, keeping its leading elements. New ones are 0, whatever `fill_zero` is."""
    require_changeable("resize_", x)
    flat, size = C.flatten(C.share_data(x), 0, -1), math.prod(shape := integers(shape))
    if (missing := size - x._value.size) > 0:
        flat = C.concat([flat, C.full([missing], 0, dtype_of(x))], 0)
    rebind(x, C.as_strided(flat, shape, row_major_strides(shape))._value)
    return x


def _get_data(self: Tensor) -> Tensor:
    return wrap(self._value.alias())


def _set_data(self: Tensor, value: Tensor) -> None:
    if not isinstance(value, Tensor):
        raise TypeError(f"A tensor's data must be a Tensor, not {type(value).__name__}.")
    rebind(self, value._value)


method(property(_get_data, _set_data, doc="The same memory, unseen by autograd."), "data")


class DenseTensor:
    """A tensor's elements, as programs for Paddle 2.0 reach them: `weight.value().get_tensor().set(...)`."""

    def __init__(self, tensor: Tensor) -> None:
        self._tensor = tensor

    def shape(self) -> list[int]:
        return shape_of(self._tensor)

    def set(self, array: Any, place: Any) -> None:
        assign(to_tensor(array, place=place), self._tensor)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self._tensor, dtype)


@method
def get_tensor(self: Tensor) -> DenseTensor:
    """Return a handle whose `set` replaces the elements."""
    return DenseTensor(self)


@method
def value(self: Tensor) -> Tensor:
    """Return the tensor itself. Old programs write `value().get_tensor()`."""
    return self


@method
def _share_buffer_to(self: Tensor, target: Tensor) -> None:
    rebind(target, self._value)


method(_share_buffer_to, "_unsafe_share_buffer_to")
method(_share_buffer_to, "_share_underline_tensor_to")
