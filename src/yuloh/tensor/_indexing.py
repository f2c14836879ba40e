"""`x[index]` and `x[index] = value`.

An index works in two steps. Integers, slices and None make a view; arrays and masks then pick elements from
that view, by NumPy's rules. So, unlike in NumPy, an integer never moves the axes that arrays select.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from .._engine import eager
from .._engine.base import dtypes
from .._engine.base.errors import IndexRangeError
from .._engine.eager.device_array import DeviceArray, on_host
from .._engine.ir.schema import capturing, special_mode, using
from .._engine.ir.sizes import Symbol, at_least, differ, is_whole, known, same, shapes_differ
from .._engine.ops.indices import check_range
from ._arguments import converted, dtype_of, ndim_of, plain, shape_of
from ._conversions import as_array, assembled, is_traced
from ._declare import aliases, method
from ._ops import C, require_changeable, write_back
from ._promotion import constant
from ._tensor import Tensor, wrap

_ALL = slice(None)
_BOUNDS = (int, type(None))
_FAR = 2**62  # beyond the end of any axis


def _normalised(item: Any) -> Any:
    """Return an item of an index as None, an ellipsis, a slice, an int, a bool or a tensor with axes."""
    if item is None or item is ... or isinstance(item, int):
        return item
    if isinstance(item, slice):
        bounds = [bound if bound is None or type(bound) is int else _bound(bound) for bound in _parts(item)]
        if bounds[2] is not None and same(bounds[2], 0):
            raise ValueError("The step of a slice cannot be 0.")
        return slice(*bounds)
    if type(item) is Symbol and not item.is_float:
        return item
    if isinstance(item, list | tuple) and is_traced(item):
        item = assembled(item)
    elif isinstance(item, list | tuple | range | np.ndarray | np.integer | np.bool_):
        array = item if isinstance(item, np.ndarray) else as_array(item)
        if array.dtype == np.uint64 and (largest := array.max(initial=0)) >= 2**63:
            raise IndexRangeError(f"Index {largest} is out of range for any axis.")
        is_empty_list = not array.size and not isinstance(item, np.ndarray)
        item = constant(array, dtypes.INT64 if is_empty_list or array.dtype.kind in "iu" else None)
    if not isinstance(item, Tensor):
        raise ValueError(f"An index is made of integers, slices, None, ..., arrays and masks, not {item!r}.")
    if dtype_of(item) not in dtypes.INDICES and dtype_of(item) != dtypes.BOOL:
        raise ValueError(f"An index must be int32, int64 or bool, not {dtype_of(item).name}.")
    return item if ndim_of(item) else plain(item)


def _parts(part: slice) -> tuple[Any, Any, Any]:
    return part.start, part.stop, part.step


def _bound(bound: Any) -> int:
    if capturing() and isinstance(bound, Tensor | Symbol):
        if isinstance(bound, Tensor) or is_whole(bound):
            return math.trunc(plain(bound))
        raise ValueError("The bounds of a slice must be integers, but one is a float.")
    if not hasattr(bound, "__index__"):
        raise ValueError(f"The bounds of a slice must be integers, not {bound!r}.")
    return operator.index(bound)


def _axes_covered(item: Any) -> int:
    if isinstance(item, Tensor):
        return ndim_of(item) if dtype_of(item) == dtypes.BOOL else 1
    return 0 if item is None or item is ... or isinstance(item, bool) else 1


class _Index:
    """An index, checked against the shape that it applies to."""

    def __init__(self, index: Any, shape: tuple[Any, ...]) -> None:
        self.basic: list[int | slice] = []  # for each of the tensor's leading axes
        self.new_axes: list[int] = []  # where the view has an added axis
        self.arrays: dict[int, Tensor] = {}  # int64 indices, by the view's axis
        self._view_axis = 0
        items = [*map(_normalised, index if isinstance(index, tuple) else (index,))]
        spare = len(shape) - sum(map(_axes_covered, items))
        if spare < 0:
            raise IndexError(f"The index covers {len(shape) - spare} axes, but the shape is {list(shape)}.")
        if sum(item is ... for item in items) > 1:
            raise ValueError("An index can hold ... only once.")
        for item in items:
            axis = len(self.basic)
            if item is ...:
                self.basic += [_ALL] * spare
                self._view_axis += spare
            elif item is None or isinstance(item, bool):
                self.new_axes.append(self._view_axis)
                self._keep(None if item is None else C.full([int(item)], 0, dtypes.INT64))
            elif isinstance(item, slice):
                self.basic.append(item)
                self._keep(None)
            elif type(item) is Symbol or (isinstance(item, int) and type(shape[axis]) is Symbol):
                self.basic.append(_open_position(item, shape[axis]))
            elif isinstance(item, int):
                if not -shape[axis] <= item < shape[axis]:
                    raise IndexRangeError(
                        f"Index {item} is out of range for axis {axis}. It must be in "
                        f"[{-shape[axis]}, {shape[axis]})."
                    )
                self.basic.append(item % shape[axis])
            else:
                for array in _coordinates(item, shape, axis):
                    self.basic.append(_ALL)
                    self._keep(array)

    def _keep(self, array: Tensor | None) -> None:
        if array is not None:
            self.arrays[self._view_axis] = array
        self._view_axis += 1

    def as_attributes(self) -> tuple[list[int], ...]:
        """Return the starts, ends, steps, axes and dropped axes by which ops describe the view."""
        starts, ends, steps, axes, dropped = attributes = tuple[list[int], ...]([] for _ in range(5))
        for axis, part in enumerate(self.basic):
            if not isinstance(part, slice):
                dropped.append(axis)
                part = slice(part, _FAR if same(part, -1) else part + 1)
            if part != _ALL:
                step = 1 if part.step is None else part.step
                has_bounds = part.start is not None and part.stop is not None
                is_forward = has_bounds or at_least(step, 0) or step > 0
                starts.append((0 if is_forward else -1) if part.start is None else part.start)
                ends.append((_FAR if is_forward else -_FAR) if part.stop is None else part.stop)
                steps.append(step)
                axes.append(axis)
        return attributes

    def view_of(self, x: Tensor) -> Tensor:
        if _is_unobserved(x):  # the same view as below, for a fraction of the overhead
            view = wrap(x._value.alias(x._value.settle()[(*self.basic, ...)]))
        else:
            starts, ends, steps, axes, dropped = self.as_attributes()
            if all(same(step, 1) for step in steps):
                view = C.slice(x, axes, starts, ends, [1] * len(axes), dropped)
            else:
                view = C.strided_slice(x, axes, starts, ends, steps)
                ones = [1] * len(dropped)
                view = C.slice(view, dropped, [0] * len(dropped), ones, ones, dropped) if dropped else view
        return C.unsqueeze(view, self.new_axes) if self.new_axes else view

    def read(self, x: Tensor) -> Tensor:
        if not self.arrays:
            return self.view_of(x)
        is_whole = not self.new_axes and all(part == _ALL for part in self.basic)
        view, axes = x if is_whole else self.view_of(x), [*self.arrays]
        first = axes[0]
        if axes[-1] - first >= len(axes):  # arrays that stand apart select along the leading axes
            view, first = C.transpose(view, axes + [a for a in range(ndim_of(view)) if a not in axes]), 0
        shape, end = shape_of(view), first + len(axes)
        if not capturing():
            self._broadcast_shape()  # for its error message
        rows, *columns = self.arrays.values()
        if columns or not capturing():  # gather's own check is enough, but for the name in its message
            rows = C.wrap_index(rows, shape[first], "indexing")
        for column, size in zip(columns, shape[first + 1 :], strict=False):
            rows = C.add(C.multiply(rows, size), C.wrap_index(column, size, "indexing"))
        selected = shape_of(rows)
        table = C.flatten(view, first, end - 1) if columns else view
        if len(selected) == 1:
            return C.gather(table, rows, first)
        return C.reshape(
            C.gather(table, C.flatten(rows, 0, -1), first), [*shape[:first], *selected, *shape[end:]]
        )

    def _broadcast_shape(self) -> tuple[int, ...]:
        shapes = [shape_of(array) for array in self.arrays.values()]
        try:
            return np.broadcast_shapes(*map(tuple, shapes))
        except ValueError:
            raise ValueError(
                f"The arrays of an index have the shapes {shapes}, which do not broadcast."
            ) from None

    def write_directly(self, x: Tensor, value: Tensor) -> None:
        """Touch only the selected elements, where ops would make a whole new tensor."""
        view = self.view_of(wrap(x._value.alias()))._value.data
        key: list[Any] = [_ALL] * view.ndim
        shape = list(view.shape)
        if self.arrays:
            axes = [*self.arrays]
            for axis, array in self.arrays.items():
                key[axis] = on_host(array._value.data)
                check_range("indexing", key[axis], shape[axis])
            shape = [size for axis, size in enumerate(shape) if axis not in axes]
            first = axes[0] if axes[-1] - axes[0] < len(axes) else 0
            shape[first:first] = self._broadcast_shape()
        data = value._value.data.reshape(_fitted_shape(value, shape))
        data = data if type(view) is DeviceArray else on_host(data)
        x._value.storage.announce_write()
        view[(*key, ...)] = data.copy() if np.may_share_memory(data, view) else data

    def replaced(self, x: Tensor, value: Tensor) -> Tensor:
        """Return a copy of `x` with `value` at this index."""
        if not self.arrays and not self.new_axes:
            return C.set_value_with_tensor(x, value, *self.as_attributes())
        shape = shape_of(x)
        places = self.read(positions_in(x))
        values = C.expand(C.reshape(value, _fitted_shape(value, shape_of(places))), shape_of(places))
        return C.reshape(C.scatter(*(C.flatten(item, 0, -1) for item in (x, places, values))), shape)


def _coordinates(array: Tensor, shape: tuple[int, ...], axis: int) -> list[Tensor]:
    """Return an index for each axis that `array` covers. A mask stands for the places where it is true."""
    if dtype_of(array) != dtypes.BOOL:
        return [converted(array, dtypes.INT64)]
    _check_mask(array, shape, axis)
    return C.unbind(C.nonzero(array), 1)


def _check_mask(mask: Tensor, shape: tuple[int, ...], axis: int) -> None:
    if shapes_differ(shape_of(mask), shape[axis : axis + ndim_of(mask)]):
        raise IndexError(
            f"A mask of shape {shape_of(mask)} does not match {list(shape)} from axis {axis} on."
        )


def _open_position(item: Any, size: Any) -> Any:
    """Return an integer index when it or its axis is symbolic. The op checks its range when it runs."""
    if known(item) or at_least(item, 0):
        return item
    return plain(C.wrap_index(constant(item), size, "indexing"))


def positions_in(x: Tensor) -> Tensor:
    """Return each element's place in row-major order, in the shape of `x`."""
    bounds = (constant(bound, dtypes.INT64) for bound in (0, x._value.size, 1))
    return C.reshape(C.arange(*bounds, dtypes.INT64), shape_of(x))


