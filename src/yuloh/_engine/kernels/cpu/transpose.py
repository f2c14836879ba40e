"""Copies float32 matrices whose rows lie adjacent in the source and whose columns do in the target."""

from __future__ import annotations

from .. import lang
from ..lang import Expr
from .elementwise import OUTER_AXES
from .kernel import Call, Floats, Kernel, Size, split_index, vector_starts

BLOCK = 64


@Kernel
def transpose(call: Call, source: Floats, target: Floats, rows: Size, columns: Size) -> None:
    """Each item is a square of BLOCK by BLOCK. Further words: sizes and strides, as for `elementwise`."""
    outer_sizes = call.sizes(OUTER_AXES - 1)
    source_strides, target_strides = (call.sizes(OUTER_AXES + 2) for _ in range(2))
    for item in call.items():
        *outer, row_block, column_block = split_index(
            item, *outer_sizes, *((size + (BLOCK - 1)) // BLOCK for size in (rows, columns))
        )
        read, write = (
            pointer + sum(index * stride for index, stride in zip(outer, strides, strict=False))
            for pointer, strides in ((source, source_strides), (target, target_strides))
        )

        def copy(lanes: int) -> None:
            top, left = row_block * BLOCK, column_block * BLOCK
            for row in vector_starts(rows, lanes, top, lang.minimum(top + BLOCK, rows)):
                for column in vector_starts(columns, lanes, left, lang.minimum(left + BLOCK, columns)):
                    square = [
                        lang.load(read + row + (column + index) * source_strides[-1], lanes)
                        for index in range(lanes)
                    ]
                    for index, vector in enumerate(transposed(square)):
                        lang.store(write + (row + index) * target_strides[-2] + column, vector)

        lanes = min(call.target.lanes, 8)
        with lang.when((rows >= lanes) & (columns >= lanes)):
            copy(lanes)
        with lang.otherwise():
            copy(1)


def transposed(vectors: list[Expr]) -> list[Expr]:
    """Swap the off-diagonal blocks of ever smaller squares."""
    lanes = step = len(vectors)
    while step := step // 2:
        upper = [lane - step + lanes if lane & step else lane for lane in range(lanes)]
        lower = [lane + lanes if lane & step else lane + step for lane in range(lanes)]
        vectors = [
            lang.shuffle(vectors[index & ~step], vectors[index | step], lower if index & step else upper)
            for index in range(lanes)
        ]
    return vectors
