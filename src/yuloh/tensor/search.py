"""Finding, ordering and choosing elements."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._engine.base import dtypes
from .._engine.ir.sizes import Symbol
from ._arguments import dtype_of, ndim_of, plain, shape_of, takes_out, usual_aliases
from ._declare import aliases, axis_is_second, other_form, public
from ._ops import C, in_place, store
from ._promotion import alike, as_tensor
from ._tensor import Tensor


class _Found(NamedTuple):
    values: Tensor
    indices: Tensor


def _index_dtype(dtype: Any) -> Any:
    if dtype is None:
        raise ValueError("The dtype of indices must be int32 or int64, not None.")
    return dtype


@public()
@usual_aliases
@takes_out
def argmax(
    x: Tensor, axis: Any = None, keepdim: bool = False, dtype: Any = "int64", name: str | None = None
) -> Tensor:
    """Return where the largest element along `axis` first occurs, or its flat index if `axis` is None."""
    return C.argmax(x, 0 if axis is None else axis, keepdim, axis is None, _index_dtype(dtype))


@public()
@usual_aliases
@takes_out
def argmin(
    x: Tensor, axis: Any = None, keepdim: bool = False, dtype: Any = "int64", name: str | None = None
) -> Tensor:
    """Return where the smallest element along `axis` first occurs, or its flat index if `axis` is None."""
    return C.argmin(x, 0 if axis is None else axis, keepdim, axis is None, _index_dtype(dtype))


@public()
@usual_aliases
@takes_out
def topk(
    x: Tensor,
    k: Any,
    axis: int | None = None,
    largest: bool = True,
    sorted: bool = True,
    name: str | None = None,
) -> _Found:
    """Return the `k` largest or smallest elements along `axis` (the last by default), and their indices."""
    return _Found(*C.topk(x, k, -1 if axis is None else axis, largest, sorted))


@public()
def kthvalue(
    x: Tensor, k: int, axis: int | None = None, keepdim: bool = False, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Return the `k`th smallest element along `axis`, or the last, and its index. `k` starts at 1."""
    return C.kthvalue(x, plain(k), -1 if axis is None else axis, keepdim)


@public()
def mode(x: Tensor, axis: int = -1, keepdim: bool = False, name: str | None = None) -> tuple[Tensor, Tensor]:
    """Return the commonest element along `axis`, and an index of it."""
    return C.mode(x, axis, keepdim)


@public()
def sort(
    x: Tensor, axis: int = -1, descending: bool = False, stable: bool = False, name: str | None = None
) -> Tensor:
    """Return `x` sorted along `axis`. NaN counts as the largest."""
    return C.argsort(x, axis, descending, stable)[0]


@public()
@usual_aliases
def argsort(
    x: Tensor, axis: int = -1, descending: bool = False, stable: bool = False, name: str | None = None
) -> Tensor:
    """Return the indices that sort `x` along `axis`. Equal elements always keep their order."""
    return C.argsort(x, axis, descending, stable)[1]


@public()
@takes_out
def msort(input: Tensor) -> Tensor:
    """Sort along the first axis."""
    return sort(input, 0)


@public(method=False)
@aliases(input="values")
def searchsorted(
    sorted_sequence: Tensor,
    values: Tensor,
    out_int32: bool = False,
    right: bool = False,
    name: str | None = None,
    *,
    side: str | None = None,
    out: Tensor | None = None,
    sorter: Tensor | None = None,
) -> Tensor:
    """Return where `values` belong in the last axis of `sorted_sequence`: left or `right` of equals.

    `side` overrides `right`. `sorter` holds the indices that sort a sequence which is not yet in order.
    """
    if side not in (None, "left", "right"):
        raise ValueError(f"searchsorted: side is {side!r}, but must be 'left' or 'right'.")
    if sorter is not None:
        sorted_sequence = C.take_along_axis(sorted_sequence, sorter, -1)
    right = right if side is None else side == "right"
    return store(out, C.searchsorted(*alike(sorted_sequence, values), out_int32, right))


@public()
@aliases(input="x", boundaries="sorted_sequence")
@takes_out
def bucketize(
    x: Tensor, sorted_sequence: Tensor, out_int32: bool = False, right: bool = False, name: str | None = None
) -> Tensor:
    """Return which of the intervals between the sorted boundaries each element of `x` falls in."""
    if ndim_of(sorted_sequence) != 1:
        raise ValueError(
            f"bucketize: the boundaries must be 1-D, but have shape {shape_of(sorted_sequence)}."
        )
    return searchsorted(sorted_sequence, x, out_int32, right)


