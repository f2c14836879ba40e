"""The tables that `Profiler.summary` prints."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass

from .._engine.profiling.events import Event
from .._engine.profiling.report import format_table
from .._engine.profiling.totals import TITLES, Total, kernel_rows, label
from ._enums import SortedKeys, SummaryView
from ._result import Node, ProfilerResult, outermost

UTILISATION = "Process Cpu Utilization"
_PHASES = ("Dataloader", "Forward", "Backward", "Optimization", "Captured", "Predictor")
_ORDERS: dict[SortedKeys, Callable[[Total], float]] = {
    SortedKeys.CPUAvg: lambda total: -total.average,
    SortedKeys.CPUMax: lambda total: -total.longest,
    SortedKeys.CPUMin: lambda total: total.shortest,
}
_Rows = list[list[str]]


@dataclass
class Summary:
    result: ProfilerResult
    sorted_by: SortedKeys
    op_detail: bool
    thread_sep: bool
    unit: str
    with_flops: bool

    def __post_init__(self) -> None:
        self._roots = self.result.get_data()
        self._whole = sum(
            event.end - event.start for event in self.result._events if event.category == "ProfileStep"
        )

    def tables(self, views: Collection[SummaryView]) -> Iterator[str]:
        if SummaryView.DeviceView in views:
            yield f"Device Summary\nCPU(Process) utilization: {float(self.result._extra[UTILISATION]):.1%}"
        for view, title, make, may_separate in (
            (SummaryView.OverView, "Overview", self._overview, False),
            (SummaryView.ModelView, "Model", self._model, False),
            (SummaryView.OperatorView, "Operator", self._operators, True),
            (SummaryView.KernelView, "Kernel", self._kernels, True),
            (SummaryView.UDFView, "UserDefined", self._user_defined, True),
        ):
            groups = {"": list(self._roots.values())}
            if may_separate and self.thread_sep:
                groups = {f", thread {self.result._threads[id]}": [root] for id, root in self._roots.items()}
            for thread, roots in groups.items() if view in views else ():
                if len(rows := make(roots)) > 1:
                    table = format_table(rows, range(len(rows[0]) - 1))
                    yield f"{title} Summary ({self.unit}{thread})\n{table}"

    def _totals(self, events: Iterable[Event], name: Callable[[Event], str]) -> list[tuple[str, Total]]:
        totals: dict[str, Total] = defaultdict(Total)
        for event in events:
            totals[name(event)].add(event)
        order = _ORDERS.get(self.sorted_by, lambda total: -total.time)
        return sorted(totals.items(), key=lambda item: order(item[1]))

    def _rows(self, nodes: Iterable[Node], name: Callable[[Event], str]) -> _Rows:
        totals = self._totals((node._event for node in nodes), name)
        return [[*TITLES, "Name"], *([*total.cells(self._whole, self.unit), name] for name, total in totals)]

    def _overview(self, roots: list[Node]) -> _Rows:
        categories = sorted({event.category for event in self.result._events})
        nodes = (node for category in categories for root in roots for node in outermost(root, category))
        return self._rows(nodes, lambda event: event.category)

    def _model(self, roots: list[Node]) -> _Rows:
        """The phases do not overlap: the layers inside a captured function count only towards it."""
        nodes = [node for root in roots for node in outermost(root, *_PHASES)]
        return self._rows(nodes, lambda event: event.category)

    def _operators(self, roots: list[Node]) -> _Rows:
        nodes: dict[str, list[Node]] = defaultdict(list)
        for root in roots:
            for node in outermost(root, "Operator"):
                nodes[label(node._event)].append(node)
        rows = [[*TITLES, *["FLOPs"] * self.with_flops, "Name"]]
        for name, total in self._totals((node._event for group in nodes.values() for node in group), label):
            flops = sum(inner._event.flops for node in nodes[name] for inner in _with_descendants(node))
            rows.append([*total.cells(self._whole, self.unit), *[f"{flops or '-'}"] * self.with_flops, name])
            parts = (child._event for node in nodes[name] for child in node.children_node if self.op_detail)
            for part, share in self._totals(parts, label):
                rows.append([*share.cells(total.time, self.unit), *[""] * self.with_flops, f"  {part}"])
        return rows

    def _kernels(self, roots: list[Node]) -> _Rows:
        events = (node._event for root in roots for node in _with_descendants(root))
        return kernel_rows(self._totals((event for event in events if event.work), label), self.unit)

    def _user_defined(self, roots: list[Node]) -> _Rows:
        nodes = (node for root in roots for node in _with_descendants(root) if node is not root)
        return self._rows((node for node in nodes if node._event.category.endswith("UserDefined")), label)


def _with_descendants(node: Node) -> Iterator[Node]:
    yield node
    for child in node.children_node:
        yield from _with_descendants(child)
