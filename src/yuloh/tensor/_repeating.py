"""Functions whose results repeat the elements of their inputs."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from .._engine.base import dtypes
from .._engine.ir.sizes import below, differ, known, same
from ._arguments import axis_of, dtype_of, ndim_of, plain, shape_of, sizes, takes_out, usual_aliases
from ._declare import aliases, public, spread_sizes
from ._ops import C
from ._promotion import alike_all, constant
from ._tensor import Tensor
from .creation import arange


@public("broadcast_to")
@aliases(input="x", size="shape")
@spread_sizes(1)
def expand(x: Tensor, shape: Any, name: str | None = None) -> Tensor:
    """Return a copy of `x` broadcast to `shape`, in which -1 keeps a size."""
    return C.expand(x, sizes(shape))


@public()
@usual_aliases
@takes_out
def expand_as(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """Return a copy of `x` broadcast to the shape of `y`."""
    return C.expand_as(x, y, [size if known(size) else -1 for size in shape_of(y)])


@public()
def broadcast_tensors(input: Any, name: str | None = None) -> list[Tensor]:
    """Return copies of the tensors, broadcast to one shape."""
    return C.broadcast_tensors(input)


@public()
@aliases(input="x", dims="repeat_times")
@spread_sizes(1)
def tile(x: Tensor, repeat_times: Any, name: str | None = None) -> Tensor:
    """Repeat the whole of `x` along each axis. The counts line up with the last axes."""
    return C.tile(x, sizes(repeat_times))


@public()
@spread_sizes(1)
def repeat(input: Tensor, repeats: Any) -> Tensor:
    """As `tile`."""
    return C.tile(input, sizes(repeats))


@public()
@usual_aliases
def repeat_interleave(
    x: Tensor,
    repeats: Any,
    axis: int | None = None,
    name: str | None = None,
    *,
    output_size: int | None = None,
) -> Tensor:
    """Repeat each slice along `axis`, or each element, in its place. `repeats` may give a count for each.

    `output_size`, if given, must be the resulting length.
    """
    if axis is None:
        x, axis = C.flatten(x, 0, -1), 0
    if isinstance(repeats, Tensor) and not same(repeats._value.size, 1):
        result = C.repeat_interleave_with_tensor_index(x, repeats, axis)
    else:
        result = C.repeat_interleave(x, plain(repeats), axis)
    length = shape_of(result)[axis_of("repeat_interleave", result, axis)]
    if output_size is not None and differ(plain(output_size), length):
        raise ValueError(
            f"repeat_interleave: output_size is {output_size}, but the repeats add up to {length}."
        )
    return result


def _length(name: str, x: Tensor) -> int:
    if ndim_of(x) != 1:
        raise ValueError(f"{name}: x must be 1-D, but has shape {shape_of(x)}.")
    return shape_of(x)[0]


@public(method=False)
def cartesian_prod(x: Any, name: str | None = None) -> Tensor:
    """Return a row for each way of taking one element from each vector. One vector is returned as it is."""
    vectors = alike_all("cartesian_prod", x)
    if len(vectors) == 1:
        return vectors[0]
    return C.flatten(C.stack(C.meshgrid(vectors), -1), 0, -2)


@public()
def combinations(x: Tensor, r: int = 2, with_replacement: bool = False, name: str | None = None) -> Tensor:
    """Return a row for each choice of `r` elements of a vector, in the order of `itertools`."""
    choose: Any = itertools.combinations_with_replacement if with_replacement else itertools.combinations
    choices = list(choose(range(_length("combinations", x)), r))
    if not r or not choices:
        return C.zeros([0, r] if r else [0], dtype_of(x))
    return C.reshape(C.gather(x, constant(np.ravel(choices), dtypes.INT64)), [-1, r])


@public()
def vander(x: Tensor, n: int | None = None, increasing: bool = False, name: str | None = None) -> Tensor:
    """Return the powers of a vector's elements from `n - 1` down to 0, or up with `increasing`, as rows."""
    length = _length("vander", x)
    if below(n := length if n is None else n, 0):
        raise ValueError(f"vander: n is {n}, but must not be negative.")
    factors = C.where(C.greater_than(arange(n), 0), C.unsqueeze(x, 1), 1)
    powers = C.cumprod(factors, 1)
    return powers if increasing else C.flip(powers, [1])
