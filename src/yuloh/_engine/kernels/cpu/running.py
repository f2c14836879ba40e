"""Running sums."""

from __future__ import annotations

from ...base.dtypes import DType
from .. import lang
from .kernel import Call, Kernel, Size, split_index, vector_starts

COLUMN_BLOCK = 16


@Kernel
def running_sum(
    call: Call,
    count: Size,
    columns: Size,
    first: Size,
    way: Size,
    *,
    dtype: DType,
    lanes: int,
    exclusive: bool,
) -> None:
    """Sum down [outer, count, columns] from row `first`, some columns an item. Further words: x, out."""
    x, out = call.pointer(dtype), call.pointer(dtype)
    for item in call.items():
        outer, block = split_index(item, (columns + (COLUMN_BLOCK - 1)) // COLUMN_BLOCK)
        left = block * COLUMN_BLOCK
        for column in vector_starts(columns, lanes, left, lang.minimum(left + COLUMN_BLOCK, columns)):
            total = lang.Variable(lang.constant(0, lang.Type(dtype, lanes)))
            for step in lang.loop(count):
                at, before = (outer * count + first + step * way) * columns + column, total.value
                total.value += lang.load(x + at, lanes)
                lang.store(out + at, before if exclusive else total.value)
