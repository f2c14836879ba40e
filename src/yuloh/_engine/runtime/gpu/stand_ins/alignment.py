"""The stand-in for the CTC loss."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ....base.dtypes import FLOAT64, INT64
from ....ir import TensorType, ops
from ....kernels.gpu import alignment
from ....ops.losses_alignment import check_values
from ...planning.stand_ins import as_dtype
from ...planning.views import View
from ..checks import check_flagged
from ..indexing import take
from ..planner import GpuPlanner
from .planner import STAND_INS, conformed, counted_to


def _within(planner: GpuPlanner, what: str, values: Any, end: int) -> Any:
    """Return the values with 0 for any out of range, which the host raises later."""
    is_bad = (values < 0) | (values >= end)
    check_flagged(planner, values, is_bad, lambda bad: check_values(ops.warpctc, what, bad, 0, end))
    return ops.where(is_bad, 0, values)


def _arrivals(planner: GpuPlanner, emitted: View, states: View, may_start: Any, starts: View) -> Any:
    first = ops.where(ops.expand(may_start, states.shape), np.array(0, FLOAT64), np.array(-math.inf, FLOAT64))
    views, out = (
        map(planner.dense, (emitted, states, first, starts)),
        planner.allocate(emitted.shape, FLOAT64),
    )
    planner.launch(alignment.arrivals, states.shape[0], [*emitted.shape, *views, out])
    return out


@STAND_INS.add("warpctc")
def warpctc(
    planner: GpuPlanner,
    out: tuple[TensorType, ...],
    logits: View,
    label: View,
    logits_length: View,
    labels_length: View,
    blank: int,
    **_: Any,
) -> tuple[View, ...]:
    (steps, batch, classes), width = logits.shape, label.shape[1]
    lengths = _within(planner, "input length", as_dtype(logits_length, INT64), steps + 1)
    counts = ops.unsqueeze(_within(planner, "label length", as_dtype(labels_length, INT64), width + 1), [1])
    is_used = counted_to(planner, width) < counts
    label = _within(planner, "label", ops.where(is_used, as_dtype(label, INT64), blank), classes)
    states = planner.allocate((batch, 2 * width + 1), INT64)
    planner.copy(ops.full((), blank, INT64), states)
    planner.copy(label, states.restrided(label.shape, (states.shape[1], 2), 1))

    shape, places = (steps, *states.shape), counted_to(planner, states.shape[1])
    picks = planner.reshape(
        planner.dense(ops.unsqueeze(counted_to(planner, batch), [1]) * classes + states), (states.size,)
    )
    logs = planner.reshape(ops.log_softmax(logits, 2), (steps, batch * classes))
    running = ops.unsqueeze(counted_to(planner, steps), [1, 2]) < ops.unsqueeze(lengths, [1])
    emitted = as_dtype(take(planner, TensorType(shape, logs.dtype), logs, picks, 1, None), FLOAT64)
    emitted = ops.where(running, emitted, -math.inf)
    is_last = ops.equal(places, 2 * counts) | ops.equal(places, 2 * counts - 1)
    before = _arrivals(planner, emitted, states, places < 2, ops.full((batch,), 0, INT64))
    after = _arrivals(
        planner, ops.flip(emitted, [0, 2]), ops.flip(states, [1]), ops.flip(is_last, [1]), steps - lengths
    )
    through = before + emitted + ops.flip(after, [0, 2])
    likelihood = ops.unsqueeze(ops.logsumexp(through.narrowed(0, 0, 1), [0, 2]), [1])

    repeats = ops.equal(label, ops.roll(label, [1], [1])) & is_used & (counted_to(planner, width) > 0)
    fits = ops.maximum(counts + ops.sum(repeats, [1], INT64, True), 1) <= ops.unsqueeze(lengths, [1])
    visits = planner.reshape(as_dtype(0 - ops.exp(through - likelihood), logs.dtype), (steps, picks.size))
    grad = planner.reshape(ops.index_add(ops.exp(logs), picks, visits, 1), logits.shape)
    grad = ops.where(running & fits & ops.not_equal(likelihood, -math.inf), grad, 0)
    return conformed(planner, [ops.where(fits, 0 - likelihood, 0), grad], out)
