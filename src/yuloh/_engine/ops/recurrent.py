"""Recurrent layers over a padded batch of sequences, with time as the first axis.

An LSTM's gates are in the order input, forget, candidate, output. A GRU's are reset, update, candidate.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from ..base.dtypes import FLOATS, INDICES
from ..ir.sizes import same
from .declare import Array, Op, Tensor, TensorType, composite, op, ops
from .indices import checked_lengths
from .pieces import logistic
from .ranges import counting_to
from .rules import differ, known, require_choice, require_rank
from .sampling import Make, Sample, Samples

GATES = {"LSTM": 4, "GRU": 3, "RNN_TANH": 1, "RNN_RELU": 1}


def _require_shape(op: Op, name: str, type: TensorType | None, *shape: int) -> None:
    if type is None or type.ndim != len(shape) or any(map(differ, type.shape, shape)):
        raise ValueError(f"{op.name}: {name} is {type}, but must have shape {list(shape)}.")


def _check_lengths(op: Op, sequence_length: TensorType | None, batch: int) -> None:
    if sequence_length is not None:
        _require_shape(op, "sequence_length", sequence_length, batch)
        if sequence_length.dtype not in INDICES:
            raise TypeError(
                f"{op.name}: sequence_length is {sequence_length.dtype.name}, but must be integers."
            )


def _scan_rule(op: Op, x: TensorType, mode: str, **args: Any) -> tuple[TensorType, TensorType | None]:
    require_choice(op, "mode", mode, *GATES)
    require_rank(op, "x", x, 3)
    require_rank(op, "weight", args["weight"], 2)
    steps, batch, size = *x.shape[:2], args["weight"].shape[1]
    _require_shape(op, "x", x, steps, batch, GATES[mode] * size)
    _require_shape(op, "weight", args["weight"], GATES[mode] * size, size)
    _require_shape(op, "bias", args["bias"], GATES[mode] * size)
    for name in ("first_hidden", "first_cell") if mode == "LSTM" else ("first_hidden",):
        _require_shape(op, name, args[name], batch, size)
    _check_lengths(op, args["sequence_length"], batch)
    states = TensorType((steps, batch, size), x.dtype)
    return states, states if mode == "LSTM" else None


def _step(mode: str, x: Array, recurrent: Array, hidden: Array, cell: Any) -> tuple[Array, Any]:
    if mode == "LSTM":
        admit, forget, candidate, emit = (x + recurrent).reshape(len(x), 4, hidden.shape[1]).swapaxes(0, 1)
        cell = logistic(forget) * cell + logistic(admit) * np.tanh(candidate)
        return logistic(emit) * np.tanh(cell), cell
    if mode == "GRU":
        size = hidden.shape[1]
        reset, update = np.split(logistic(x[:, :-size] + recurrent[:, :-size]), 2, 1)
        candidate = np.tanh(x[:, -size:] + reset * recurrent[:, -size:])
        return (hidden - candidate) * update + candidate, None
    return np.tanh(x + recurrent) if mode == "RNN_TANH" else np.maximum(x + recurrent, 0), None


@op(infer=_scan_rule, dtypes=FLOATS, outputs=["hidden", "cell"])
def rnn_scan(
    x: Array,
    first_hidden: Array,
    first_cell: Array | None,
    weight: Array,
    bias: Array,
    sequence_length: Array | None = None,
    mode: str = "RNN_TANH",
    reverse: bool = False,
) -> tuple[Array, Array | None]:
    """Run one direction of one layer, and return the states after every step. Only an LSTM has a cell.

    `x` is the input's share of the gates, [time, batch, gates * size]. The state's share is
    `hidden @ weight.T + bias`. At steps past a sequence's length, its states stay as they were.
    """
    hidden, cell, columns = first_hidden, first_cell, np.ascontiguousarray(weight.T)
    hiddens = np.empty((len(x), *hidden.shape), x.dtype)
    cells = np.empty_like(hiddens) if mode == "LSTM" else None
    for time in range(len(x))[:: -1 if reverse else 1]:
        new_hidden, new_cell = _step(mode, x[time], hidden @ columns + bias, hidden, cell)
        running = None if sequence_length is None else time < sequence_length[:, None]
        hiddens[time] = hidden = new_hidden if running is None else np.where(running, new_hidden, hidden)
        if cells is not None and cell is not None:
            cells[time] = cell = new_cell if running is None else np.where(running, new_cell, cell)
    return hiddens, cells


def _running(steps: int, sequence_length: Tensor) -> Tensor:
    """Tell, as [time, batch, 1], which steps are within their sequence."""
    if known(steps):
        times = np.arange(steps, dtype=sequence_length.dtype)[:, None, None]
    else:
        times = ops.cast(ops.unsqueeze(counting_to(steps), [1, 2]), sequence_length.dtype)
    return ops.less_than(times, ops.unsqueeze(sequence_length, [1]))


def _scan_back_rule(
    hidden_grad: TensorType, slopes: TensorType, forget: TensorType | None
) -> tuple[Any, ...]:
    first = TensorType(hidden_grad.shape[1:], hidden_grad.dtype)
    return slopes, hidden_grad, first, None if forget is None else first


@op(infer=_scan_back_rule, dtypes=FLOATS, outputs=["gates", "hidden", "first_hidden", "first_cell"])
def rnn_scan_back(
    hidden_grad: Array,
    slopes: Array,
    weight: Array,
    kept: Array | None = None,
    cell_grad: Array | None = None,
    shown: Array | None = None,
    forget: Array | None = None,
    reverse: bool = False,
) -> tuple[Array, Array, Array, Array | None]:
    """Carry gradients back along an `rnn_scan`: the one part of its gradient that must go step by step.

    The arguments after `hidden_grad` are each step's derivatives: `slopes` of the state by the gates, as
    [time, batch, gates, size], and `kept` of the state by the one before. For an LSTM, the first three slopes
    are the cell's, `shown` is of the state by the cell, and `forget` of the cell by the one before.
    """
    gates, totals = np.empty(slopes.shape, slopes.dtype), np.empty(hidden_grad.shape, hidden_grad.dtype)
    hidden, cell = np.zeros((2, *hidden_grad.shape[1:]), hidden_grad.dtype)
    for time in range(len(slopes))[:: 1 if reverse else -1]:
        total = np.add(hidden, hidden_grad[time], out=totals[time])
        if cell_grad is None or shown is None or forget is None:
            np.multiply(slopes[time], total[:, None], out=gates[time])
        else:
            cell = cell + cell_grad[time] + total * shown[time]
            np.multiply(slopes[time, :, :3], cell[:, None], out=gates[time, :, :3])
            np.multiply(slopes[time, :, 3], total, out=gates[time, :, 3])
            cell *= forget[time]
        hidden = gates[time].reshape(len(total), len(weight)) @ weight
        if kept is not None:
            hidden += total * kept[time]
    return gates, totals, hidden, None if forget is None else cell


@rnn_scan_back.samples
def rnn_scan_back_samples(make: Make) -> Samples:
    grads, slopes = make.values([[[1]], [[2]]]), make.values([[[[3]]], [[[4]]]])
    expected = make.values([[[[15]]], [[[8]]]]), make.values([[[5]], [[2]]]), make.values([[7.5]]), None
    yield Sample("two_steps", grads, slopes, make.values([[0.5]])).expecting(
        expected, "not an op of Paddle's"
    )


def _before(states: Tensor, first: Tensor, reverse: bool) -> Tensor:
    """Return the states that each step started from."""
    first, steps = ops.unsqueeze(first, [0]), states.shape[0]
    if reverse:
        return ops.concat([ops.slice(states, [0], [1], [steps]), first], 0)
    return ops.concat([first, ops.slice(states, [0], [0], [steps - 1])], 0)


@rnn_scan.gradient("x", "first_hidden", "first_cell", "weight", "bias")
def rnn_scan_grad(
    hidden_grad: Tensor, cell_grad: Tensor | None, hidden: Tensor, cell: Tensor | None, **args: Any
) -> tuple[Tensor | None, ...]:
    """Every step's derivatives are computed at once, so the number of ops does not grow with the length."""
    x, weight, mode, lengths = args["x"], args["weight"], args["mode"], args["sequence_length"]
    if same(hidden.size, 0):
        return (None,) * 5
    previous = _before(hidden, args["first_hidden"], args["reverse"])
    running = None if lengths is None else _running(hidden.shape[0], lengths)

    def if_running(value: Any, otherwise: float) -> Any:
        return value if running is None else ops.where(running, value, otherwise)

    def recurrent() -> Tensor:
        return ops.matmul(previous, weight, transpose_y=True) + args["bias"]

    kept, cells = None if running is None else ops.cast(~running, x.dtype), []
    if cell is not None:
        gates = ops.split_with_num(x + recurrent(), 4, 2)
        admit, forget, emit = (ops.sigmoid(gates[index]) for index in (0, 1, 3))
        candidate, squashed = ops.tanh(gates[2]), ops.tanh(cell)
        slopes = [
            candidate * admit * (1 - admit),
            _before(cell, args["first_cell"], args["reverse"]) * forget * (1 - forget),
            admit * (1 - candidate * candidate),
            squashed * emit * (1 - emit),
        ]
        cells = [cell_grad, if_running(emit * (1 - squashed * squashed), 0.0), if_running(forget, 1.0)]
    elif mode == "GRU":
        given, carried = ops.split_with_num(x, 3, 2), ops.split_with_num(recurrent(), 3, 2)
        reset, update = (ops.sigmoid(given[index] + carried[index]) for index in (0, 1))
        candidate = ops.tanh(given[2] + reset * carried[2])
        last = if_running((1 - update) * (1 - candidate * candidate), 0.0)
        slopes = [
            last * carried[2] * reset * (1 - reset),
            (previous - candidate) * update * (1 - update),
            last * reset,
        ]
        kept = if_running(update, 1.0)
    else:
        slopes = [1 - hidden * hidden if mode == "RNN_TANH" else ops.cast(hidden > 0, x.dtype)]
    stacked = ops.stack([if_running(slope, 0.0) for slope in slopes], 2)
    grads, totals, *firsts = rnn_scan_back(
        hidden_grad, stacked, weight, kept, *cells, reverse=args["reverse"]
    )
    x_grad, rows = ops.flatten(grads, 2, 3), ops.reshape(grads, [-1, weight.shape[0]])
    if mode == "GRU":  # the reset gate scales only the state's share of the candidate
        x_grad = ops.concat([ops.slice(x_grad, [2], [0], [2 * weight.shape[1]]), totals * last], 2)
    weight_grad = ops.matmul(rows, ops.flatten(previous, 0, 1), transpose_x=True)
    return x_grad, *firsts, weight_grad, ops.sum(rows, [0])


