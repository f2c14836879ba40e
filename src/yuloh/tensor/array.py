"""Tensor arrays. In eager mode one is a Python list, and in a program a variable that loops can fill."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._engine.eager import is_recording, recording
from .._engine.ir import TensorType, known, unknown
from .._engine.ir.sizes import same
from ..framework._dtypes import engine_dtype
from ..framework._modes import static_recorder
from ._declare import public
from ._ops import C
from ._tensor import Tensor


def _position(caller: str, i: Any) -> Any:
    if not isinstance(i, Tensor) or i._value.shape not in ((), (1,)):
        raise AssertionError(f"{caller}: i must be a tensor of one integer.")
    return i if static_recorder() else int(i._value.data.item())


def _require_list(caller: str, array: Any) -> None:
    if not isinstance(array, list):
        raise AssertionError(f"{caller}: array must be a list, not {type(array).__name__}.")


@public(method=False)
def create_array(dtype: Any, initialized_list: Sequence[Tensor] | None = None) -> Any:
    """Return a tensor array that holds the tensors of `initialized_list`."""
    items = [] if initialized_list is None else initialized_list
    if not isinstance(items, list | tuple) or not all(isinstance(item, Tensor) for item in items):
        raise TypeError("create_array: initialized_list must be a list or tuple of tensors.")
    if not static_recorder():
        return [*items]
    array = C.create_array(engine_dtype(dtype))
    for position, item in enumerate(items):
        array_write(item, C.full([1], position, "int64"), array)
    return array


@public(method=False)
def array_length(array: Any) -> Any:
    """Return how many tensors the array holds."""
    if static_recorder():
        return C.array_length(array)
    _require_list("array_length", array)
    return len(array)


@public(method=False)
def array_write(x: Tensor, i: Tensor, array: Any = None) -> Any:
    """Put `x` at position `i` of `array`, or of a new array, and return the array."""
    position = _position("array_write", i)
    array = create_array(x.dtype) if array is None else array
    if (recorder := static_recorder()) is None:
        _require_list("array_write", array)
        if not 0 <= position <= len(array):
            raise AssertionError(f"array_write: position {position} is beyond an array of {len(array)}.")
        array[position : position + 1] = [x]
        return array
    cell, new = array._value.data, TensorType(x._value.shape, x._value.dtype)
    old, was_read = recorder.element_types.get(cell, (new, False))
    if (old.dtype, old.ndim) != (new.dtype, new.ndim):
        raise ValueError(f"array_write: the array holds {old}, so it cannot take {new}.")
    shape = tuple(a if same(a, b) else unknown() for a, b in zip(old.shape, new.shape, strict=True))
    if was_read and [*map(known, shape)] != [*map(known, old.shape)]:
        raise ValueError(f"array_write: the array has been read as holding {old}, so it cannot take {new}.")
    recorder.element_types[cell] = TensorType(shape, new.dtype), was_read
    x = x if is_recording() else x.detach()
    with recording(True):  # no_grad is for this tensor, and not for those that the array holds already
        written = C.array_write(array, x, position)._value
    recorder.write(cell, recorder.read(written.data))
    recorder.take_origin(array._value, written)
    return array


@public(method=False)
def array_read(array: Any, i: Tensor) -> Tensor:
    """Return the tensor at position `i`."""
    position = _position("array_read", i)
    if (recorder := static_recorder()) is None:
        _require_list("array_read", array)
        return array[position]
    if (cell := array._value.data) not in recorder.element_types:
        raise ValueError("array_read: nothing has been written to this array.")
    type = recorder.element_types[cell][0]
    recorder.element_types[cell] = type, True
    item = C.array_read(array, position)
    shape = tuple(size if known(size) else unknown() for size in type.shape)
    recorder.declare_type(item._value, TensorType(shape, type.dtype))
    return item
