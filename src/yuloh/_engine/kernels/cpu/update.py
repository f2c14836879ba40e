"""Applies one formula in place to many float32 tensors, as an optimizer's step does."""

from __future__ import annotations

from collections.abc import Iterator

from ...base.dtypes import FLOAT32
from .. import lang
from ..elements import Formula
from .kernel import Call, Floats, Indices, Kernel, Size, each_lane_or_vector

BLOCK = 4096


@Kernel
def update(
    call: Call,
    table: Indices,
    numbers: Floats,
    groups: Size,
    *,
    formula: Formula,
    is_tensor: tuple[bool, ...],
    results: tuple[int, ...],
) -> None:
    """Each item is BLOCK elements. The formula's values at `results` replace its first inputs.

    Each group has a row in `table` (its size, then its tensors' addresses) and a row in `numbers`.
    """
    tensor_count = sum(is_tensor)
    first_item = lang.Variable(0)
    for group in lang.loop(groups):
        row, scalars = table + group * (1 + tensor_count), numbers + group * (len(is_tensor) - tensor_count)
        size = lang.load(row)
        start = lang.maximum(call.begin - first_item.value, 0) * BLOCK
        stop = lang.minimum((call.end - first_item.value) * BLOCK, size)
        first_item.value += (size + (BLOCK - 1)) // BLOCK
        with lang.when(start < stop):
            pointers = [
                lang.pointer_at(lang.load(row + (1 + index)), FLOAT32) for index in range(tensor_count)
            ]
            held = [lang.load(scalars + index) for index in range(len(is_tensor) - tensor_count)]
            for position, lanes in _positions(call, pointers[0], start, stop):
                tensors = (lang.load(pointer + position, lanes) for pointer in pointers)
                constants = (lang.splat(number, lanes) for number in held)
                values = formula.values(*(next(tensors if flag else constants) for flag in is_tensor))
                for pointer, result in zip(pointers, results, strict=False):
                    lang.store(pointer + position, values[result])


def _positions(
    call: Call, tensor: lang.Expr, start: lang.Expr, stop: lang.Expr
) -> Iterator[tuple[lang.Expr, int]]:
    """Go lane by lane until `tensor` is aligned. Large arrays from NumPy are all out by the same amount."""
    aligned = lang.minimum(start + (-(lang.address_of(tensor + start) >> 2) & call.target.lanes - 1), stop)
    for position in lang.loop(start, aligned):
        yield position, 1
    yield from each_lane_or_vector(call, aligned, stop)