@rnn_scan.samples
def rnn_scan_samples(make: Make) -> Samples:
    for mode, gates in GATES.items():
        states = make([3, 2]), make([3, 2]) if mode == "LSTM" else None
        tensors = make([4, 3, gates * 2]), *states, make([gates * 2, 2], -1, 1), make([gates * 2])
        yield Sample(mode, *tensors, mode=mode)
        yield Sample(f"{mode}_reverse_lengths", *tensors, make.values([4, 1, 2], "int32"), mode, True)


def _rnn_rule(
    op: Op, x: TensorType, pre_state: list[TensorType], weight_list: list[TensorType], mode: str, **args: Any
) -> tuple[Any, ...]:
    require_choice(op, "mode", mode, *GATES)
    require_rank(op, "x", x, 3)
    (steps, batch, width), size, directions = x.shape, args["hidden_size"], 1 + args["is_bidirec"]
    scans, states = args["num_layers"] * directions, 1 + (mode == "LSTM")
    if scans < 1 or len(weight_list) != 4 * scans or len(pre_state) != states:
        raise ValueError(
            f"rnn: {args['num_layers']} {mode} layers in {directions} directions take {4 * scans} weights "
            f"and {states} states, but got {len(weight_list)} and {len(pre_state)}."
        )
    for index, state in enumerate(pre_state):
        _require_shape(op, f"pre_state[{index}]", state, scans, batch, size)
    for index, weight in enumerate(weight_list):
        columns = size if index % 2 else width if index < 2 * directions else size * directions
        shape = (GATES[mode] * size, columns) if index < 2 * scans else (GATES[mode] * size,)
        _require_shape(op, f"for x of shape {list(x.shape)}, weight_list[{index}]", weight, *shape)
    _check_lengths(op, args["sequence_length"], batch)
    state = TensorType((scans, batch, size), x.dtype)
    return TensorType((steps, batch, size * directions), x.dtype), None, [state] * states, None


