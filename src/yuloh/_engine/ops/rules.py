"""Shape rules, and parts of them, that many op families share. Sizes here may be symbolic."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterable
from typing import Any

from ..base import dtypes, limits
from ..ir import Op, TensorType
from ..ir.sizes import broadcast_size, differ, known, unknown

__all__ = [
    "broadcast_shapes",
    "broadcasting",
    "checked_shape",
    "differ",
    "known",
    "normalize_axes",
    "normalize_axis",
    "repeats",
    "require_choice",
    "require_one_element",
    "require_rank",
    "same_as",
    "unknown",
]


def same_as(name: str) -> Callable[..., TensorType]:
    """The result has the type of the input `name`."""

    def rule(**args: Any) -> TensorType:
        return args[name]

    return rule


def broadcasting(dtype: dtypes.DType | None = None) -> Callable[..., TensorType]:
    """The inputs broadcast together. The result has `dtype`, or else their promoted dtype."""

    def rule(op: Op, **args: Any) -> TensorType:
        types = [args[name] for name in op.inputs]
        shape = broadcast_shapes(op, *(type.shape for type in types))
        promoted = functools.reduce(dtypes.promote, (type.dtype for type in types))
        return TensorType(shape, promoted if dtype is None else dtype)

    return rule


def broadcast_shapes(op: Op, *shapes: tuple[int, ...]) -> tuple[int, ...]:
    if all(shape is shapes[0] or (known(*shape, *shapes[0]) and shape == shapes[0]) for shape in shapes):
        return tuple(shapes[0]) if shapes else ()
    result = []
    for sizes in itertools.zip_longest(*map(reversed, shapes), fillvalue=1):
        fixed = {size for size in sizes if known(size)} - {1}
        symbols = dict.fromkeys(size for size in sizes if not known(size))
        if len(fixed) > 1:
            listed = " and ".join(str(list(shape)) for shape in shapes)
            raise ValueError(
                f"{op.name}: shapes {listed} do not broadcast. Counting from the last axis, sizes must be "
                "equal or 1."
            )
        result.append(fixed.pop() if fixed else broadcast_size(*symbols) if symbols else 1)
    return tuple(reversed(result))


def repeats(op: Op, count: int) -> range:
    """Return `range(count)` for a decomposition that has so many parts. A file may ask for billions."""
    if (steps := range(count)).stop > 1000 and count > limits.OPS.value():
        raise ValueError(f"{op.name}: it would take {count:,} ops. {limits.OPS.advice()}")
    return steps


def iterations(op: Op, name: str, count: int) -> range:
    """Return `range(count)` for a decomposition that unrolls a loop. No tensor grows with such a count."""
    if count > limits.ITERATIONS.value():
        raise ValueError(f"{op.name}: {name}={count} is too many. {limits.ITERATIONS.advice()}")
    return range(count)


def normalize_axis(op: Op, axis: int, ndim: int) -> int:
    """Return `axis` counted from the front. As in Paddle, a 0-D tensor accepts axes 0 and -1."""
    limit = max(ndim, 1)
    if not -limit <= axis < limit:
        raise ValueError(f"{op.name}: axis {axis} is out of range. It must be in [{-limit}, {limit - 1}].")
    return axis % limit


def normalize_axes(op: Op, axes: Iterable[int], ndim: int) -> tuple[int, ...]:
    return tuple(normalize_axis(op, axis, ndim) for axis in axes)


def require_rank(op: Op, name: str, type: TensorType, *ranks: int) -> None:
    if type.ndim not in ranks:
        wanted = " or ".join(map(str, ranks))
        raise ValueError(
            f"{op.name}: {name} must have {wanted} dimensions, but has shape {list(type.shape)}."
        )


def require_choice(op: Op, name: str, value: Any, *choices: Any) -> None:
    if value not in choices:
        raise ValueError(
            f"{op.name}: {name} is {value!r}, but must be one of {', '.join(map(repr, choices))}."
        )


def checked_shape(op: Op, shape: tuple[int, ...]) -> tuple[int, ...]:
    """Check and return the shape of a tensor that is to be made."""
    if any(known(size) and size < 0 for size in shape):
        raise ValueError(f"{op.name}: the shape {list(shape)} has a negative size.")
    return shape


def require_one_element(op: Op, **types: TensorType) -> None:
    for name, type in types.items():
        if differ(type.size, 1):
            raise ValueError(f"{op.name}: {name} must hold one number, but has shape {list(type.shape)}.")
