"""Choosing the sizes that a capture leaves symbolic, so that it serves other shapes too."""

from __future__ import annotations

import inspect
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from .._engine.ir import TensorType, unknown
from ..tensor._tensor import Tensor
from ._arguments import Arguments
from ._input_spec import InputSpec

Types = tuple[TensorType, ...]

_SHAPES_BEFORE_OPENING = 4


def _paired(spec: Any, arg: Any) -> Iterator[tuple[Tensor, InputSpec]]:
    if isinstance(spec, InputSpec) and isinstance(arg, Tensor):
        yield arg, spec
    elif isinstance(spec, list | tuple) and isinstance(arg, list | tuple):
        for pair in zip(spec, arg, strict=False):
            yield from _paired(*pair)
    elif isinstance(spec, dict) and isinstance(arg, dict):
        for key in spec:
            yield from _paired(spec[key], arg.get(key))


def open_axes(function: Callable[..., Any], input_spec: Any, arguments: Arguments) -> set[tuple[int, int]]:
    """Return the number of the tensor and the axis, for each size that `input_spec` leaves open."""
    args = arguments.args
    if arguments.named and input_spec:
        try:
            args = inspect.signature(function).bind(*args, **arguments.named).args
        except (TypeError, ValueError):
            return set()
    specs = {id(tensor): spec for tensor, spec in _paired(input_spec, args)}
    return {
        (number, axis)
        for number, tensor in enumerate(arguments.tensors)
        if id(tensor) in specs and len(specs[id(tensor)].shape) == tensor._value.ndim
        for axis, size in enumerate(specs[id(tensor)].shape)
        if size < 0
    }


def _opened(types: Types, groups: dict[tuple[int, int], Any]) -> Types:
    """The axes of one group get one symbol. An empty axis stays so."""
    symbols: dict[Any, int] = defaultdict(unknown)
    return tuple(
        TensorType(
            tuple(
                symbols[groups[number, axis]] if size and (number, axis) in groups else size
                for axis, size in enumerate(type.shape)
            ),
            type.dtype,
        )
        for number, type in enumerate(types)
    )


def candidates(types: Types, declared: set[tuple[int, int]], seen: Sequence[Types]) -> list[Types]:
    """Return the symbolic types to try, the most general first. `seen` ends with `types`."""
    histories = {
        (number, axis): tuple(earlier[number].shape[axis] for earlier in seen)
        for number, type in enumerate(types)
        for axis in range(type.ndim)
    }
    varying = {axis for axis, sizes in histories.items() if len(set(sizes)) > 1}
    axes = declared | varying if len(seen) >= _SHAPES_BEFORE_OPENING else declared
    # Gradients need to know which sizes are equal. Those that always have been may well stay so.
    alike = {axis: histories[axis] for axis in axes}
    groupings: list[dict[Any, Any]] = [{axis: axis for axis in axes}] if axes else []
    groupings += [alike] if len(set(alike.values())) < len(axes) else []
    return [_opened(types, groups) for groups in groupings]
