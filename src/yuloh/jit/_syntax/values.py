"""What variables hold during capture, besides tensors and ordinary Python values."""

from __future__ import annotations

from typing import Any, NoReturn, TypeAlias
from weakref import WeakValueDictionary

from ..._engine.base.dtypes import BOOL
from ..._engine.ir import Undecided, ops
from ..._engine.ir.schema import capturing
from ..._engine.ir.sizes import Symbol, differ
from ...tensor._tensor import Tensor, wrap

UNDEFINED: Any = object()  # what a variable or an attribute has before it is assigned
ANY: Any = object()  # a value that is never looked at, such as a function's result before it returns


class Opaque:
    """Stands for something that only converted code understands. Any other use is refused."""

    reason = ""

    def refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise Undecided(self.reason)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        self.refuse()

    __bool__ = __len__ = __iter__ = __getitem__ = __array__ = __index__ = __float__ = __str__ = refuse
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = refuse
    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = __neg__ = __matmul__ = __pow__ = refuse
    __hash__ = object.__hash__


class Maybe(Opaque):
    """A variable that holds `value` if the tensor `present` is true, and is otherwise None or undefined."""

    reason = "whether this variable has a value depends on a tensor"

    def __init__(self, present: Tensor, value: Any, absent: Any) -> None:
        self.present, self.value, self.absent = present, value, absent


ItemShape: TypeAlias = tuple[Any, ...]  # None stands for a size that may differ from item to item


def measured_axes(shape: ItemShape) -> int:
    """Return the number of axes up to the last on which items may differ."""
    return max((axis + 1 for axis, size in enumerate(shape) if size is None), default=0)


class Rows(Opaque):
    """A run of items in a list, of a length known only at run time.

    Items that are certain to have one shape are the rows of `elements`. Otherwise each has its measured axes
    flattened into one, along which they lie end to end, and a row of `sizes` holds the sizes of those axes.
    """

    reason = (
        "the length of this list depends on a tensor, so it can only be appended to, indexed, measured, "
        "looped over, summed, stacked or concatenated inside the function"
    )

    def __init__(self, kind: type, elements: Any, sizes: Any = None, shape: ItemShape = ()) -> None:
        self.kind, self.elements, self.sizes = kind, elements, sizes
        self.shape: ItemShape = (*shape[: measured_axes(shape)], *elements.shape[1:])
        self.count = (elements if sizes is None else sizes).shape[0]
        self.packed: list[Any] = []  # the same as they came out of a branch or loop, if they did
        _all_rows[id(self)] = self


_all_rows: WeakValueDictionary[int, Rows] = WeakValueDictionary()  # mostly empty, which saves searching lists


def has_rows(value: Any) -> bool:
    return type(value) in (list, tuple) and bool(_all_rows) and Rows in map(type, value)


def is_traced(value: Any) -> bool:
    """Tell whether a value is a symbolic size, or a tensor whose elements are known only at run time."""
    if not isinstance(value, Tensor):
        return type(value) is Symbol
    return (tracer := capturing()) is not None and tracer.read(value._value.data).data is None


def kind_of(value: Any) -> type | None:
    """Return which of Tensor, bool, int and float a value is, or stands for."""
    if isinstance(value, Tensor):
        return bool if "_is_flag" in vars(value) else Tensor
    if type(value) is Symbol:
        return float if value.is_float else int
    return next((kind for kind in (bool, int, float) if isinstance(value, kind)), None)


def as_kind(tensor: Any, kind: type) -> Any:
    """Return an engine tensor as a Tensor, or as the Python number that it stands for."""
    if kind is Tensor:
        return wrap(tensor)
    if kind is not bool:
        return capturing().size_of(tensor)
    if not is_traced(flag := wrap(tensor)):
        return bool(flag)
    vars(flag)["_is_flag"] = True
    return flag


def truth(value: Any) -> Any:
    """Return `bool(value)`, as a 0-D tensor if only the run can tell."""
    if value is True or value is False:
        return value
    if has_rows(value):
        rows = [item for item in value if type(item) is Rows]
        return len(rows) < len(value) or truth(sum(item.count for item in rows))
    if not is_traced(value):
        return bool(value)
    tensor = value._value if isinstance(value, Tensor) else capturing().size_as_tensor(value)
    if differ(tensor.size, 1):
        raise ValueError(f"A condition must be one value, but has shape {list(tensor.shape)}.")
    tensor = ops.reshape(tensor, []) if tensor.ndim else tensor
    return as_kind(tensor if tensor.dtype == BOOL else ops.cast(tensor, BOOL), bool)


def negated(value: Any) -> Any:
    """`not value`."""
    test = truth(value)
    return not test if type(test) is bool else as_kind(ops.logical_not(test._value), bool)
