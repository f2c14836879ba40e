"""The ending that every matrix-making lowering shares: its output, and the epilogue that writes it."""

from __future__ import annotations

from ...base.dtypes import FLOAT32
from ...kernels.elements import Access, Epilogue, Recipe
from .planner import Planner, Tail, broadcast_shape
from .views import Sizes, View, merged_stride

_NO_TAIL = Tail(Recipe(), [None])


class Ending:
    """The output of a kernel that has an epilogue. `axis` of `shape` is its columns, and lies fastest.

    The epilogue does the tail if it can reach the tail's other inputs by row and column.
    """

    def __init__(self, planner: Planner, shape: Sizes, axis: int, tail: Tail | None) -> None:
        self._planner, self._tail = planner, tail
        self._axis = axis = axis % len(shape)
        self._row_axes = [other for other in range(len(shape)) if other != axis]
        self._out = planner.allocate(shape, FLOAT32, [*self._row_axes, axis])
        fused = tail and self._fuse(tail, axis)
        self._unfused = None if fused else tail
        parts = fused or self._fuse(_NO_TAIL, axis)
        assert parts is not None
        self.epilogue, self.words = parts

    def _fuse(self, tail: Tail, axis: int) -> tuple[Epilogue, list[int | View]] | None:
        shape, inputs = self._out.shape, tail.given(self._out)
        formula = self._planner.formula_for(tail.recipe, inputs) if broadcast_shape(inputs) == shape else None
        if formula is None or formula.result_dtype not in self._planner.epilogue_dtypes:
            return None
        accesses: list[Access | None] = []
        words: list[int | View] = []
        for view in tail.inputs:
            if view is None:
                accesses.append(None)
                continue
            strides = view.strides_as(shape)
            row_stride = merged_stride(
                [shape[row] for row in self._row_axes], [strides[row] for row in self._row_axes]
            )
            if row_stride is None or strides[axis] not in (0, 1):
                return None
            # Only constants are taken not to vary by row, so that a batch of one needs no kernel of its own.
            accesses.append(Access(row_stride != 0 or view.data is None, strides[axis] == 1))
            words += [view, row_stride]
        if formula.result_dtype != FLOAT32:
            self._out = self._planner.allocate(shape, formula.result_dtype, [*self._row_axes, axis])
        return Epilogue(formula, tuple(accesses)), [self._out, shape[axis], *words]

    def postpone_tail(self) -> None:
        """Leave the tail to a pass of its own, if that changes nothing but which kernels are compiled."""
        if self._out.dtype == FLOAT32 and (parts := self._fuse(_NO_TAIL, self._axis)):
            self._unfused, (self.epilogue, self.words) = self._tail, parts

    def result(self) -> View:
        """Return the finished output. Call this after launching the kernel."""
        return self._planner.finish(self._out, self._unfused)
