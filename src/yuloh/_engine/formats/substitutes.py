"""Ops restated in simpler ones, for every format that is written. Most are our own helper ops.

Checks of values are left out, since the formats cannot raise our errors. Valid inputs give the same results.
`CHECKING` keeps those of indices and labels, for the formats that our own predictor reads back.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from ..base.dtypes import FLOAT32, INT64, UINT8, DType
from ..ir import Builder, Node, Value, known
from ..ir.schema import special_mode
from ..ir.sizes import same
from ..ops.declare import ops
from ..passes.lowering import Substitute

SUBSTITUTES: dict[str, Substitute] = {}


def by_arguments(function: Callable[..., Any]) -> Substitute:
    """Make a substitute of a function that takes the op's arguments."""
    return lambda node: function(**node.args)


def _substitute(function: Callable[..., Any]) -> Callable[..., Any]:
    SUBSTITUTES[function.__name__] = by_arguments(function)
    return function


def current_builder() -> Builder:
    return cast(Builder, special_mode())


def as_type(value: Value, dtype: Any) -> Any:
    return value if value.type is not None and value.dtype == dtype else ops.cast(value, dtype)


def as_scalar(number: Any, dtype: DType) -> Any:
    """Return a Scalar, which may be computed, as a 0-D tensor."""
    if isinstance(number, Value):
        return as_type(number if number.type and not number.ndim else ops.reshape(number, ()), dtype)
    with np.errstate(all="ignore"):
        return current_builder().constant(np.array(number).astype(dtype))


def adaptive_maximum(node: Node) -> Any:
    """Paddle's plain pooling kernel ignores `adaptive` for a maximum."""
    x, args = node.args["x"], node.args
    if args["pooling_type"] != "max" or not args["adaptive"] or node.computed_attributes():
        return None
    rank, is_last = x.ndim - 2, args["data_format"].endswith("C")
    x = ops.transpose(x, [0, rank + 1, *range(1, rank + 1)]) if is_last else x
    pool = ops.max_pool2d_with_index if rank == 2 else ops.max_pool3d_with_index
    out = pool(x, args["kernel_size"], (1,) * rank, (0,) * rank, args["global_pooling"], True)[0]
    return ops.transpose(out, [0, *range(2, rank + 2), 1]) if is_last else out


_FIND_POSITIONS = frozenset({"nonzero", "argmax", "argmin"})
_KEEP_NUMBERS = frozenset({"reshape", "flatten", "squeeze", "unsqueeze", "slice", "unbind", "unstack"})


def _holds_positions(index: Value) -> bool:
    """Such an index is never negative. It may well be empty, which Paddle 2 cannot compare."""
    source = index.producer
    while source is not None and source.op.name in _KEEP_NUMBERS:
        source = source.args[source.op.inputs[0]].producer
    return source is not None and source.op.name in _FIND_POSITIONS


@_substitute
def wrap_index(index: Value, size: Any, from_end: bool, **_: Any) -> Any:
    if index.data is not None and index.name is None and not (index.data < 0).any():
        return current_builder().constant(index.data.astype(INT64))
    wide = as_type(index, INT64)
    if not from_end or _holds_positions(index):
        return wide
    return ops.where(wide < 0, wide + (as_scalar(size, INT64) if isinstance(size, Value) else size), wide)


@_substitute
def check_labels(label: Value, classes: Any, ignore_index: int | None, op_name: str) -> Any:
    ids = as_type(label, INT64)
    if ignore_index is None:
        return ids, ops.equal(ids, ids)
    counted = ops.not_equal(ids, ignore_index)
    return ids * ops.cast(counted, INT64), counted