def _masked(x: Tensor, index: Any, value: Tensor) -> Tensor | None:
    """Return `x` with one number where a mask holds, if the call is of that kind."""
    is_mask = (
        isinstance(index, Tensor) and dtype_of(index) == dtypes.BOOL and 0 < ndim_of(index) <= ndim_of(x)
    )
    if not is_mask or ndim_of(value):
        return None
    _check_mask(index, x._value.shape, 0)
    spare = [*range(ndim_of(index), ndim_of(x))]
    return C.where(C.unsqueeze(index, spare) if spare else index, value, x)


def _fitted_shape(value: Tensor, target: list[int]) -> list[int]:
    """Return the shape of `value` without spare leading ones, once it is known to broadcast to `target`."""
    shape = shape_of(value)
    while len(shape) > len(target) and not differ(shape[0], 1):
        del shape[0]
    pairs = zip(reversed(shape), reversed(target), strict=False)
    if len(shape) > len(target) or any(differ(size, 1) and differ(size, wanted) for size, wanted in pairs):
        raise ValueError(
            f"A value of shape {shape_of(value)} does not fit the selected part, of shape {target}."
        )
    return shape


def _is_basic(item: Any) -> bool:
    """Tell whether NumPy's view for this item of an index is Paddle's, strides included."""
    if type(item) is slice:
        return type(item.start) in _BOUNDS and type(item.stop) in _BOUNDS and type(item.step) in _BOUNDS
    return type(item) is int or item is ...


