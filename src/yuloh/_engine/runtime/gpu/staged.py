"""Runs on the device the nodes whose sizes or attributes depend on data.

Such a node is a few eager ops, and the host waits between them for just the numbers that it needs.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...base.dtypes import BOOL, COMPLEXES, FLOAT64, INEXACT, INT32, INT64, DType
from ...eager import EagerTensor, placement
from ...eager.device_array import Accelerator
from ...ir import Node, Op, TensorType, Value, ops
from ...ir.schema import tracing
from ...ops import ranges
from ..interpreter import Step, variables

_STAGED: dict[str, Callable[..., Any]] = {}


def step_on(device: Accelerator, node: Node) -> Step | None:
    """Return None if only the host can run the node."""
    op = node.op
    if not op.data_dependent or op.is_composite:
        return _Staged(device, node, op)
    types = [value.type for value in node.operands()]
    if op.name in _STAGED and all(
        isinstance(type, TensorType) and type.dtype not in COMPLEXES for type in types
    ):
        return _Staged(device, node, _STAGED[op.name])
    return None


class _Staged:
    def __init__(self, device: Accelerator, node: Node, function: Callable[..., Any]) -> None:
        self.reads, self.writes = variables(node.operands()), node.outputs
        self._device, self._node, self._function = device, node, function

    def run(self, data: list[Any], context: Any) -> Sequence[Any]:
        node, scope = self._node, dict(zip(self.reads, data, strict=True))

        def tensor(value: Value) -> EagerTensor:
            return EagerTensor(scope[value] if value.data is None else value.data)

        args = node.map_args(tensor)
        if self._function is not node.op:
            for name in node.computed_attributes():
                parts = args[name] if type(args[name]) is tuple else [args[name]]
                args[name] = node.op.attribute_from_data(
                    name, [getattr(part, "data", part) for part in parts]
                )
            node.op.infer(node.op.map_inputs(lambda tensor: tensor.type, args))
        with tracing(None), placement.on(self._device):
            results = node.op.pack(self._function(**args))
        return [result.data for result in node.outputs_among(results)]


def _staged(function: Callable[..., Any]) -> Callable[..., Any]:
    _STAGED[function.__name__] = function
    return function


def _counted_to(count: int) -> Any:
    return ops.cumsum(ops.full((count,), 1, INT64), 0, False, True)


def _last(totals: Any) -> int:
    return totals.data[-1].item() if totals.size else 0


def _owners(totals: Any, count: int) -> Any:
    """Given the running totals of some counts, return each index as often as its count says."""
    return ops.searchsorted(totals, _counted_to(count), False, True)


def _progression(first: float, stride: float, count: int, dtype: DType) -> Any:
    return ops.cast(_counted_to(count), dtype) * np.array(stride, dtype) + np.array(first, dtype)


def _range(op: Op, start: Any, end: Any, step: Any, dtype: DType) -> Any:
    terms = ranges.progression(op, start.data, end.data, step.data, dtype)
    return ops.cast(_progression(*terms, FLOAT64 if dtype in INEXACT else INT64), dtype)


_STAGED |= {op.name: functools.partial(_range, op) for op in (ranges.arange, ranges.range_v2)}


def _spaced(op: Op, first: float, last: float, number: Any) -> Any:
    count = ranges.count_from(op, number.data)
    values = _progression(first, (float(last) - float(first)) / max(count - 1, 1), count, FLOAT64)
    return ops.where(_counted_to(count) < max(count - 1, 1), values, float(last))


@_staged
def linspace(start: Any, stop: Any, number: Any, dtype: DType) -> Any:
    first, last = ranges.converted(ops.linspace, dtype, start.data, stop.data)
    return ops.cast(_spaced(ops.linspace, first, last, number), dtype)


@_staged
def logspace(start: Any, stop: Any, num: Any, base: Any, dtype: DType) -> Any:
    first, last, radix = ranges.converted(ops.logspace, dtype, start.data, stop.data, base.data)
    powers = ops.elementwise_pow(np.array(radix, FLOAT64), _spaced(ops.logspace, first, last, num))
    if dtype not in INEXACT:  # a GPU's pow may fall just short of a whole number, which would be cut off
        powers = powers * (1 + 2.0**-50)
    return ops.cast(powers, dtype)


@_staged
def sequence_mask(x: Any, max_len: int, out_dtype: DType) -> Any:
    count = max_len if max_len >= 0 else max(ops.max(x).data.item(), 0) if x.size else 0
    return ops.cast(
        ops.cast(_counted_to(int(count)), FLOAT64) < ops.unsqueeze(ops.cast(x, FLOAT64), [-1]), out_dtype
    )


@_staged
def check_condition(cond: Any, earlier: Any, name: str) -> Any:
    return EagerTensor(ops.check_condition.function(np.asarray(ops.all(cond).data), None, name))


def _true_places(flags: Any) -> tuple[Any, Any]:
    """Return where a vector is true, and its running count."""
    totals = ops.cumsum(ops.cast(flags, INT64), 0)
    return _owners(totals, _last(totals)), totals


@_staged
def nonzero(condition: Any) -> Any:
    places, columns = _true_places(ops.cast(ops.reshape(condition, [condition.size]), BOOL))[0], []
    for size in reversed(condition.shape[1:]):
        columns.append(ops.remainder(places, max(size, 1)))
        places = ops.floor_divide(places, max(size, 1))
    return ops.stack([places, *reversed(columns)], 1)


@_staged
def repeat_interleave_with_tensor_index(x: Any, repeats: Any, axis: int, output_size: int) -> Any:
    # The host needs their total, and checks them on rows of no elements.
    rows = np.empty((repeats.size, 0), BOOL)
    count = len(
        ops.repeat_interleave_with_tensor_index.function(rows, np.asarray(repeats.data), 0, output_size)
    )
    totals = ops.cumsum(ops.cast(EagerTensor(placement.placed(repeats.data, placement.current())), INT64), 0)
    return ops.gather(x, _owners(totals, count), axis)


@_staged
def bincount(x: Any, weights: Any, minlength: int) -> Any:
    ends = np.asarray(ops.stack([ops.min(x), ops.max(x)]).data) if x.size else np.empty(0, x.dtype)
    count = len(ops.bincount.function(ends, None, minlength))
    if weights is None:
        return ops.index_add(ops.full((count,), 0, INT64), x, ops.full(x.shape, 1, INT64))
    totals = ops.index_add(ops.full((count,), 0, FLOAT64), x, ops.cast(weights, FLOAT64))
    return ops.cast(totals, weights.dtype) if weights.dtype.name == "float32" else totals


def _items(x: Any, axis: tuple[int, ...]) -> tuple[Any, int, Any]:
    """Return the tensor to take distinct items from, along which axis, and a row for each item."""
    x, along = (x, axis[0] % x.ndim) if axis and x.ndim else (ops.reshape(x, [x.size]), 0)
    rows = ops.transpose(x, [along, *(other for other in range(x.ndim) if other != along)])
    rows = ops.flatten(ops.unsqueeze(rows, [-1]), 1, -1)
    return x, along, ops.cast(rows, INT32) if x.dtype == BOOL else rows


def _runs(rows: Any) -> tuple[Any, Any, Any]:
    """Return where each run of equal rows starts, the run of each row, and the runs' lengths."""
    places = _counted_to(rows.shape[0])
    starts, totals = _true_places(ops.any(ops.not_equal(rows, ops.roll(rows, [1], [0])), [1]) | (places < 1))
    ends = ops.searchsorted(totals, _counted_to(starts.size) + 1, False, True)
    return starts, totals - 1, ends - starts


