"""`Session`: a graph, prepared to run many times."""

from __future__ import annotations

import copy
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from ..base import settings
from ..ir import Block, Graph
from ..ir.printer import format_block
from ..kernels.cpu import native
from ..passes import optimize
from .comparing import Comparison
from .cpu import CpuBackend
from .interpreter import Interpreter
from .planning.regions import Backend, Partitioner, Region, Workspace


def optimised(body: Block, backend: Backend, hits: Counter[str] | None = None) -> Block:
    """Return the block that a session runs. The disk cache keeps it, so no setting may steer this."""
    block = optimize(backend.prepare(body), hits)
    backend.specialise(block)
    return block


class Session:
    """Runs a graph, on one thread at a time. Clones share weights and kernels, and may run at once."""

    takes_shortcuts = True  # except while the profiler watches

    def __init__(
        self,
        graph: Graph,
        threads: int | None = None,
        *,
        reference: bool = False,
        backend: Backend | None = None,
        is_optimised: bool = False,
    ) -> None:
        self.threads = threads or settings.thread_count()
        self._backend = backend or CpuBackend(self.threads)
        self._workspace = self._backend.workspace()
        flags = settings.debug_flags()
        reference = reference or "reference" in flags
        reference = reference or (isinstance(self._backend, CpuBackend) and not native.available())
        hits = Counter[str]()
        block = graph.body if reference or is_optimised else optimised(graph.body, self._backend, hits)
        if "ir" in flags:
            print(
                format_block(block),
                *(f"# {rule}: {count}" for rule, count in hits.items()),
                sep="\n",
                file=sys.stderr,
            )
        self._interpreter: Interpreter | Comparison
        if reference:
            self._interpreter = Interpreter(block)
        elif "compare" in flags:
            self._interpreter = Comparison(graph.body, block, self._backend)
        else:
            self._interpreter = Interpreter(block, Partitioner(block, self._backend).steps)

    def run(self, args: Sequence[Any], workspace: Workspace | None = None) -> list[Any]:
        """Take data for the body's arguments, and return its results.

        The arguments are never written to. A result may be a view of one or of a weight: do not write to it.
        Callers that each bring a `workspace` may run at once.
        """
        return self._interpreter.run(args, workspace or self._workspace)

    def shortcut(self, args: Sequence[Any]) -> Callable[[Sequence[Any], Workspace], list[Any]]:
        """After a run, return a quicker `run` for aligned arrays of the same shapes, strides and dtypes."""
        block = self._interpreter
        if (
            isinstance(block, Comparison)
            or len(block.steps) != 1
            or not isinstance(region := block.steps[0], Region)
        ):
            return self.run
        reads, values = [block.args.index(value) for value in region.reads], [*block.args, *region.writes]
        plan = region.plan_like([args[index] for index in reads])
        if plan is None or not set(values).issuperset(block.results):
            return self.run
        results = [values.index(value) for value in block.results]

        def run(args: Sequence[Any], workspace: Workspace) -> list[Any]:
            if not self.takes_shortcuts:
                return self.run(args, workspace)
            data = [*args, *plan.run([args[index] for index in reads], workspace)]
            return [data[index] for index in results]

        return run

    def clone(self) -> Session:
        clone = copy.copy(self)
        clone._workspace = self._backend.workspace()
        return clone

    def shrink(self) -> int:
        """Give back working memory that recent runs have not needed, and return how many bytes."""
        return self._workspace.shrink()
