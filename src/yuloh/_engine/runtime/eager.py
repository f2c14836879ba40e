"""Gives eager mode the tuned path: a function of ops becomes a small graph, and a session runs it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..base import settings
from ..eager import programs
from ..eager.calls import is_own
from ..ir import Builder, Graph, TensorType, Undecided
from .compiled import Workspaces
from .cpu import CpuBackend
from .session import Session

_MAX_LAYOUTS = 8


def traced(
    function: Callable[..., Sequence[Any]], types: Sequence[TensorType]
) -> tuple[Graph, list[bool]] | None:
    """Return the graph of those of a function's results that are not None, and which those are."""
    builder = Builder()
    try:
        with builder.active():
            results = function(*map(builder.argument, types))
    except Undecided:
        return None
    builder.block.results = [result for result in results if result is not None]
    return Graph(builder.block, [], []), [result is not None for result in results]


class _Compiler:
    def __init__(self) -> None:
        self._workspaces = Workspaces()

    def has_kernel(self, op_name: str) -> bool:
        return op_name in CpuBackend.lowerings

    def compile(
        self, function: Callable[..., Sequence[Any]], types: Sequence[TensorType]
    ) -> programs.Program | None:
        if "reference" in settings.debug_flags():  # op by op, so that a debugger sees each tensor's data
            return None
        if (trace := traced(function, types)) is None:
            return None
        session, is_given = Session(trace[0]), trace[1]

        # By the inputs' strides, which decide the plan and so whether any result is a view.
        shortcuts: dict[Any, Any] = {}
        general = session.run, list

        def program(arrays: Sequence[Any]) -> list[Any]:
            layout = tuple([array.flags.aligned and array.strides for array in arrays])
            run, container = shortcuts.get(layout, general)
            outputs = run(arrays, self._workspaces.workspace)
            if layout not in shortcuts and False not in layout and len(shortcuts) < _MAX_LAYOUTS:
                others = [[*arrays, *outputs[:index], *outputs[index + 1 :]] for index in range(len(outputs))]
                are_own = (shortcut := session.shortcut(arrays)) != session.run and all(
                    map(is_own, outputs, others)
                )
                shortcuts[layout] = shortcut, programs.Fresh if are_own else list
            supply = iter(outputs)
            return container([next(supply) if given else None for given in is_given])

        return program


programs.compilers[:] = [_Compiler()]