def _wanted(dtype: DType, *pairs: tuple[bool, Any]) -> list[Any]:
    return [ops.cast(numbers, dtype) if is_wanted else None for is_wanted, numbers in pairs]


@_staged
def unique(
    x: Any,
    return_index: bool,
    return_inverse: bool,
    return_counts: bool,
    axis: tuple[int, ...],
    dtype: DType,
    is_sorted: bool,
) -> Any:
    x, along, rows = _items(x, axis)
    order = _counted_to(rows.shape[0])
    for column in reversed(range(rows.shape[1])):
        keys = ops.gather(ops.slice(rows, [1], [column], [column + 1], [1], [1]), order)
        order = ops.gather(order, ops.argsort(keys, 0)[1])
    starts, runs, counts = _runs(ops.gather(rows, order))
    indices, inverse = ops.gather(order, starts), ops.scatter(runs, order, runs)
    if not is_sorted:
        indices, appearance = ops.argsort(indices, 0)
        inverse, counts = ops.gather(ops.argsort(appearance, 0)[1], inverse), ops.gather(counts, appearance)
    others = (return_index, indices), (return_inverse or not is_sorted, inverse), (return_counts, counts)
    return ops.gather(x, indices, along), *_wanted(dtype, *others)


@_staged
def unique_consecutive(
    x: Any, return_inverse: bool, return_counts: bool, axis: tuple[int, ...], dtype: DType
) -> Any:
    x, along, rows = _items(x, axis)
    starts, inverse, counts = _runs(rows)
    return ops.gather(x, starts, along), *_wanted(dtype, (return_inverse, inverse), (return_counts, counts))