def _row(x: Tensor, index: int) -> Tensor:
    return ops.slice(x, [0], [index], [index + 1 or np.iinfo(np.int32).max], decrease_axis=[0])


@composite(
    infer=_rnn_rule, dtypes=FLOATS, outputs=["out", "dropout_state_out", "state*", "reserve"], random=True
)
def rnn(
    x: Tensor,
    pre_state: list[Tensor],
    weight_list: list[Tensor],
    sequence_length: Tensor | None = None,
    dropout_state_in: Tensor | None = None,
    dropout_prob: float = 0.0,
    is_bidirec: bool = False,
    input_size: int = 10,
    hidden_size: int = 100,
    num_layers: int = 1,
    mode: str = "RNN_TANH",
    seed: int = 0,
    is_test: bool = False,
) -> tuple[Tensor, None, list[Tensor], None]:
    """`weight_list` has the input and state weights of each layer and direction, and then their biases."""
    directions, half = 1 + is_bidirec, len(weight_list) // 2
    if known(x.shape[0]) and x.shape[0] == 0:
        return ops.full((0, x.shape[1], hidden_size * directions), 0, x.dtype), None, pre_state, None
    if sequence_length is not None:
        sequence_length = checked_lengths(rnn.name, sequence_length, x.shape[0], "sequence_length")
    last: list[list[Tensor]] = [[] for _ in pre_state]
    for layer in range(num_layers):
        if layer and dropout_prob and not is_test:
            # Each layer needs a mask of its own, also under a fixed seed.
            x = ops.dropout(x, None, dropout_prob, False, "upscale_in_train", seed + layer, seed != 0)[0]
        outputs = []
        for direction in range(directions):
            scan = layer * directions + direction
            (input_weight, weight), (input_bias, bias) = (
                weight_list[at : at + 2] for at in (2 * scan, half + 2 * scan)
            )
            gates = ops.matmul(x, input_weight, transpose_y=True) + input_bias
            cell = _row(pre_state[1], scan) if mode == "LSTM" else None
            states = rnn_scan(
                gates, _row(pre_state[0], scan), cell, weight, bias, sequence_length, mode, direction == 1
            )
            outputs.append(states[0])
            for collected, state in zip(last, states, strict=False):
                collected.append(_row(state, 0 if direction else -1))
        x = ops.concat(outputs, 2) if is_bidirec else outputs[0]
    if sequence_length is not None:
        x = ops.where(_running(x.shape[0], sequence_length), x, ops.full_like(x, 0))
    return x, None, [ops.stack(states, 0) for states in last], None


