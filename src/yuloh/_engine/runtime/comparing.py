"""`YULOH_DEBUG=compare`: run the tuned path beside the reference, and name the first op that differs."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..base import dtypes
from ..eager.device_array import DeviceArray, on_host
from ..ir import Block, Node
from ..passes.fusion import FUSED, FUSED_REDUCTION
from .interpreter import Interpreter, Step
from .planning.regions import Backend, Partitioner, Region

TOLERANCE = 1e-4  # of the largest finite reference value
_ARRAYS = (np.ndarray, DeviceArray)


class Comparison(Partitioner):
    """Checks each kernel on the inputs that it got, and then the results against the graph as loaded."""

    def __init__(self, original: Block, optimised: Block, backend: Backend) -> None:
        super().__init__(optimised, backend, singly=True)
        self._reference = Interpreter(original)
        self._tuned = Interpreter(optimised, self.steps)
        self._has_reported = False
        self._is_random = any(node.op.random for node in original.walk())  # a second run would draw anew

    def steps(self, block: Block) -> list[Step]:
        return [_Checked(step, self) if isinstance(step, Region) else step for step in super().steps(block)]

    def run(self, args: Sequence[Any], context: Any) -> list[Any]:
        self._has_reported = False
        results = self._tuned.run(args, context)
        if not self._is_random:
            self.check("the model, though no single kernel does,", results, self._reference.run(args))
        return results

    def check(self, what: str, results: Sequence[Any], expected: Sequence[Any]) -> None:
        for index, pair in enumerate(zip(results, expected, strict=True)):
            if not self._has_reported and (difference := _difference(*on_host(pair))):
                self._has_reported = True
                warnings.warn(
                    f"{what} differs from the reference in output {index}: {difference}",
                    RuntimeWarning,
                    stacklevel=2,
                )


class _Checked:
    def __init__(self, region: Region, comparison: Comparison) -> None:
        self.reads, self.writes = region.reads, region.writes
        self._region, self._comparison = region, comparison

    def run(self, data: list[Any], context: Any) -> Sequence[Any]:
        results = self._region.run(data, context)
        names = " + ".join(name for node in self._region.nodes for name in _op_names(node))
        if not any(node.op.random for node in self._region.nodes):
            what = f"{names} on shapes {[list(np.shape(item)) for item in data if isinstance(item, _ARRAYS)]}"
            self._comparison.check(what, results, self._region.run_reference(data))
        return results


def _op_names(node: Node) -> list[str]:
    if node.op not in (FUSED, FUSED_REDUCTION):
        return [node.op.name]
    return [step.op for step in node.args["recipe"].steps] + ([] if node.op is FUSED else [node.args["kind"]])


def _difference(got: Any, expected: Any) -> str | None:
    if not isinstance(expected, np.ndarray):
        return None
    if (got.shape, got.dtype) != (expected.shape, expected.dtype):
        return f"it is {got.dtype}{list(got.shape)}, not {expected.dtype}{list(expected.shape)}"
    if expected.dtype in dtypes.INEXACT:
        got, expected = (array.astype(dtypes.at_least_float32(array.dtype)) for array in (got, expected))
        largest = np.abs(expected[np.isfinite(expected)]).max(initial=0)
        wrong = ~np.isclose(got, expected, rtol=0, atol=TOLERANCE * largest, equal_nan=True)
    else:
        wrong = got != expected
    if not wrong.any():
        return None
    first = tuple(map(int, np.argwhere(wrong)[0]))
    return (
        f"{wrong.sum()} of {wrong.size} elements, first at {list(first)}, {got[first]} for {expected[first]}"
    )
