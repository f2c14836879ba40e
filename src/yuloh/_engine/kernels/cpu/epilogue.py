"""The end of every kernel that makes a matrix: apply a formula to the results in registers, and store them.

For an image, a row is a pixel and a column is a channel.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from .. import lang
from ..elements import Epilogue
from ..lang import Expr
from .kernel import LINE_FLOATS, Call


class Output:
    """Reads the call's next words: a pointer and a row stride for the output, then for each other input."""

    def __init__(self, call: Call, epilogue: Epilogue) -> None:
        self._formula, self._accesses = epilogue
        self._out = call.pointer(self._formula.result_dtype), call.size()
        self._inputs = {
            index: (call.pointer(self._formula.dtypes[index]), call.size(), access)
            for index, access in enumerate(self._accesses)
            if access is not None
        }

    def prefetch(self, row: Expr, skip: Expr, count: int) -> None:
        """Start fetching `count` elements of the output, from `skip` elements after the start of `row`."""
        out, row_stride = self._out
        for ahead in range(0, count, LINE_FLOATS):
            lang.prefetch(out + row * row_stride + skip + ahead)

    def prefetch_tile(self, rows: Sequence[Expr], column: Expr, count: int) -> None:
        """Start fetching what `write` will touch: `count` columns of the output, and of inputs like it."""
        matrices = [(start, stride) for start, stride, access in self._inputs.values() if all(access)]
        for (start, row_stride), row in itertools.product([self._out, *matrices], rows):
            for ahead in range(0, count, LINE_FLOATS):
                lang.prefetch(start + row * row_stride + column + ahead)

    def write(self, rows: Sequence[Expr], column: Expr, results: Sequence[Expr]) -> None:
        """Finish one vector of results for each of `rows`, in that order."""
        lanes = results[0].type.lanes

        def read(index: int, row: Expr) -> Expr:
            pointer, row_stride, access = self._inputs[index]
            pointer += row * row_stride if access.by_row else 0
            return (
                lang.load(pointer + column, lanes)
                if access.by_column
                else lang.splat(lang.load(pointer), lanes)
            )

        held = {
            index: read(index, rows[0]) for index, (_, _, access) in self._inputs.items() if not access.by_row
        }
        out, row_stride = self._out
        for row, result in zip(rows, results, strict=True):
            inputs = [
                result if access is None else held[index] if index in held else read(index, row)
                for index, access in enumerate(self._accesses)
            ]
            lang.store(out + row * row_stride + column, self._formula(*inputs))
