"""Making tensors: filled with one number, with evenly spaced numbers, or as patterned matrices."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._engine.base import dtypes
from .._engine.ir.sizes import Symbol, known
from ..framework._dtypes import default_dtype
from ..framework._modes import static_recorder
from ._arguments import dtype_of, ndim_of, plain, shape_of, sizes, takes_out
from ._declare import aliases, called, method, public, spread_sizes
from ._making import dtype_or, placed
from ._ops import C
from ._placing import sent_to_selected
from ._promotion import constant
from ._tables import forwarding
from ._tensor import Tensor

__getattr__ = forwarding(
    __name__, also="asarray assign cauchy_ clone complex from_numpy geometric_ range to_tensor tril_ triu_"
)


def _as_number(caller: str, value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.item()
    if isinstance(value, str):
        return float(value)
    if not isinstance(value, int | float | complex | Tensor | Symbol):
        raise TypeError(f"{caller}: the value must be a number or a Tensor, not {type(value).__name__}.")
    return value


@public(method=False)
@aliases(size="shape")
@placed()
def full(shape: Any, fill_value: Any, dtype: Any = None, name: str | None = None) -> Tensor:
    """Return a tensor whose elements are all `fill_value`."""
    value = _as_number("full", fill_value)
    dtype = dtype_or(dtype, {bool: dtypes.BOOL, complex: dtypes.COMPLEX128}.get(type(value)))
    return C.full(sizes(shape), value, dtype)


@public(method=False)
@spread_sizes()
@aliases(size="shape")
@placed()
def zeros(shape: Any, dtype: Any = None, name: str | None = None) -> Tensor:
    """Return a tensor of zeros."""
    return C.full(sizes(shape), 0, dtype_or(dtype))


@public(method=False)
@spread_sizes()
@aliases(size="shape")
@placed()
def ones(shape: Any, dtype: Any = None, name: str | None = None) -> Tensor:
    """Return a tensor of ones."""
    return C.full(sizes(shape), 1, dtype_or(dtype))


@public(method=False)
@spread_sizes()
@aliases(size="shape")
@placed()
def empty(shape: Any, dtype: Any = None, name: str | None = None) -> Tensor:
    """Return a tensor that is meant to be written before it is read."""
    return C.empty(sizes(shape), dtype_or(dtype))


@public(method=False)
@aliases(input="x")
@placed(without=("out",))
def full_like(x: Tensor, fill_value: Any, dtype: Any = None, name: str | None = None) -> Tensor:
    """Return a tensor of `x`'s shape whose elements are all `fill_value`."""
    return C.full_like(x, _as_number("full_like", fill_value), dtype_or(dtype, dtype_of(x)))


@public(method=False)
@aliases(input="x")
@placed(without=("out",))
def zeros_like(x: Tensor, dtype: Any = None, name: str | None = None) -> Tensor:
    """Return zeros in `x`'s shape."""
    return C.full_like(x, 0, dtype_or(dtype, dtype_of(x)))


@public(method=False)
@aliases(input="x")
@placed(without=("out",))
def ones_like(x: Tensor, dtype: Any = None, name: str | None = None) -> Tensor:
    """Return ones in `x`'s shape."""
    return C.full_like(x, 1, dtype_or(dtype, dtype_of(x)))


@public(method=False)
@aliases(input="x")
@placed(without=("out",))
def empty_like(x: Tensor, dtype: Any = None, name: str | None = None) -> Tensor:
    """Return a tensor of `x`'s shape that is meant to be written before it is read."""
    return C.empty_like(x, dtype_or(dtype, dtype_of(x)))


@method
@placed(without=("out",))
def new_full(var: Tensor, size: Any, fill_value: Any, *, dtype: Any = None) -> Tensor:
    """Return `full(size, fill_value)` in this tensor's dtype."""
    return full(size, fill_value, dtype_or(dtype, dtype_of(var)))


