"""The kernel for every elementwise formula, and for copies between layouts."""

from __future__ import annotations

from collections.abc import Sequence

from .. import lang
from ..elements import Formula
from ..lang import Expr
from .kernel import Call, Kernel, Size, split_index, vector_starts

OUTER_AXES = 4  # besides rows and columns

# How an operand moves along the columns.
CONTIGUOUS, BROADCAST, STRIDED = "contiguous", "broadcast", "strided"


@Kernel
def elementwise(
    call: Call,
    rows: Size,
    columns: Size,
    block_rows: Size,
    block_columns: Size,
    row_blocks: Size,
    column_blocks: Size,
    *,
    formula: Formula,
    kinds: tuple[str, ...],
) -> None:
    """Each item is a block of one plane. The output is the last operand, and comes last in `kinds`.

    Further words: the operands' pointers, the sizes of the outer axes but the first, and then each operand's
    strides (outer axes, row, column).
    """
    pointers = [call.pointer(dtype) for dtype in (*formula.dtypes[: len(kinds) - 1], formula.result_dtype)]
    outer_sizes = call.sizes(OUTER_AXES - 1)
    strides = [call.sizes(OUTER_AXES + 2) for _ in kinds]
    for item in call.items():
        *outer, row_block, column_block = split_index(item, *outer_sizes, row_blocks, column_blocks)
        planes = [
            pointer + sum(index * stride for index, stride in zip(outer, steps, strict=False))
            for pointer, steps in zip(pointers, strides, strict=True)
        ]
        first_row, first_column = row_block * block_rows, column_block * block_columns
        row_range = first_row, lang.minimum(first_row + block_rows, rows)
        column_range = first_column, lang.minimum(first_column + block_columns, columns)
        with lang.when(columns >= call.target.lanes):
            _block(formula, kinds, planes, strides, row_range, column_range, columns, call.target.lanes)
        with lang.otherwise():
            _block(formula, kinds, planes, strides, row_range, column_range, columns, 1)


def kind_of(step: int) -> str:
    return CONTIGUOUS if step == 1 else STRIDED if step else BROADCAST


def read(line: Expr, kind: str, column: Expr, step: Expr, lanes: int) -> Expr:
    """Return the vector at `column` of an operand's row."""
    if kind == STRIDED:
        start = line + column * step
        return lang.vector_of([lang.load(start + step * lane) for lane in range(lanes)])
    return lang.splat(lang.load(line), lanes) if kind == BROADCAST else lang.load(line + column, lanes)


def _block(
    formula: Formula,
    kinds: Sequence[str],
    planes: Sequence[Expr],
    strides: Sequence[Sequence[Expr]],
    row_range: tuple[Expr, Expr],
    column_range: tuple[Expr, Expr],
    columns: Expr,
    lanes: int,
) -> None:
    for row in lang.loop(*row_range):
        *lines, out = (plane + row * steps[-2] for plane, steps in zip(planes, strides, strict=True))
        held = {
            index: lang.splat(lang.load(lines[index]), lanes)
            for index in range(len(lines))
            if kinds[index] == BROADCAST
        }
        for column in vector_starts(columns, lanes, *column_range):
            inputs = [
                held[index] if index in held else read(line, kinds[index], column, strides[index][-1], lanes)
                for index, line in enumerate(lines)
            ]
            result = formula(*inputs)
            if kinds[-1] == CONTIGUOUS:
                lang.store(out + column, result)
            else:
                for lane in range(lanes):
                    lang.store(out + (column + lane) * strides[-1][-1], lang.lane(result, lane))
