"""The op table: every sample of every op, and each as a graph."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..ir import Builder, Graph, Op, type_of
from . import registry
from .sampling import Make, Sample


def declared_ops() -> list[Op]:
    """Return Paddle's ops, without those that passes and readers keep to themselves."""
    return [op for op in registry.values() if op.function.__module__.startswith(f"{__package__}.")]


def all_samples() -> list[tuple[Op, Sample]]:
    return [(op, sample) for op in declared_ops() if op.sampler for sample in op.sampler(Make(op.name))]


def graph_of_call(op: Op, args: dict[str, Any], *, constant_weights: bool) -> tuple[Graph, list[Any], Any]:
    """Return a one-node graph, the data for its arguments, and its results in the op's own structure.

    With `constant_weights`, the inputs after the first are constants, as a model's weights are.
    """
    builder = Builder()
    feeds: list[Any] = []

    def operand(data: Any) -> Any:
        if constant_weights and feeds and isinstance(data, np.ndarray):
            return builder.constant(data)
        feeds.append(data)
        return builder.argument(type_of(data))

    results = op.pack(builder.apply(op, op.map_inputs(operand, args)))
    builder.block.results = op.flat_results(results)
    return Graph(builder.block, [], []), feeds, results