def _looked_up(index: Value, size: Any, from_end: bool, **_: Any) -> Any:
    """Read each index from a table of all the valid ones, with an op that checks what it reads."""
    data = index.data if index.name is None and known(size) and not isinstance(size, Value) else None
    if data is not None and ((data >= (-size if from_end else 0)) & (data < size)).all():
        return current_builder().constant(np.asarray(data.astype(INT64) % size))
    if _holds_positions(index) or same(index.size, 0):
        return as_type(index, INT64)
    end = as_scalar(size, INT64) if isinstance(size, Value) or known(size) else size
    table = ops.arange(as_scalar(0, INT64), end, as_scalar(1, INT64), INT64)
    flat = index if index.ndim == 1 else ops.flatten(index, 0, -1)
    # Under oneDNN, Paddle's `unsqueeze` of a computed vector may leave it a vector.
    found = (
        ops.gather(table, flat)
        if from_end
        else ops.index_sample(*(ops.reshape(x, [1, -1]) for x in (table, flat)))
    )
    return found if from_end and index.ndim == 1 else ops.reshape(found, index.shape)


def _looked_up_labels(label: Value, classes: Any, ignore_index: int | None, op_name: str) -> Any:
    ids, counted = check_labels(label, classes, ignore_index, op_name)
    return _looked_up(ids, classes, False), counted


CHECKING = {"wrap_index": by_arguments(_looked_up), "check_labels": by_arguments(_looked_up_labels)}


@_substitute
def check_bounds(x: Value, low: float, high: float, what: str) -> Any:
    return x


@_substitute
def mean_cross_entropy(input: Value, label: Value, ignore_index: int) -> Any:
    ids, counted = ops.check_labels(label, input.shape[1], ignore_index, "cross_entropy")
    logs = ops.reshape(ops.take_along_axis(ops.log_softmax(input, 1), ops.unsqueeze(ids, [1]), 1), [-1])
    total = ops.sum(ops.where(counted, -logs, ops.full_like(logs, 0)))
    ones = ops.full_like(logs, 1) if ignore_index < 0 else ops.cast(counted, input.dtype)
    return total / ops.maximum(ops.sum(ones), 1)


@_substitute
def round_half_away(x: Value) -> Any:
    size = ops.abs(x)
    whole = ops.floor(size)
    return ops.sign(x) * (whole + ops.cast(size - whole >= 0.5, x.dtype))


@_substitute
def dropout_mask(x: Value, seed_tensor: Value | None, p: Any, seed: int) -> Any:
    if seed_tensor is not None:
        return None
    fractions = ops.uniform(x.shape, FLOAT32, 0.0, 1.0, seed)
    limit = as_scalar(p, FLOAT32) if isinstance(p, Value) else float(p)
    return ops.cast(fractions >= limit, UINT8)


@_substitute
def drop_axes(x: Value, axes: tuple[int, ...]) -> Any:
    """A squeeze would keep an axis whose size turns out not to be 1. The reshape fails on it."""
    dropped = {axis % x.ndim for axis in axes}
    if not known(*(x.shape[axis] for axis in dropped)):
        x = ops.reshape(x, [1 if axis in dropped else size for axis, size in enumerate(x.shape)])
    return ops.squeeze(x, axes)


@_substitute
def assign_value(shape: tuple[int, ...], dtype: DType, values: tuple[Any, ...]) -> Any:
    return current_builder().constant(ops.assign_value.function(shape, dtype, values).astype(dtype))