@method
@spread_sizes(1)
@placed(without=("out",))
def new_zeros(var: Tensor, size: Any, *, dtype: Any = None) -> Tensor:
    """Return `zeros(size)` in this tensor's dtype."""
    return zeros(size, dtype_or(dtype, dtype_of(var)))


@method
@spread_sizes(1)
@placed(without=("out",))
def new_ones(var: Tensor, size: Any, *, dtype: Any = None) -> Tensor:
    """Return `ones(size)` in this tensor's dtype."""
    return ones(size, dtype_or(dtype, dtype_of(var)))


@method
@spread_sizes(1)
@placed(without=("out",))
def new_empty(var: Tensor, size: Any, *, dtype: Any = None) -> Tensor:
    """Return `empty(size)` in this tensor's dtype."""
    return empty(size, dtype_or(dtype, dtype_of(var)))


def _bound(number: Any) -> Any:
    if type(number) is Symbol:
        return constant(number)
    return number if isinstance(number, Tensor) else dtypes.array_of(number)


def _bounds(*numbers: Any) -> list[Any]:
    """Arrays keep the numbers exact, where an op would round them to float32."""
    return [*map(_bound, numbers)]


@public(method=False)
@placed(last="name")
def arange(
    start: Any = 0, end: Any = None, step: Any = 1, dtype: Any = None, name: str | None = None
) -> Tensor:
    """Return the numbers from `start` up to, but without, `end`. One bound alone is the end."""
    bounds = _bounds(0, start, step) if end is None else _bounds(start, end, step)
    has_floats = any(
        (dtype_of(bound) if isinstance(bound, Tensor) else bound.dtype) in dtypes.FLOATS for bound in bounds
    )
    return sent_to_selected(
        C.arange(*bounds, dtype_or(dtype, default_dtype() if has_floats else dtypes.INT64))
    )


@public(method=False)
@placed(without=("pin_memory",), last="name")
@called("range")
def closed_range(
    start: Any = 0, end: Any = None, step: Any = 1, dtype: Any = None, name: str | None = None
) -> Tensor:
    """As `arange`, but `end` is included, and integer bounds give floats too."""
    bounds = _bounds(0, start, step) if end is None else _bounds(start, end, step)
    return sent_to_selected(C.range_v2(*bounds, dtype_or(dtype)))


@public(method=False)
@aliases(end="stop", steps="num")
@placed(without=("pin_memory",))
def linspace(start: Any, stop: Any, num: Any, dtype: Any = None, name: str | None = None) -> Tensor:
    """Return `num` evenly spaced numbers, of which the first is `start` and the last `stop`."""
    return sent_to_selected(C.linspace(*_bounds(start, stop, num), dtype_or(dtype)))


@public(method=False)
def logspace(
    start: Any, stop: Any, num: Any, base: Any = 10.0, dtype: Any = None, name: str | None = None
) -> Tensor:
    """Return `base` to the powers `linspace(start, stop, num)`."""
    return sent_to_selected(C.logspace(*_bounds(start, stop, num, base), dtype_or(dtype)))


@public(method=False)
@aliases(n="num_rows", m="num_columns")
@placed()
def eye(num_rows: Any, num_columns: Any = None, dtype: Any = None, name: str | None = None) -> Tensor:
    """Return a matrix with ones on its diagonal, and zeros elsewhere."""
    return C.eye(num_rows, num_rows if num_columns is None else num_columns, dtype_or(dtype))


@public()
@aliases(input="x", diagonal="offset")
def diag(x: Tensor, offset: int = 0, padding_value: float = 0, name: str | None = None) -> Tensor:
    """Return a matrix's diagonal, or a matrix that has a vector on its diagonal."""
    return C.diag(x if ndim_of(x) else C.reshape(x, [1]), offset, padding_value)


@public()
def diagflat(x: Tensor, offset: int = 0, name: str | None = None) -> Tensor:
    """Return a matrix that has all the elements of `x` on a diagonal."""
    return C.diag(C.flatten(x, 0, -1), offset)