@public()
@aliases(elements="x", test_elements="test_x")
def isin(
    x: Tensor, test_x: Tensor, assume_unique: bool = False, invert: bool = False, name: str | None = None
) -> Tensor:
    """Return whether each element of `x` occurs in `test_x`. `assume_unique` makes no difference."""
    x, test_x = alike(x, test_x)
    count: Any = test_x._value.size
    if type(count) is Symbol:  # there may be nothing to search in
        found = C.any(C.equal(C.unsqueeze(x, -1), C.flatten(test_x, 0, -1)), [-1])
        return C.logical_not(found) if invert else found
    if not count:
        return C.full_like(x, invert, "bool")
    wanted, known = C.reshape(x, [-1]), sort(C.reshape(test_x, [-1]))
    nearest = C.gather(known, C.minimum(C.searchsorted(known, wanted), count - 1))
    return C.reshape((C.not_equal if invert else C.equal)(nearest, wanted), shape_of(x))


@public()
@usual_aliases
@takes_out
def nonzero(x: Tensor, as_tuple: bool = False) -> Any:
    """Return the nonzero elements' coordinates: a row for each, or with `as_tuple` a tensor per axis."""
    coordinates = C.nonzero(x)
    return tuple(C.unstack(coordinates, 1)) if as_tuple else coordinates


@public()
def argwhere(input: Tensor) -> Tensor:
    """Return a row of coordinates for each nonzero element."""
    return C.nonzero(input)


@public()
@aliases(input="x", other="y")
@takes_out
def where(condition: Tensor, x: Any = None, y: Any = None, name: str | None = None) -> Any:
    """Take elements from `x` where `condition` holds, else from `y`. With neither, say where it holds."""
    if x is None and y is None:
        return nonzero(condition, as_tuple=True)
    if x is None or y is None:
        raise ValueError("where: give both x and y, or neither.")
    if (dtype := dtype_of(condition := as_tensor(condition))) != dtypes.BOOL:
        raise ValueError(f"where: condition is {dtype.name}, but must be bool.")
    return C.where(condition, *alike(x, y))


@public()
def where_(condition: Tensor, x: Any = None, y: Any = None, name: str | None = None) -> Tensor:
    """Replace the elements of `x` by those of `y` where `condition` does not hold, and return `x`."""
    if not isinstance(x, Tensor) or y is None:
        raise ValueError("where_: x must be a Tensor, and y must be given.")
    return in_place("where_", lambda x, y: where(condition, x, y), x, y)


@public()
@usual_aliases
@takes_out
def masked_select(x: Tensor, mask: Tensor, name: str | None = None) -> Tensor:
    """Return the elements where `mask` holds, in one dimension."""
    return C.masked_select(x, mask)


def _select_along(input: Tensor, dim: int, index: Tensor, *, out: Tensor | None = None) -> Tensor:
    return store(out, C.index_select(input, index, plain(dim)))


@public()
@other_form(_select_along, axis_is_second)
@usual_aliases
@takes_out
def index_select(x: Tensor, index: Tensor, axis: int = 0, name: str | None = None) -> Tensor:
    """Return the slices of `x` along `axis` that the 1-D `index` lists. The axis may come first."""
    return C.index_select(x, index, plain(axis))


@public()
def index_sample(x: Tensor, index: Tensor) -> Tensor:
    """From each row of `x`, take the columns that the same row of `index` lists."""
    return C.index_sample(x, index)


@public()
def top_p_sampling(
    x: Tensor,
    ps: Tensor,
    threshold: Tensor | None = None,
    topp_seed: Tensor | None = None,
    seed: int = -1,
    k: int = 0,
    mode: str = "truncated",
    return_top: bool = False,
    name: str | None = None,
) -> tuple[Tensor, ...]:
    """Draw one column from each row of probabilities, among the likeliest that add up to its entry in `ps`.

    Return its probability and index, and with `return_top` also those of the `k` likeliest.
    """
    results = C.top_p_sampling(x, ps, threshold, topp_seed, seed, k, mode)
    return results if return_top else results[:2]
