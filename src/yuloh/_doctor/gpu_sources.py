"""Finds the GPU kernels that graphs need, with no GPU."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, NoReturn

import numpy as np

from .._engine.base import settings
from .._engine.base.dtypes import FLOATS, at_least_float32
from .._engine.ir import Op, TensorType, ops
from .._engine.kernels.gpu import update
from .._engine.kernels.gpu.target import Target
from .._engine.ops._table import all_samples, graph_of_call
from .._engine.runtime import Session
from .._engine.runtime.eager import traced
from .._engine.runtime.gpu.backend import GpuBackend
from .._engine.runtime.gpu.planner import GpuPlanner, Launch
from .._engine.runtime.gpu.updates import launch_of
from .._engine.runtime.planning.planner import CannotPlan
from .._engine.runtime.planning.views import View


class _NoDevice:
    libraries = None

    def __init__(self, target: Target) -> None:
        self.target = target

    def queue(self) -> None:
        pass


class SourceCollector(GpuBackend):
    """Keeps the source of what each plan would launch, and leaves the running to the reference kernels."""

    def __init__(self, target: Target) -> None:
        if flags := settings.debug_flags() & {"reference", "compare"}:
            raise ValueError(f"GPU kernels cannot be listed under YULOH_DEBUG={min(flags)}. Unset it.")
        device: Any = _NoDevice(target)
        super().__init__(device)
        self.sources: dict[tuple[Hashable, ...], str] = {}  # by the kernel's name and its variant

    def note_host_op(self, op: Op) -> None:
        pass

    def compile(self, planner: GpuPlanner, input_count: int, outputs: Sequence[View]) -> NoReturn:
        for step in planner.steps:
            if (
                isinstance(step, Launch)
                and (key := (step.kernel.name, *step.variant.items())) not in self.sources
            ):
                self.sources[key] = step.kernel.source(planner.target.warp, step.variant)
        raise CannotPlan


def sample_sources(target: Target) -> dict[str, str]:
    """Return the source of each kernel that the op samples need, with the first sample that needs it."""
    collector = SourceCollector(target)
    users: dict[str, str] = {}
    for op, sample in all_samples():
        if sample.error:
            continue
        for constant_weights in (False, True):
            args = op.bind(sample.positional, sample.named)
            graph, feeds, _ = graph_of_call(op, args, constant_weights=constant_weights)
            Session(graph, backend=collector).run(feeds)
        for source in collector.sources.values():
            users.setdefault(source, f"{op.name} ({sample.label})")
    return users


def _long_sums(rows: Any, index: Any, image: Any) -> list[Any]:
    return [
        ops.index_add(rows, index, rows),
        ops.matmul(rows, rows, transpose_x=True),
        ops.conv_filter_grad(image, image, [3, 3], [1, 1], [1, 1], [1, 1], image.shape[1]),
    ]


def training_sources(target: Target) -> dict[str, str]:
    """Return the same for the kernels that no sample needs: those over many tensors, and of long sums."""
    collector = SourceCollector(target)
    inputs = np.zeros((4096, 4), np.float32), np.zeros(4096, np.int64), np.zeros((2, 4, 6, 6), np.float32)
    trace = traced(_long_sums, [TensorType(data.shape, data.dtype) for data in inputs])
    assert trace is not None
    Session(trace[0], backend=collector).run(inputs)
    users = dict.fromkeys(collector.sources.values(), "a long sum")
    for dtype in sorted(FLOATS, key=str):
        wide = at_least_float32(dtype)
        operands = (update.TENSOR, dtype), (update.NUMBER, wide), (update.ELEMENT, wide)
        found = launch_of(lambda x, step, factor: [ops.cast(ops.sqrt(x * factor) - step, x.dtype)], operands)
        assert found is not None
        users[update.update.source(target.warp, found[0].variant)] = "an optimizer's step"
        users[update.sum_squares.source(target.warp, {"dtype": dtype})] = "gradient clipping"
    return users
