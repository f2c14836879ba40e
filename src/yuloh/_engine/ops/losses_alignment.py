"""Losses that sum over every way of aligning a sequence of labels with a longer one of predictions.

The sums run in float64 logarithms, for the whole batch at once. Each op returns its loss's gradient too.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from ..base.dtypes import FLOATS, INDICES
from ..base.errors import IndexRangeError
from ..eager import is_recording
from .declare import Array, Op, Tensor, TensorType, op, ops
from .drifting import RATE
from .rules import differ, known, require_rank
from .sampling import Make, Sample, Samples


def _check_types(op: Op, batch: int, classes: int, args: dict[str, Any]) -> None:
    for name, rank in zip(op.inputs[1:], (2, 1, 1), strict=True):
        if (type := args[name]) is None:
            raise NotImplementedError(
                f"{op.name}: {name} is needed. Pad the sequences and give their lengths."
            )
        require_rank(op, name, type, rank)
        if type.dtype not in INDICES:
            raise TypeError(f"{op.name}: {name} is {type.dtype.name}, but must be int32 or int64.")
        if differ(type.shape[0], batch):
            raise ValueError(
                f"{op.name}: {name} has shape {list(type.shape)}, but the batch size is {batch}."
            )
    if known(classes) and not 0 <= args["blank"] < classes:
        raise ValueError(f"{op.name}: blank is {args['blank']}, but must be in [0, {classes}).")


def check_values(op: Op, what: str, values: Array, low: int, end: int) -> None:
    if (outside := values[(values < low) | (values >= end)]).size:
        raise IndexRangeError(
            f"{op.name}: {what} {outside[0]} is out of range. It must be in [{low}, {end})."
        )


def _used_labels(op: Op, label: Array, lengths: Array, classes: int, blank: int) -> Array:
    """Return the checked labels, cut to the longest sequence and padded with blanks."""
    check_values(op, "label length", lengths, 0, label.shape[1] + 1)
    width = lengths.max(initial=0)
    label = np.where(np.arange(width) < lengths[:, None], label[:, :width], blank)
    check_values(op, "label", label, 0, classes)
    return label


def _ctc_type(op: Op, logits: TensorType, **args: Any) -> tuple[TensorType, TensorType]:
    require_rank(op, "logits", logits, 3)
    _check_types(op, logits.shape[1], logits.shape[2], args)
    return TensorType((logits.shape[1], 1), logits.dtype), logits


def _arrivals(emitted: Array, skips: Array, first: Array, starts: Array) -> Array:
    """Return, as [time, batch, state], the log-probability of reaching a state, before it emits.

    A path stays, moves on by one or, where `skips` is 0 and not -inf, by two. Each sequence enters the
    states `first` at its time in `starts`.
    """
    arrivals: Array = np.empty(emitted.shape)
    previous = np.full((emitted.shape[1], emitted.shape[2] + 2), -np.inf)
    for time, arrival in enumerate(arrivals):
        np.logaddexp(previous[:, 2:], previous[:, 1:-1], out=arrival)
        np.logaddexp(arrival, previous[:, :-2] + skips, out=arrival)
        np.copyto(arrival, first, where=(starts == time)[:, None])
        np.add(arrival, emitted[time], out=previous[:, 2:])
    return arrivals


def _skips(states: Array) -> Array:
    """A path may skip the blank between two different labels."""
    skips = np.full(states.shape, -np.inf)
    skips[:, 2:][states[:, 2:] != states[:, :-2]] = 0
    return skips


@op(infer=_ctc_type, dtypes=FLOATS, outputs=["loss", "warpctcgrad"])
def warpctc(
    logits: Array,
    label: Array,
    logits_length: Array | None,
    labels_length: Array | None,
    blank: int = 0,
    norm_by_times: bool = False,
) -> tuple[Array, Array]:
    """Connectionist temporal classification of softmax(logits), which is [time, batch, classes].

    As in Paddle, a sequence with too few steps for its labels has a loss of 0, and `norm_by_times` divides
    only the gradient by the number of steps.
    """
    assert logits_length is not None and labels_length is not None
    steps, batch, classes = logits.shape
    check_values(warpctc, "input length", logits_length, 0, steps + 1)
    label = _used_labels(warpctc, label, labels_length, classes, blank)
    if not steps:
        return np.zeros((batch, 1)), logits.copy()
    states = np.full((batch, 2 * label.shape[1] + 1), blank)
    states[:, 1::2] = label
    rows, places = np.arange(batch)[:, None], np.arange(states.shape[1])
    to_last = 2 * labels_length[:, None] - places

    grad = logits - logits.max(2, keepdims=True)
    emitted = grad[:, rows, states].astype(np.float64)
    totals = np.exp(grad, out=grad).sum(2, keepdims=True)
    emitted -= np.log(totals)
    first, last = np.where(places < 2, 0, -np.inf), np.where((to_last == 0) | (to_last == 1), 0, -np.inf)
    running = np.arange(steps)[:, None] < logits_length
    emitted[~running] = -np.inf
    before = _arrivals(emitted, _skips(states), first, np.zeros(batch))
    after = _arrivals(emitted[::-1, :, ::-1], _skips(states[:, ::-1]), last[:, ::-1], steps - logits_length)
    through = before + emitted + after[::-1, :, ::-1]
    likelihood = np.logaddexp.reduce(through[0], 1)

    repeats = (label[:, 1:] == label[:, :-1]) & (np.arange(1, label.shape[1]) < labels_length[:, None])
    fits = (labels_length + repeats.sum(1) <= logits_length) & (logits_length > 0)
    grad /= totals
    visits = np.exp(through - likelihood[:, None]).astype(grad.dtype)
    for place, column in enumerate(label.T):  # a label may come twice, so not all at once
        grad[:, rows[:, 0], column] -= visits[:, :, 2 * place + 1]
    grad[:, :, blank] -= visits[:, :, ::2].sum(2)
    grad[~(running & fits & (likelihood != -np.inf))] = 0
    return np.where(fits, -likelihood, 0)[:, None], grad


def _last_derivative(name: str, slope: Tensor) -> Tensor:
    """The kernel gives its slope as numbers, so a gradient that comes back to that must raise."""
    return RATE(slope, slope, f"{name} has no second derivative.") if is_recording() else slope


@warpctc.gradient("logits")
def warpctc_grad(
    loss_grad: Tensor, warpctcgrad: Tensor, logits_length: Tensor, norm_by_times: bool
) -> Tensor:
    if norm_by_times:
        loss_grad = loss_grad / ops.unsqueeze(ops.cast(ops.maximum(logits_length, 1), loss_grad.dtype), [1])
    return _last_derivative("ctc_loss", warpctcgrad) * loss_grad


@warpctc.samples
def warpctc_samples(make: Make) -> Samples:
    def lengths(*values: int) -> Array:
        return make.values(values, "int64")

    x, labels = make([6, 3, 4]), make.values([[1, 2, 1], [3, 3, 9], [2, -1, -1]], "int32")
    yield Sample("ragged", x, labels, lengths(6, 4, 5), lengths(3, 2, 1))
    yield Sample("just_fits", x, labels, lengths(3, 3, 1), lengths(3, 2, 1))
    yield Sample("too_short", x, labels, lengths(2, 2, 6), lengths(3, 2, 1))
    yield Sample("no_labels", x, labels, lengths(6, 4, 5), lengths(0, 2, 0))
    yield Sample("last_blank", x, labels - 1, lengths(6, 4, 5), lengths(3, 2, 1), 3)
    yield Sample("by_times", x, labels, lengths(6, 4, 5), lengths(3, 2, 1), 0, True).without_gradient(
        "it is not that of the loss"
    )
    yield Sample("too_big", x, labels, lengths(6, 6, 6), lengths(3, 3, 1)).raises(
        ValueError, r"label 9 .*\[0, 4\)"
    )
    yield Sample("too_long", x, labels, lengths(7, 6, 6), lengths(1, 1, 1)).raises(
        ValueError, "input length 7"
    )
    yield Sample("blank", x, labels, lengths(6, 6, 6), lengths(1, 1, 1), 4).raises(ValueError, "blank is 4")


def _rnnt_type(op: Op, input: TensorType, **args: Any) -> tuple[TensorType, TensorType]:
    require_rank(op, "input", input, 4)
    _check_types(op, input.shape[0], input.shape[3], args)
    return TensorType(input.shape[:1], input.dtype), input


@op(infer=_rnnt_type, dtypes=FLOATS, outputs=["loss", "warprnntgrad"])
def warprnnt(
    input: Array,
    label: Array,
    input_lengths: Array,
    label_lengths: Array,
    blank: int = 0,
    fastemit_lambda: float = 0.0,
) -> tuple[Array, Array]:
    """The transducer's loss, from log-probabilities of shape [batch, time, labels + 1, classes].

    `fastemit_lambda` enlarges the gradient of emitting labels, and leaves the loss alone.
    """
    batch, steps, places, classes = input.shape
    check_values(warprnnt, "input length", input_lengths, 1, steps + 1)
    check_values(warprnnt, "label length", label_lengths, 0, places)
    label = _used_labels(warprnnt, label, label_lengths, classes, blank)
    width, rows = label.shape[1] + 1, np.arange(batch)
    chosen = np.pad(label, ((0, 0), (0, 1)))[:, None, :, None]
    running, counts = (np.arange(steps) < input_lengths[:, None])[..., None], label_lengths[:, None, None]
    # A path waits for the next step by a blank, or emits the next label. It ends at (length, label length).
    waits = np.where(running & (np.arange(width) <= counts), input[:, :, :width, blank], -np.inf)
    emits = np.take_along_axis(input[:, :, :width], chosen, 3)[..., 0]
    emits = np.where(running & (np.arange(width) < counts), emits, -np.inf)
    before, after = np.full((2, batch, steps + 1, width + 1), -np.inf)
    before[:, 0, 0], after[rows, input_lengths, label_lengths] = 0, 0
    diagonals = [
        np.arange(max(0, total - width + 1), min(steps, total + 1)) for total in range(steps + width - 1)
    ]
    for total, t in enumerate(diagonals):
        u = total - t
        before[:, t + 1, u] = before[:, t, u] + waits[:, t, u]
        before[:, t, u + 1] = np.logaddexp(before[:, t, u + 1], before[:, t, u] + emits[:, t, u])
    for total, t in reversed([*enumerate(diagonals)]):
        u = total - t
        onward = np.logaddexp(waits[:, t, u] + after[:, t + 1, u], emits[:, t, u] + after[:, t, u + 1])
        after[:, t, u] = np.logaddexp(after[:, t, u], onward)
    reached, grad = before[:, :-1, :-1] - after[:, :1, :1], np.zeros_like(input)
    emitting = (1 + fastemit_lambda) * np.exp(reached + emits + after[:, :-1, 1:])
    np.put_along_axis(grad[:, :, :width], chosen, -emitting[..., None], 3)
    grad[:, :, :width, blank] -= np.exp(reached + waits + after[:, 1:, :-1])
    return -after[:, 0, 0], grad


@warprnnt.gradient("input")
def warprnnt_grad(loss_grad: Tensor, warprnntgrad: Tensor) -> Tensor:
    return _last_derivative("rnnt_loss", warprnntgrad) * ops.reshape(loss_grad, [-1, 1, 1, 1])


@warprnnt.samples
def warprnnt_samples(make: Make) -> Samples:
    x, labels = make([3, 4, 3, 4], -3, 0), make.values([[1, 2], [3, 3], [2, 0]], "int32")
    lengths = make.values([4, 2, 3], "int32"), make.values([2, 2, 1], "int32")
    yield Sample("ragged", x, labels, *lengths)
    yield Sample("last_blank", x, np.maximum(labels - 1, 0), *lengths, 3)
    yield Sample("fast_emit", x, labels, *lengths, 0, 0.5).without_gradient("it is not that of the loss")
    yield Sample("too_big", x, labels + 1, *lengths).raises(ValueError, r"label 4 .*\[0, 4\)")
