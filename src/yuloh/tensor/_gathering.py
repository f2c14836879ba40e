"""Reading and replacing the elements that an index or a mask picks."""

from __future__ import annotations

from typing import Any

from .._engine.base import dtypes
from .._engine.ir.schema import capturing
from .._engine.ir.sizes import below, larger, same, same_shape, smaller
from ._arguments import axis_of, converted, dtype_of, ndim_of, plain, shape_of, sizes, takes_out
from ._arithmetic import broadcast_shapes, multiply
from ._declare import aliases, axis_is_second, other_form, public
from ._ops import C, store
from ._promotion import alike_all, as_tensor, in_dtype
from ._tensor import Tensor


def _has_dim(args: tuple[Any, ...], named: dict[str, Any]) -> bool:
    return "dim" in named or axis_is_second(args, named)


def _gather_elements(input: Tensor, dim: int, index: Tensor, out: Tensor | None = None) -> Tensor:
    return store(out, C.take_along_axis(input, index, dim))


@public()
@other_form(_gather_elements, _has_dim)
def gather(
    x: Tensor, index: Tensor, axis: Any = None, name: str | None = None, out: Tensor | None = None
) -> Tensor:
    """Return the slices of `x` along `axis` (the first by default) that `index` lists.

    `gather(input, dim, index)` is instead `take_along_axis` without broadcasting.
    """
    return store(out, C.gather(x, index, 0 if axis is None else axis))


@public()
def gather_nd(x: Tensor, index: Tensor, name: str | None = None) -> Tensor:
    """Return the parts of `x` whose leading coordinates lie along the last axis of `index`."""
    return C.gather_nd(x, index)


@public()
def take(x: Tensor, index: Tensor, mode: str = "raise", name: str | None = None) -> Tensor:
    """Return the elements at these flat indices. For those out of range: "raise", "wrap" or "clip"."""
    if mode not in ("raise", "wrap", "clip"):
        raise ValueError(f"take: mode is {mode!r}, but must be 'raise', 'wrap' or 'clip'.")
    if dtype_of(index) not in dtypes.INDICES:
        raise TypeError(f"take: index is {dtype_of(index).name}, but must be int32 or int64.")
    positions, count = C.flatten(index, 0, -1), x._value.size
    if not same(count, 0) and mode != "raise":
        positions = C.remainder(positions, count) if mode == "wrap" else C.clip(positions, 0, count - 1)
    if not capturing():  # gather's own check is enough, but for the name in its message
        positions = C.wrap_index(positions, count, "take")
    return C.reshape(C.gather(C.flatten(x, 0, -1), positions), shape_of(index))


@public()
def multiplex(inputs: Any, index: Tensor, name: str | None = None) -> Tensor:
    """Take row `i` from `inputs[index[i]]`, for each `i`."""
    return C.multiplex(alike_all("multiplex", inputs), index)


@public()
def shard_index(input: Tensor, index_num: int, nshards: int, shard_id: int, ignore_value: int = -1) -> Tensor:
    """Count ids from the start of one of `nshards` equal ranges. Those outside it become `ignore_value`."""
    return C.shard_index(input, index_num, nshards, shard_id, ignore_value)


def _checked_axis(name: str, arr: Tensor, indices: Tensor, axis: int) -> int:
    if ndim_of(arr) != ndim_of(indices) or not ndim_of(arr):
        raise ValueError(
            f"{name}: arr and indices need equally many axes, at least 1, but have shapes {shape_of(arr)} "
            f"and {shape_of(indices)}."
        )
    return axis_of(name, arr, axis)


def _resized(shape: list[int], axis: int, size: int) -> list[int]:
    return [*shape[:axis], size, *shape[axis + 1 :]]


def _expanded(x: Tensor, shape: list[int]) -> Tensor:
    return x if same_shape(shape_of(x), shape) else C.expand(x, shape)


@public("take_along_dim")
@aliases(input="arr", dim="axis")
@takes_out
def take_along_axis(arr: Tensor, indices: Tensor, axis: int, broadcast: bool = True) -> Tensor:
    """Pick elements by their index along `axis`, and their own place on the other axes.

    Those axes broadcast. Without `broadcast`, `indices` may instead cover just the start of them.
    """
    axis = _checked_axis("take_along_axis", arr, indices, axis)
    if broadcast:
        common = broadcast_shapes(*(_resized(shape_of(x), axis, 1) for x in (arr, indices)))
        arr, indices = (_expanded(x, _resized(common, axis, shape_of(x)[axis])) for x in (arr, indices))
    return C.take_along_axis(arr, indices, axis)


@public(in_place=True)
def put_along_axis(
    arr: Tensor,
    indices: Tensor,
    values: Any,
    axis: int,
    reduce: str = "assign",
    include_self: bool = True,
    broadcast: bool = True,
) -> Tensor:
    """Return a copy of `arr` with `values` at the places that `take_along_axis` would read.

    `reduce` may combine them: "add", "mul", "mean", "amax" or "amin", with the old element if `include_self`.
    """
    axis = _checked_axis("put_along_axis", arr, indices, axis)
    values, count = in_dtype(values, dtype_of(arr)), shape_of(indices)[axis]
    # Paddle leaves indices as they are if they are longer than arr.
    wanted = _resized(shape_of(arr), axis, count)
    if broadcast and not same_shape(shape_of(indices), wanted):
        length = shape_of(arr)[axis]
        is_longer = smaller(larger(count - length, 0), 1)
        pairs = zip(shape_of(indices), wanted, strict=True)
        indices = _expanded(indices, [new + (own - new) * is_longer for own, new in pairs])
    if broadcast or not ndim_of(values):
        values = _expanded(values, shape_of(indices))
    return C.put_along_axis(arr, indices, values, axis, reduce, include_self)