@_substitute
def as_strided(input: Value, dims: tuple[int, ...], stride: tuple[int, ...], offset: int) -> Any:
    steps = np.tensordot(stride, np.indices(dims), 1).astype(INT64)
    positions = np.ravel(steps + offset // input.dtype.itemsize)
    return ops.reshape(ops.gather(ops.reshape(input, [-1]), positions, 0), dims)


@_substitute
def tensor_unfold(input: Value, axis: int, size: int, step: int) -> Any:
    axis %= input.ndim
    length = input.shape[axis]
    parts = [ops.strided_slice(input, [axis], [at], [length - size + at + 1], [step]) for at in range(size)]
    return ops.stack(parts, input.ndim)


@_substitute
def open_backward_ends(ends: Any, steps: Any) -> Any:
    ends, steps = int_vector(ends), int_vector(steps)
    return ops.where(ops.equal(ends, -1) & (steps < 0), ops.full_like(ends, -(2**62)), ends)


def int_vector(numbers: Any) -> Any:
    """Return an IntArray, in whichever form it was given, as one int64 vector."""
    if isinstance(numbers, Value):
        return as_type(numbers if numbers.ndim == 1 else ops.reshape(numbers, [-1]), INT64)
    if Value not in map(type, numbers):
        return current_builder().constant(np.array(numbers, INT64))
    return ops.concat([int_vector(item if isinstance(item, Value) else (item,)) for item in numbers], 0)


@_substitute
def iou_similarity(x: Value, y: Value, box_normalized: bool) -> Any:
    margin = int(not box_normalized)
    first, second = ops.split_with_num(ops.unsqueeze(x, [1]), 2, 2), ops.split_with_num(y, 2, 1)

    def area(near: Value, far: Value) -> Any:
        return ops.prod((far - near + margin) * ops.cast(far >= near, x.dtype), [-1])

    sides = ops.minimum(first[1], second[1]) - ops.maximum(first[0], second[0])
    shared = ops.prod(ops.relu(sides + margin), [-1])
    return ops.where(shared > 0, shared / (area(*first) + area(*second) - shared), ops.full_like(shared, 0))


# These decompositions only pass their shapes on, so a shape may be computed.
SUBSTITUTES |= {
    name: by_arguments(getattr(ops, name).function)
    for name in ("zeros", "ones", "empty", "view_shape", "conv2d_transpose_bias")
}


@_substitute
def lstm_unit(x: Value, c_prev: Value, forget_bias: float) -> Any:
    admit, retain, emit, candidate = ops.split_with_num(x, 4, 1)
    cell = ops.sigmoid(retain + forget_bias) * c_prev + ops.sigmoid(admit) * ops.tanh(candidate)
    return cell, ops.sigmoid(emit) * ops.tanh(cell)


@_substitute
def rnn_scan(
    x: Value,
    first_hidden: Value,
    first_cell: Value | None,
    weight: Value,
    bias: Value,
    sequence_length: Value | None,
    mode: str,
    reverse: bool,
) -> Any:
    builder = current_builder()
    first = [first_hidden, first_cell] if first_cell is not None and mode == "LSTM" else [first_hidden]
    length, start = builder.size_as_tensor(x.shape[0], INT64), builder.constant(np.array(0, INT64))
    nothing = [ops.full((0, *state.shape), 0, x.dtype) for state in first]

    def body(count: Value, *carried: Value) -> list[Any]:
        for value, like in zip((count, *carried), (start, *first, *nothing), strict=True):
            value.type = like.type
        states, histories = carried[: len(first)], carried[len(first) :]
        time = length - 1 - count if reverse else count
        share = ops.squeeze(ops.gather(x, ops.reshape(time, [1]), 0), [0])
        new = _recurrent_step(mode, share, ops.matmul(states[0], weight, transpose_y=True) + bias, *states)
        if sequence_length is not None:
            running = ops.unsqueeze(time < as_type(sequence_length, INT64), [1])
            new = [ops.where(running, *pair) for pair in zip(new, states, strict=True)]
        joined = [
            ops.concat([history, ops.unsqueeze(state, [0])][:: -1 if reverse else 1], 0)
            for history, state in zip(histories, new, strict=True)
        ]
        return [count + 1 < length, count + 1, *new, *joined]

    results = builder.loop(start < length, [start, *first, *nothing], body)[-len(first) :]
    for result, state in zip(results, first, strict=True):
        result.type = state.tensor_type._replace(shape=(x.shape[0], *state.shape))
    return results[0], results[1] if mode == "LSTM" else None


def _recurrent_step(mode: str, x: Any, recurrent: Any, hidden: Any, cell: Any = None) -> list[Any]:
    if mode == "LSTM":
        admit, forget, candidate, emit = ops.split_with_num(x + recurrent, 4, 1)
        cell = ops.sigmoid(forget) * cell + ops.sigmoid(admit) * ops.tanh(candidate)
        return [ops.sigmoid(emit) * ops.tanh(cell), cell]
    if mode == "GRU":
        given, kept = ops.split_with_num(x, 3, 1), ops.split_with_num(recurrent, 3, 1)
        candidate = ops.tanh(given[2] + ops.sigmoid(given[0] + kept[0]) * kept[2])
        return [(hidden - candidate) * ops.sigmoid(given[1] + kept[1]) + candidate]
    return [(ops.tanh if mode == "RNN_TANH" else ops.relu)(x + recurrent)]