def _is_unobserved(x: Tensor) -> bool:
    """Return whether neither the tape nor a mode needs to see what is done with `x`."""
    return not (x._value.needs_grad and eager.is_recording()) and special_mode(None) is None


@method
def __getitem__(self: Tensor, index: Any) -> Tensor:
    value, items = self._value, index if type(index) is tuple else (index,)
    if all(map(_is_basic, items)) and _is_unobserved(self) and type(value.data) is np.ndarray:
        try:
            return wrap(value.alias(value.settle()[items if ... in items else (*items, ...)]))
        except (IndexError, ValueError):
            pass  # the general way names the cause
    return _Index(index, self._value.shape).read(self)


@method
def __setitem__(self: Tensor, index: Any, value: Any) -> None:
    require_changeable("x[index] = value", self)
    if isinstance(value, Tensor):
        value = converted(value, dtype_of(self))
    elif is_traced(value):
        value = assembled(value, dtype_of(self))
    elif isinstance(value, int | float | complex | list | tuple | np.ndarray | np.generic):
        value = constant(as_array(value, dtype_of(self)))
    else:
        raise ValueError(f"Only numbers, arrays and tensors can be written to a tensor, not {value!r:.80}.")
    if capturing():
        with using(None):
            if (masked := _masked(self, index, value)) is not None:
                write_back(self, masked)
                return
    parsed = _Index(index, self._value.shape)
    is_gathered_on_gpu = parsed.arrays and type(self._value.data) is DeviceArray
    if _is_unobserved(self) and _is_unobserved(value) and not is_gathered_on_gpu:
        parsed.write_directly(self, value)
    else:
        with using(None):  # auto_cast must not change the dtype
            write_back(self, parsed.replaced(self, value))


@method
def __iter__(self: Tensor) -> Iterator[Tensor]:
    if not ndim_of(self):
        raise TypeError("A 0-D tensor has no axis to iterate over. Use item() to get its number.")
    return (__getitem__(self, row) for row in range(self._value.shape[0]))


@method
@aliases(start="begin_idx", end="end_idx")
def _slice(self: Tensor, begin_idx: int, end_idx: int) -> Tensor:
    return __getitem__(wrap(self._value.alias()), slice(begin_idx, end_idx))