@public()
def scatter_reduce(
    input: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str, *, include_self: bool = True
) -> Tensor:
    """As `put_along_axis` without broadcasting. `reduce` may also be "sum" or "prod"."""
    reduce = {"sum": "add", "prod": "mul"}.get(reduce, reduce)
    return put_along_axis(input, index, src, dim, reduce, include_self, broadcast=False)


@public(in_place=True)
def scatter_add(input: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    """As `scatter_reduce`, adding."""
    return scatter_reduce(input, dim, index, src, "add")


@aliases(value="src")
def _scatter_elements(
    input: Tensor, dim: int, index: Tensor, src: Any, reduce: str | None = None, out: Tensor | None = None
) -> Tensor:
    return store(out, scatter_reduce(input, dim, index, src, reduce or "assign"))


@public(in_place=True)
@other_form(_scatter_elements, _has_dim)
def scatter(
    x: Tensor,
    index: Tensor,
    updates: Tensor,
    overwrite: bool = True,
    name: str | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """Return a copy of `x` with the rows at `index` replaced by the last update to each, or by their sum.

    `scatter(input, dim, index, src, reduce)` is instead `put_along_axis` without broadcasting.
    """
    return store(out, C.scatter(x, index, converted(updates, dtype_of(x)), overwrite))


@public()
def scatter_nd_add(x: Tensor, index: Tensor, updates: Tensor, name: str | None = None) -> Tensor:
    """Return a copy of `x` with `updates` added at the places that `gather_nd` would read."""
    return C.scatter_nd_add(x, index, converted(updates, dtype_of(x)))


@public()
def scatter_nd(index: Tensor, updates: Tensor, shape: Any, name: str | None = None) -> Tensor:
    """As `scatter_nd_add`, into zeros of `shape`."""
    return C.scatter_nd_add(C.zeros(sizes(shape), dtype_of(updates)), index, updates)


def _add_slices(
    input: Tensor, dim: int, index: Tensor, source: Tensor, alpha: Any = 1, out: Tensor | None = None
) -> Tensor:
    if isinstance(alpha, Tensor) or not same(alpha, 1):
        source = multiply(source, alpha)
    return store(out, C.index_add(input, index, converted(source, dtype_of(input)), plain(dim)))


@public(in_place=True)
@other_form(_add_slices, axis_is_second)
@aliases(input="x", dim="axis", source="value")
@takes_out
def index_add(
    x: Tensor, index: Tensor, axis: int, value: Tensor, alpha: Any = 1, name: str | None = None
) -> Tensor:
    """Return a copy of `x` with `alpha * value` added to the slices at `index`. The axis may come first."""
    return _add_slices(x, axis, index, value, alpha)


@public(in_place=True)
def index_fill(x: Tensor, index: Tensor, axis: int, value: Any, name: str | None = None) -> Tensor:
    """Return a copy of `x` with the slices at `index` along `axis` set to the number `value`."""
    if not isinstance(index, Tensor) or ndim_of(index) != 1 or not ndim_of(x):
        raise ValueError("index_fill: index must be a 1-D Tensor, and x must have an axis.")
    length = shape_of(x)[axis := axis_of("index_fill", x, axis)]
    hits = C.bincount(C.wrap_index(index, length, "index_fill"), None, length)
    return masked_fill(x, C.reshape(hits, [length] + [1] * (ndim_of(x) - 1 - axis)), value)


@public(in_place=True)
@aliases(input="x", values="value")
def index_put(
    x: Tensor, indices: Any, value: Tensor, accumulate: bool = False, name: str | None = None
) -> Tensor:
    """Return a copy of `x` with `value` at, or added to, `x[indices]`: a tensor for each leading axis."""
    return C.index_put(x, indices, in_dtype(value, dtype_of(x)), accumulate)


@public(in_place=True)
def masked_fill(x: Tensor, mask: Tensor, value: Any, name: str | None = None) -> Tensor:
    """Return a copy of `x` with `value` where `mask` is nonzero."""
    return C.masked_fill(x, converted(as_tensor(mask), dtypes.BOOL), in_dtype(value, dtype_of(x)))


@public(in_place=True)
def masked_scatter(x: Tensor, mask: Tensor, value: Tensor, name: str | None = None) -> Tensor:
    """Return a copy of `x` with the elements of `value`, in order, where `mask` holds."""
    mask = _expanded(converted(mask, dtypes.BOOL), shape_of(x))
    positions = C.flatten(C.nonzero(C.flatten(mask, 0, -1)), 0, -1)
    if below(value._value.size, count := positions._value.size):
        raise ValueError(f"masked_scatter: mask picks {count} elements, but value has {value._value.size}.")
    updates = C.slice(C.flatten(converted(value, dtype_of(x)), 0, -1), [0], [0], [count])
    return C.reshape(C.scatter(C.flatten(x, 0, -1), positions, updates), shape_of(x))
