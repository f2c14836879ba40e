"""The CPU's planner."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from ...base.dtypes import FLOAT32, INT8, INT16, UINT8, Array
from ...kernels.cpu import elementwise, transpose
from ...kernels.cpu.kernel import Kernel
from ...kernels.cpu.target import Target
from ...kernels.elements import Formula
from ..planning import movement
from ..planning.planner import Lowerings, Planner
from ..planning.views import Sizes, View, axis_order, collapse_axes

LOWERINGS = Lowerings(movement.LOWERINGS)
_BLOCK_ELEMENTS = 4096
_STRIDED_BLOCK_COLUMNS = 128  # few enough that the cache lines of one row are still there for the next
_SMALL_PLANE = 128  # elements, below which finding a plane costs more than computing it


class Launch(NamedTuple):
    kernel: Kernel
    variant: dict[str, Any]
    items: int
    cycles: float  # a rough cost, which decides how finely threads share the items
    words: Sequence[int | View]


class CpuPlanner(Planner):
    lowerings = LOWERINGS
    is_on_host = True
    epilogue_dtypes = frozenset({FLOAT32, INT16, INT8, UINT8})

    def __init__(self, weights: dict[Hashable, Any], target: Target, threads: int) -> None:
        super().__init__(weights)
        self.target, self.threads = target, threads
        self.last_scan: tuple[Any, slice] | None = None  # and its steps

    def launch(
        self, kernel: Kernel, items: int, cycles: float, words: Sequence[int | View], **variant: Any
    ) -> None:
        """Schedule a kernel. A View among `words` is passed as the address of its first element."""
        if items:
            self.schedule(
                Launch(kernel, variant, items, cycles, words), [word for word in words if type(word) is View]
            )

    def repacked(
        self,
        source: View,
        key: Hashable,
        derive: Callable[[Array], Array],
        by_kernels: Callable[[CpuPlanner, View], View],
    ) -> View:
        """Like `derived`, for a result that kernels can make too. Its `data` may be None.

        `by_kernels` plans the same result, so that an exported library can store just the source.
        """
        return self.derived(source, key, derive)

    def launch_formula(self, formula: Formula, inputs: Sequence[View], out: View) -> None:
        operands = [*inputs, out]
        order, strides_by_operand = out.axis_order(), [view.strides_as(out.shape) for view in operands]
        if len(inputs) == 1 and order and strides_by_operand[0][order[-1]] == 1:
            # When runs must be scattered or gathered, scatter: a store can wait for its line, a load cannot.
            order = axis_order(out.shape, strides_by_operand[0])
        sizes, steps = collapse_axes(out.shape, order, strides_by_operand)
        if (axis := _better_rows(sizes, steps)) is not None:
            sizes.insert(-1, sizes.pop(axis))
            steps.insert(-1, steps.pop(axis))
        spare = elementwise.OUTER_AXES + 2 - len(sizes)
        if spare < 0:
            for index in range(sizes[0]):
                *parts, target = (
                    view.restrided(sizes[1:], strides[1:], index * strides[0])
                    for view, strides in zip(operands, zip(*steps, strict=True), strict=True)
                )
                self.launch_formula(formula, parts, target)
            return
        *outer, rows, columns = [1] * spare + sizes
        steps = [(1,) * len(operands)] * spare + steps
        kinds = tuple(map(elementwise.kind_of, steps[-1]))
        strides = [stride for strides in zip(*steps, strict=True) for stride in strides]
        is_strided = elementwise.STRIDED in kinds
        is_copy = not formula.recipe.steps and out.dtype == FLOAT32
        if is_copy and kinds == (elementwise.STRIDED, elementwise.CONTIGUOUS) and steps[-2][0] == 1:
            items = math.prod([*outer, -(-rows // transpose.BLOCK), -(-columns // transpose.BLOCK)])
            self.launch(
                transpose.transpose, items, out.size / 2, [*operands, rows, columns, *outer[1:], *strides]
            )
            return
        block_columns = _STRIDED_BLOCK_COLUMNS if is_strided and rows > 1 else _BLOCK_ELEMENTS
        block_rows = _BLOCK_ELEMENTS // min(columns, block_columns)
        blocks = [-(-rows // block_rows), -(-columns // block_columns)]
        self.launch(
            elementwise.elementwise,
            math.prod(outer + blocks),
            out.size * (is_strided + (len(operands) + len(formula.recipe.steps)) / self.target.lanes),
            [rows, columns, block_rows, block_columns, *blocks, *operands, *outer[1:], *strides],
            formula=formula,
            kinds=kinds,
        )


def _better_rows(sizes: list[int], steps: list[Sizes]) -> int | None:
    """Return the outer axis that should be the elementwise kernel's rows, if it is not the innermost one."""
    if len(sizes) < 3:
        return None
    if steps[-1][0] not in (0, 1):  # The first input is gathered, so follow the axis that it lies along.
        return next((axis for axis, step in enumerate(steps) if step[0] == 1), None)
    return max(range(len(sizes) - 1), key=sizes.__getitem__) if sizes[-1] * sizes[-2] < _SMALL_PLANE else None
