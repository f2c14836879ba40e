"""Ties the CPU's lowerings, planner and plans together for one model."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

from ...ir import Block, Node, Op
from ...kernels.cpu import guard, native
from ...kernels.cpu.target import Target, host
from ...passes.fusion import fuse_reductions
from ...passes.int8 import use_int8_layers
from ...passes.rewriter import use_counts
from ..planning.pieces import CompilePiece
from ..planning.views import View

# These register their lowerings.
from . import (  # noqa: F401
    boxes,
    convolution,
    deformable,
    filter_gradients,
    indexing,
    int8,
    losses,
    products,
    random,
    recurrent,
    reductions,
    regions,
    resampling,
    running,
    selection,
    suppression,
)
from .memory import Workspace
from .plan import CpuPlan, exportable
from .planner import CpuPlanner


class CpuBackend:
    lowerings = CpuPlanner.lowerings
    compile_piece: CompilePiece | None = CpuPlan
    keeps_results = False

    def __init__(self, threads: int, target: Target | None = None) -> None:
        self.threads = threads
        self._target = target
        self._packed_weights: dict[Hashable, Any] = {}
        self._new_planner, self._new_plan = CpuPlanner, CpuPlan
        if guard.is_on():
            from .guarded import GuardedPlan, GuardedPlanner

            self._new_planner, self._new_plan = GuardedPlanner, GuardedPlan
            self.compile_piece = self.compile_piece and GuardedPlan

    def prepare(self, block: Block) -> Block:
        return use_int8_layers(block, lambda is_rectified: int8.storage(self._target or host(), is_rectified))

    def specialise(self, block: Block) -> None:
        fuse_reductions(block, use_counts(block))

    def planner(self) -> CpuPlanner:
        if self._target is None:
            native.require()
        return self._new_planner(self._packed_weights, self._target or host(), self.threads)

    def workspace(self) -> Workspace:
        return Workspace()

    def note_host_op(self, op: Op) -> None:
        """This is the host, so there is nothing to warn of."""

    def step_between(self, node: Node) -> None:
        return None

    def compile(self, planner: CpuPlanner, input_count: int, outputs: Sequence[View]) -> CpuPlan:
        return self._new_plan(planner, input_count, [exportable(planner, view) for view in outputs])
