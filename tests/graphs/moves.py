"""The table of ways to grow a program from one of its tensors, and what those ways share."""

import contextlib
import math
from typing import Any, NamedTuple

from tests.graphs.program import Refused

FLOATS, INTEGERS = ("float32", "float64"), ("int32", "int64")
NUMBERS = FLOATS + INTEGERS
ANY = (*NUMBERS, "bool", "uint8", "int8", "float16")


class Move(NamedTuple):
    grow: Any  # takes the program and the tensor, and returns a new tensor or raises Refused
    weight: float
    dtypes: tuple
    ranks: Any


MOVES = []


def move(weight, dtypes=("float32",), ranks=range(7)):
    def register(grow):
        MOVES.append(Move(grow, weight, dtypes, ranks))
        return grow

    return register


def attempt(grow, p, x, *args):
    """Return the new tensor, or `x` if the step was refused."""
    with contextlib.suppress(Refused):
        return grow(p, x, *args)
    return x


def least(size):
    return min(size) if isinstance(size, tuple) else size


def fixed(*sizes):
    """Return the product of sizes that every case shares."""
    if tuple in map(type, sizes) or 0 in sizes:
        raise Refused
    return math.prod(sizes)


def any_axis(p, x):
    return p.size(-x.ndim, x.ndim - 1)


def partner(p, x, dtype=None, **options):
    """Return a tensor that broadcasts with `x`: an earlier one, or a new one that may be smaller."""
    dtype = dtype or x.dtype
    earlier = [other for other in p.tensors if other.dtype == dtype and _broadcasts_to(other.dims, x.dims)]
    if earlier and not options and p.chance(0.4):
        return p.pick(*earlier)
    kind = p.pick("same", "same", "some", "some", "trailing", "number", "larger")
    dims = {
        "same": x.dims,
        "some": [p.pick(size, 1) for size in x.dims],
        "trailing": x.dims[p.size(0, x.ndim) :],
        "number": p.pick((), (1,)),
        "larger": [p.size(1, 3)] * (x.ndim < 4) + [p.size(1, 4) if size == 1 else size for size in x.dims],
    }[kind]
    return p.fresh(dims, dtype, **options)


def _broadcasts_to(dims, full):
    return len(dims) <= len(full) and all(a in (1, b) for a, b in zip(dims[::-1], full[::-1], strict=False))