def _rnn_sample(make: Make, label: str, mode: str, layers: int, directions: int, **call: Any) -> Sample:
    rows, scans = GATES[mode] * 2, layers * directions
    widths = [3 if scan < directions else 2 * directions for scan in range(scans)]
    weights = [make([rows, columns], -1, 1) for width in widths for columns in (width, 2)]
    weights += [make([rows]) for _ in weights]
    states = [make([scans, 3, 2]) for _ in range(1 + (mode == "LSTM"))]
    call = {"x": make([4, 3, 3]), "pre_state": states, "weight_list": weights, "mode": mode} | call
    return Sample(label, is_bidirec=directions == 2, input_size=3, hidden_size=2, num_layers=layers, **call)


@rnn.samples
def rnn_samples(make: Make) -> Samples:
    for mode in GATES:
        yield _rnn_sample(make, mode, mode, 1, 1)
        yield _rnn_sample(make, f"{mode}_deep", mode, 2, 2, dropout_prob=0.5, is_test=True)
        yield _rnn_sample(
            make, f"{mode}_lengths", mode, 2, 2, sequence_length=make.values([2, 4, 1], "int32")
        )
    yield _rnn_sample(make, "all_dropped", "GRU", 2, 1, dropout_prob=1.0)
    yield _rnn_sample(make, "width", "GRU", 1, 1, x=make([4, 3, 5])).raises(
        ValueError, r"weight_list\[0\] .*\[6, 5\]"
    )
    yield _rnn_sample(make, "states", "LSTM", 1, 1, pre_state=[make([1, 3, 2])]).raises(
        ValueError, "4 weights and 2 states"
    )
