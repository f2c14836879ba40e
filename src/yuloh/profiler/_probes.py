"""The calls that a trace shows."""

from __future__ import annotations

from .._engine.profiling import eager, plans
from .._engine.profiling.events import Probe, span
from ..inference import Predictor
from ..io.reader import _Pass
from ..jit._static_function import StaticFunction
from ..nn import Layer
from ..optimizer import LBFGS, Optimizer
from ..static import Executor


def _step_name(optimizer: Optimizer, *_: object) -> str:
    return f"{type(optimizer).__name__}.step"


def _function_name(function: StaticFunction, *_: object) -> str:
    return getattr(function, "__qualname__", "to_static")


def all_probes(*, with_shapes: bool, with_flops: bool) -> list[Probe]:
    return [
        *plans.PROBES,
        *eager.probes(with_shapes=with_shapes, with_flops=with_flops),
        span(_Pass, "__next__", "Dataloader", lambda *_: "DataLoader"),
        span(Layer, "__call__", "Forward", lambda layer, *_: type(layer).__name__),
        span(Optimizer, "_apply", "Optimization", _step_name),
        span(LBFGS, "step", "Optimization", _step_name),
        span(StaticFunction, "__call__", "Captured", _function_name),
        span(Executor, "run", "Captured", lambda *_: "Executor.run"),
        span(Predictor, "run", "Predictor", lambda *_: "Predictor.run"),
    ]
