"""Ties the GPU's lowerings, planner and plans together for one model on one device."""

from __future__ import annotations

import sys
import threading
import warnings
from collections.abc import Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ...base import settings
from ...base.dtypes import Array
from ...ir import Block, Node, Op
from ...kernels import cache
from ...passes.fusion import fuse_reductions
from ...passes.rewriter import use_counts
from ...passes.siblings import join_sibling_layers
from ..interpreter import Step
from ..planning.planner import HostStep
from ..planning.regions import Plan
from ..planning.views import View

# These register their lowerings.
from . import (  # noqa: F401
    accumulating,
    filter_gradients,
    images,
    indexing,
    losses,
    products,
    random,
    reductions,
    resampling_gradients,
)
from .device import Device
from .host_ops import HOST_OPS
from .libraries import attention, convolutions, matrices  # noqa: F401
from .memory import Workspace, store
from .plan import GpuPlan
from .planner import GpuPlanner, Launch
from .stand_ins import CompletePlanner
from .widening import widen_scales

_functions: dict[Hashable, Any] = {}


class GpuBackend:
    lowerings = GpuPlanner.lowerings
    compile_piece = None
    keeps_results = False

    def __init__(self, device: Device, *, tf32: bool = False) -> None:
        self.device, self.libraries, self._tf32 = device, device.libraries, tf32
        self._packed_weights: dict[Hashable, Any] = {}
        self._stored: dict[int, tuple[int, Array, Any]] = {}  # the address, and what keeps it valid
        self._host_ops: set[str] = set()
        self._lock = threading.Lock()

    def prepare(self, block: Block) -> Block:
        return widen_scales(attention.keep_whole(block, self.libraries) if self.libraries else block)

    def specialise(self, block: Block) -> None:
        join_sibling_layers(block)
        fuse_reductions(block, use_counts(block))

    def planner(self) -> GpuPlanner:
        return CompletePlanner(self._packed_weights, self.device.target, self.libraries, self._tf32)

    def workspace(self) -> Workspace:
        return Workspace(self.device)

    def compile(self, planner: GpuPlanner, input_count: int, outputs: Sequence[View]) -> Plan:
        for step in planner.steps:
            if isinstance(step, HostStep) and any(view.size for view in step.outputs):
                self.note_host_op(step.op)
        return self.finish(planner, input_count, outputs)

    def finish(self, planner: GpuPlanner, input_count: int, outputs: Sequence[View]) -> Any:
        return GpuPlan(self, planner, outputs)

    def store(self, arrays: Sequence[Array]) -> tuple[Any, list[int]]:
        """Copy arrays to the device. Return what keeps them there, and each first element's address."""
        return store(self.device, arrays)

    def step_between(self, node: Node) -> Step | None:
        """Between regions, the data is on the host already."""
        return None

    def note_host_op(self, op: Op) -> None:
        if op.name not in self._host_ops:
            self._host_ops.add(op.name)
            is_listed = any(op.name in names for names in HOST_OPS.values())
            extent = "" if is_listed else " for these inputs"
            warnings.warn(
                f"{op.name} has no GPU kernel{extent}, so it runs on the CPU.",
                RuntimeWarning,
                stacklevel=2,
            )

    def weight_addresses(self, weights: Sequence[Array]) -> list[int]:
        """Return where these weights are on the device. Each is copied there once."""
        with self._lock:
            if new := [data for data in weights if id(data) not in self._stored]:
                memory, addresses = self.store(new)
                for data, address in zip(new, addresses, strict=True):
                    self._stored[id(data)] = address, data, memory
            return [self._stored[id(data)][0] for data in weights]

    def functions(self, launches: Sequence[Launch]) -> list[Any]:
        """Return each launch's kernel, loaded. Those that no cache holds are compiled side by side."""
        keys = [(self.device, launch.kernel, *launch.variant.items()) for launch in launches]
        if missing := {key: item for key, item in zip(keys, launches, strict=True) if key not in _functions}:
            with ThreadPoolExecutor(settings.thread_count()) as pool:
                for (key, launch), code in zip(
                    missing.items(), pool.map(self._code, missing.values()), strict=True
                ):
                    _functions.setdefault(key, self.device.load(code, launch.kernel.name))
        return [_functions[key] for key in keys]

    def _code(self, launch: Launch) -> bytes:
        kernel, variant, (architecture, warp, _) = launch.kernel, launch.variant, self.device.target
        if "asm" in settings.debug_flags():
            print(f"// {kernel.name} {variant}\n{kernel.source(warp, variant)}", file=sys.stderr)
        key = repr((variant, architecture, warp, self.device.toolchain))
        return cache.fetch(kernel.name, key, lambda: self.device.compile(kernel.source(warp, variant)))