@public()
def diag_embed(input: Any, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    """Put the last axis on a diagonal of the result's axes `dim1` and `dim2`."""
    return C.diag_embed(
        input if isinstance(input, Tensor) else dtypes.array_of(input).copy(), offset, dim1, dim2
    )


def _triangle(x: Tensor, diagonal: Any, op: Any, keeps: Any) -> Tensor:
    if known(diagonal) or ndim_of(x) < 2:
        return op(x, diagonal)
    rows, columns = map(arange, shape_of(x)[-2:])
    return C.where(keeps(C.subtract(columns, C.unsqueeze(rows, 1)), diagonal), x, C.zeros_like(x))


@public(in_place=True)
@aliases(input="x")
@takes_out
def tril(x: Tensor, diagonal: int = 0, name: str | None = None) -> Tensor:
    """Return matrices with zeros above a diagonal. Diagonal 0 is the main one, and 1 the next above it."""
    return _triangle(x, plain(diagonal), C.tril, C.less_equal)


@public(in_place=True)
@aliases(input="x")
@takes_out
def triu(x: Tensor, diagonal: int = 0, name: str | None = None) -> Tensor:
    """Return matrices with zeros below a diagonal. Diagonal 0 is the main one, and 1 the next above it."""
    return _triangle(x, plain(diagonal), C.triu, C.greater_equal)


@public(method=False)
def tril_indices(row: int, col: int | None, offset: int = 0, dtype: Any = "int64") -> Tensor:
    """Return the rows and the columns of the elements that `tril` keeps."""
    return C.tril_indices(row, row if col is None else col, offset, dtype_or(dtype))


@public(method=False)
def triu_indices(row: int, col: int | None = None, offset: int = 0, dtype: Any = "int64") -> Tensor:
    """Return the rows and the columns of the elements that `triu` keeps."""
    return C.triu_indices(row, row if col is None else col, offset, dtype_or(dtype))


@public(method=False)
def meshgrid(*args: Any, indexing: str | None = "ij", name: str | None = None) -> list[Tensor]:
    """Spread each vector over a grid that has an axis for each. "xy" indexing swaps the first two axes."""
    if indexing not in (None, "ij", "xy"):
        raise ValueError(f"meshgrid: indexing must be 'ij' or 'xy', not {indexing!r}.")
    vectors = list(args[0] if len(args) == 1 and isinstance(args[0], list | tuple) else args)
    if indexing != "xy" or len(vectors) < 2:
        return C.meshgrid(vectors)
    second, first, *rest = C.meshgrid([vectors[1], vectors[0], *vectors[2:]])
    return [first, second, *rest]


@public(method=False)
@takes_out
@called("complex")
def from_parts(real: Tensor, imag: Tensor, name: str | None = None) -> Tensor:
    """Return the complex numbers with these real and imaginary parts."""
    return C.complex(real, imag)


@public()
@takes_out
def polar(abs: Tensor, angle: Tensor, name: str | None = None) -> Tensor:
    """Return the complex numbers with these magnitudes and angles."""
    return C.complex(C.multiply(abs, C.cos(angle)), C.multiply(abs, C.sin(angle)))


@public(method=False)
def check_shape(
    shape: Any,
    op_name: str,
    expected_shape_type: Any = (list, tuple, Tensor),
    expected_element_type: Any = (int, Tensor),
    expected_tensor_dtype: Any = ("int32", "int64"),
) -> None:
    """In static mode, raise TypeError unless `shape` is a list of sizes or a tensor of them."""
    if not static_recorder():
        return
    parts = shape if isinstance(shape, list | tuple) else []
    if (
        not isinstance(shape, expected_shape_type)
        or not all(isinstance(part, expected_element_type) or type(part) is Symbol for part in parts)
        or any(
            isinstance(x, Tensor) and dtype_of(x).name not in expected_tensor_dtype for x in (shape, *parts)
        )
    ):
        raise TypeError(
            f"{op_name}: a shape holds whole numbers, in a list or a tensor, but this is {shape!r}."
        )
