"""Joining tensors, and cutting them apart."""

from __future__ import annotations

import itertools
from typing import Any

from .._engine.ir.sizes import below, smaller
from .._engine.ops.padding import padded
from ._arguments import (
    axis_of,
    integers,
    is_integer,
    ndim_of,
    plain,
    shape_of,
    sizes,
    takes_out,
    usual_aliases,
)
from ._declare import aliases, public
from ._ops import C
from ._promotion import alike_all
from ._tensor import Tensor, wrap
from .manipulation import atleast_1d, atleast_2d, atleast_3d


@public()
@aliases(tensors="x", dim="axis")
@takes_out
def concat(x: Any, axis: Any = 0, name: str | None = None) -> Tensor:
    """Join tensors end to end along `axis`. A 0-D tensor counts as a vector of one element."""
    # Paddle 3 refuses those, but programs for Paddle 2.4 join what indexing and reductions give.
    return C.concat([part if ndim_of(part) else atleast_1d(part) for part in alike_all("concat", x)], axis)


public("cat", "concatenate", method=False)(concat)


@public()
@aliases(tensors="x", dim="axis")
@takes_out
def stack(x: Any, axis: int = 0, name: str | None = None) -> Tensor:
    """Join tensors of one shape along a new axis."""
    return C.stack(alike_all("stack", x), plain(axis))


def _parts(name: str, given: Any) -> list[Tensor]:
    """Unlike `concat` and `stack`, NumPy's joining functions take a tensor as the list of its rows."""
    return alike_all(name, list(given) if isinstance(given, Tensor) else given)


@public(method=False)
def hstack(x: Any, name: str | None = None) -> Tensor:
    """Join tensors along their second axis, or vectors and numbers end to end."""
    parts = [*map(atleast_1d, _parts("hstack", x))]
    return C.concat(parts, 0 if ndim_of(parts[0]) == 1 else 1)


@public("row_stack", method=False)
def vstack(x: Any, name: str | None = None) -> Tensor:
    """Join tensors along their first axis, taking vectors as rows."""
    return C.concat([*map(atleast_2d, _parts("vstack", x))], 0)


@public(method=False)
def dstack(x: Any, name: str | None = None) -> Tensor:
    """Join tensors along their third axis, after `atleast_3d`."""
    return C.concat([*map(atleast_3d, _parts("dstack", x))], 2)


@public(method=False)
def column_stack(x: Any, name: str | None = None) -> Tensor:
    """Join tensors along their second axis, taking vectors as columns."""
    parts = map(atleast_1d, _parts("column_stack", x))
    return C.concat([C.unsqueeze(part, 1) if ndim_of(part) == 1 else part for part in parts], 1)


@public()
def block_diag(inputs: Any, name: str | None = None) -> Tensor:
    """Lay matrices corner to corner along a diagonal, with zeros around them. Vectors count as rows."""
    blocks = [*map(atleast_2d, _parts("block_diag", inputs))]
    if any(ndim_of(block) > 2 for block in blocks):
        raise ValueError(f"block_diag: the shapes {[*map(shape_of, blocks)]} must have at most 2 axes.")
    ends = [0, *itertools.accumulate(shape_of(block)[1] for block in blocks)]
    rows = [
        wrap(padded(block._value, [0, 0, ends[index], ends[-1] - ends[index + 1]], 0.0))
        for index, block in enumerate(blocks)
    ]
    return C.concat(rows, 0)


@public()
def split(x: Tensor, num_or_sections: Any, axis: Any = 0, name: str | None = None) -> list[Tensor]:
    """Cut `x` into that many equal parts, or into parts of those sizes, of which one may be -1."""
    if isinstance(num_or_sections, list | tuple):
        return C.split(x, sizes(num_or_sections), axis)
    if isinstance(num_or_sections, Tensor) or not is_integer(num_or_sections):
        raise TypeError(
            f"split: num_or_sections must be an int or a list, not {type(num_or_sections).__name__}."
        )
    return C.split_with_num(x, int(num_or_sections), axis)


@public()
@usual_aliases
def chunk(x: Tensor, chunks: int, axis: Any = 0, name: str | None = None) -> list[Tensor]:
    """Cut `x` into that many equal parts."""
    return split(x, chunks, axis)


@public()
def split_with_sizes(self: Tensor, split_sizes: Any, dim: int = 0) -> list[Tensor]:
    """Cut the tensor into parts of these sizes."""
    sections = integers(split_sizes)
    if any(below(size, 0) for size in sections):
        raise ValueError(f"split_with_sizes: {sections} has a negative size.")
    return C.split(self, sections, dim)


@public()
@aliases(
    input="x", dim="axis", **dict.fromkeys(("indices_or_sections", "indices", "sections"), "num_or_indices")
)
def tensor_split(x: Tensor, num_or_indices: Any, axis: int = 0, name: str | None = None) -> list[Tensor]:
    """Cut `x` at these indices, or into that many parts, of which the first may be longer by one."""
    if not -ndim_of(x) <= plain(axis) < ndim_of(x):
        raise ValueError(f"tensor_split: x of shape {shape_of(x)} has no axis {axis}.")
    length = shape_of(x)[axis := axis_of("tensor_split", x, axis)]
    if isinstance(num_or_indices, list | tuple) or getattr(num_or_indices, "shape", None):
        cuts = integers(num_or_indices)
    elif (count := plain(num_or_indices)) > 0:
        cuts = [index * (length // count) + smaller(index, length % count) for index in range(1, count)]
    else:
        raise ValueError(f"tensor_split: cannot cut into {count} parts.")
    bounds = itertools.pairwise([0, *cuts, length])
    return [C.assign(C.slice(x, [axis], [start], [end])) for start, end in bounds]


@public()
def hsplit(x: Tensor, num_or_indices: Any, name: str | None = None) -> list[Tensor]:
    """As `tensor_split`, along the second axis, or the only one."""
    return tensor_split(x, num_or_indices, 0 if ndim_of(x) == 1 else 1)


@public()
def vsplit(x: Tensor, num_or_indices: Any, name: str | None = None) -> list[Tensor]:
    """As `tensor_split`, along the first of two or more axes."""
    if ndim_of(x) < 2:
        raise ValueError(f"vsplit: x must have 2 or more axes, but has shape {shape_of(x)}.")
    return tensor_split(x, num_or_indices, 0)


@public()
def dsplit(x: Tensor, num_or_indices: Any, name: str | None = None) -> list[Tensor]:
    """As `tensor_split`, along the third axis."""
    return tensor_split(x, num_or_indices, 2)


@public()
@aliases(dim="axis")
def unbind(input: Tensor, axis: int = 0) -> list[Tensor]:
    """Return views of the slices along `axis`, which they lack."""
    return C.unbind(input, plain(axis))


@public()
def unstack(x: Tensor, axis: int = 0, num: int | None = None) -> list[Tensor]:
    """Undo `stack`. `num`, if given, must be the number of slices."""
    return C.unstack(x, plain(axis), num or 0)
