"""The GPU's planner."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from ...base.dtypes import FLOAT32, HALVES, INT64, UINT8, Array, DType
from ...ir import Op, TensorType
from ...kernels.elements import NATIVE_DTYPES, Formula
from ...kernels.gpu import elementwise
from ...kernels.gpu.kernel import LANES, MAX_ELEMENTS, THREADS, Kernel, divisors
from ...kernels.gpu.target import Target
from ..planning import movement
from ..planning.ending import Ending
from ..planning.planner import Lowering, Lowerings, Planner, Tail
from ..planning.views import Buffer, View, collapse_axes
from .device import Libraries, Problem, Routine
from .widening import lower_widened

LOWERINGS = Lowerings(movement.LOWERINGS)
LIBRARY_LOWERINGS = Lowerings()  # for half precision and TF32; they take no tail
LIBRARY_ALIGNMENT = 16  # bytes; every buffer starts at a multiple


class Launch(NamedTuple):
    kernel: Kernel
    variant: dict[str, Any]
    blocks: int
    words: Sequence[int | View]


class LibraryCall(NamedTuple):
    routine: Routine
    words: Sequence[View]


class Check(NamedTuple):
    """A small result that the host looks at before it uses any later one. `inspect` may raise."""

    status: View
    inspect: Callable[[Array], None]


class Feed(NamedTuple):
    """A few words that the host works out afresh for each run, with no need of any result."""

    words: View
    produce: Callable[[], Array]


class GpuPlanner(Planner):
    lowerings = LOWERINGS
    formula_dtypes = NATIVE_DTYPES | HALVES
    epilogue_dtypes = HALVES | {FLOAT32}

    def __init__(
        self,
        weights: dict[Hashable, Any],
        target: Target,
        libraries: Libraries | None = None,
        tf32: bool = False,
    ) -> None:
        super().__init__(weights)
        self.target, self._libraries, self._tf32 = target, libraries, tf32
        self._fed: Buffer | None = None

    def lowering_for(self, op: Op, inputs: Sequence[View], types: tuple[Any, ...]) -> Lowering | None:
        """Half precision goes to a library, or else to our lowering as it is, or else to that in float32."""
        if (own := self.lowerings.get(op.name)) is None:
            return None
        dtypes = [
            item.dtype for item in (*inputs, *op.flat_results(types)) if isinstance(item, View | TensorType)
        ]
        has_halves = not HALVES.isdisjoint(dtypes)
        if not has_halves and not (self._tf32 and dtypes[:1] == [FLOAT32]):
            return own
        ways = [own.function]
        if has_halves:
            ways.append(functools.partial(lower_widened, op, own))
        if self._libraries and (library := LIBRARY_LOWERINGS.get(op.name)):
            ways.insert(0, functools.partial(_then_tail, library))
        return Lowering(functools.partial(_first_that_works, ways), own.takes_tail)

    def has_library(self, kind: str, dtype: DType) -> bool:
        return self._libraries is not None and self._libraries.offers(kind, dtype)

    def call_library(self, problem: Problem, views: Sequence[View]) -> bool:
        """Schedule a library's routine on `views`, and tell whether it had one."""
        if self._libraries is None or (routine := self._libraries.routine(problem)) is None:
            return False
        words = [*views, self.allocate((max(routine.workspace, 1),), UINT8)]
        self.schedule(LibraryCall(routine, words), words)
        return True

    def dense_for_library(self, view: View, order: Sequence[int] | None = None) -> View:
        """As `dense`, and aligned as libraries expect."""
        if view.is_dense(order) and not view.offset * view.dtype.itemsize % LIBRARY_ALIGNMENT:
            return view
        return self.copied(view, order)

    def launch(self, kernel: Kernel, blocks: int, words: Sequence[int | View], **variant: Any) -> None:
        """Schedule a kernel. A View among `words` is passed as the address of its first element."""
        views = [word for word in words if type(word) is View]
        for view in views:
            reach = sum((size - 1) * abs(step) for size, step in zip(view.shape, view.strides, strict=True))
            if (count := max(reach, view.size)) > MAX_ELEMENTS:
                raise ValueError(
                    f"A tensor of shape {list(view.shape)} spans {count} elements, and GPU kernels take at "
                    f"most {MAX_ELEMENTS}. Use a smaller batch."
                )
        if blocks:
            self.schedule(Launch(kernel, variant, blocks, words), views)

    def feed(self, count: int, produce: Callable[[], Array]) -> View:
        """Return int64s from the host. A plan's lie end to end, so that one copy serves a whole segment."""
        if self._fed is None:
            self._fed = self.allocate((0,), INT64).buffer
            self._fed.first_use = 0
        words = View((count,), INT64, self._fed, (1,), self._fed.size // INT64.itemsize)
        self._fed.size += count * INT64.itemsize
        self.schedule(Feed(words, produce), [words])
        return words

    def statuses(self) -> list[View]:
        return [step.status for step in self.steps if isinstance(step, Check)]

    def launch_items(self, kernel: Kernel, items: int, words: Sequence[int | View], **variant: Any) -> None:
        """Schedule a kernel that takes a thread for each item."""
        self.launch(kernel, -(-items // THREADS), words, **variant)

    def launch_formula(self, formula: Formula, inputs: Sequence[View], out: View) -> None:
        operands = [*inputs, out]
        sizes, steps = collapse_axes(
            out.shape, out.axis_order(), [view.strides_as(out.shape) for view in operands]
        )
        spare = max(elementwise.MIN_RANK - len(sizes), 0)
        sizes, steps = [1] * spare + sizes, [(0,) * len(operands)] * spare + steps
        views = [
            view.restrided(sizes, strides)
            for view, strides in zip(operands, zip(*steps, strict=True), strict=True)
        ]
        lanes = lanes_for(views[-1])
        kinds: list[str] = []
        words: list[int | View] = []
        for view, operand in zip(views, operands, strict=True):
            if operand.size == 1 and operand.data is not None:
                kinds.append(elementwise.SCALAR)
                words.append(view)
                continue
            kinds.append(kind_of(view, lanes))
            words += [view, *view.strides]
        items = out.size // lanes
        self.launch_items(
            elementwise.elementwise,
            items,
            [items, *divisors(*sizes[1:-1], sizes[-1] // lanes), *words],
            formula=formula,
            kinds=tuple(kinds),
            rank=len(sizes),
            lanes=lanes,
        )


def _first_that_works(
    ways: Sequence[Callable[..., Any]], planner: GpuPlanner, out: Any, /, **args: Any
) -> Any:
    start = len(planner.steps)
    for way in ways:
        if (result := way(planner, out, **args)) is not None:
            return result
        if len(planner.steps) > start:  # the copies that it made before declining
            planner.withdraw(slice(start, len(planner.steps)))
    return None


def _then_tail(
    lowering: Lowering, planner: GpuPlanner, out: Any, tail: Tail | None = None, **args: Any
) -> Any:
    result = lowering.function(planner, out, **args)
    return None if result is None else planner.finish(result, tail)


def lanes_for(view: View, *counts: int) -> int:
    """Return LANES if the last axis is whole, aligned vectors and `counts` are too. Otherwise return 1."""
    steps = [stride for size, stride in zip(view.shape[:-1], view.strides, strict=False) if size > 1]
    numbers = (view.offset, view.shape[-1], *steps, *counts)
    return LANES if view.strides[-1] == 1 and not any(number % LANES for number in numbers) else 1


def kind_of(view: View, lanes: int) -> str:
    """Return how a kernel reads vectors along the last axis."""
    if lanes == 1 or lanes_for(view) == lanes:
        return elementwise.ALIGNED
    return elementwise.STRIDED if view.strides[-1] else elementwise.BROADCAST


def ending_lanes(ending: Ending, columns: int) -> int:
    """Return how wide the vectors of an epilogue can be, when it is written `columns` at a time."""
    by_column = [True, *(access.by_column for access in ending.epilogue.accesses if access is not None)]
    numbers = [columns]
    for view, row_stride, varies in zip(ending.words[::2], ending.words[1::2], by_column, strict=True):
        assert isinstance(view, View) and not isinstance(row_stride, View)
        numbers += [view.offset, row_stride] if varies else []
    return 1 if any(number % LANES for number in numbers) else LANES
