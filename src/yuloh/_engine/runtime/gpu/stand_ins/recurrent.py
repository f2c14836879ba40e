"""Stand-ins for a recurrent layer and its gradient: a product and a few elementwise kernels for each step."""

from __future__ import annotations

from typing import Any

from ....base.dtypes import BOOL
from ....formats import substitutes
from ....ir import TensorType, ops
from ....kernels import lang
from ....kernels.lang import Expr
from ...planning.stand_ins import as_dtype
from ...planning.views import View
from ..planner import GpuPlanner
from .planner import STAND_INS, counted_to, mapped


def _at(x: View, index: int, axis: int = 0) -> View:
    x = x.moved(axis, 0)
    return x.restrided(x.shape[1:], x.strides[1:], index * x.strides[0])


def _sigmoid(x: Expr) -> Expr:
    return 1 / (1 + lang.exp(-x))


def _advance(running: Expr, before: Expr, *terms: Expr, part: str) -> Expr:
    """Return a new state. Each gate has three terms: the input's share, the state's, and the bias."""
    given, kept = terms[::3], [share + bias for share, bias in zip(terms[1::3], terms[2::3], strict=True)]
    gates = [first + second for first, second in zip(given, kept, strict=False)]
    if part == "cell":
        after = _sigmoid(gates[1]) * before + _sigmoid(gates[0]) * lang.tanh(gates[2])
    elif part == "LSTM":
        after = _sigmoid(gates[0]) * lang.tanh(terms[-1])  # the last term is the new cell
    elif part == "GRU":
        candidate = lang.tanh(given[2] + _sigmoid(gates[0]) * kept[2])
        after = (before - candidate) * _sigmoid(gates[1]) + candidate
    else:
        after = lang.tanh(gates[0]) if part == "RNN_TANH" else lang.maximum(gates[0], 0)
    return lang.where(running, after, before)


@STAND_INS.add("rnn_scan")
def rnn_scan(
    planner: GpuPlanner,
    out: tuple[TensorType, TensorType | None],
    x: View,
    first_hidden: View,
    first_cell: View | None,
    weight: View,
    bias: View,
    sequence_length: View | None,
    mode: str,
    reverse: bool,
) -> tuple[View, View | None]:
    (steps, batch, size), dtype = out[0].shape, x.dtype
    hiddens, cells = planner.allocate(*out[0]), None if out[1] is None else planner.allocate(*out[1])
    hidden, cell = as_dtype(first_hidden, dtype), first_cell
    columns, bias = planner.dense(as_dtype(weight, dtype).moved(0, 1)), as_dtype(bias, dtype)
    if sequence_length is None:
        running = ops.full((), True, BOOL).restrided((steps, 1, 1), (0, 0, 0))
    else:
        times = planner.reshape(counted_to(planner, steps), (steps, 1, 1))
        running = ops.less_than(times, as_dtype(planner.reshape(sequence_length, (batch, 1)), times.dtype))
    for time in range(steps)[:: -1 if reverse else 1]:
        shares, now = (_at(x, time), ops.matmul(hidden, columns), bias), _at(running, time)
        terms = [share.narrowed(-1, start, size) for start in range(0, x.shape[2], size) for share in shares]
        if cells is not None and cell is not None:
            inputs = [now, as_dtype(cell, dtype), *terms[:9]]
            cell = mapped(planner, _advance, inputs, _at(cells, time), part="cell")
            terms = [*terms[9:], cell]
        hidden = mapped(planner, _advance, [now, hidden, *terms], _at(hiddens, time), part=mode)
    return hiddens, cells


def _sum_of_products(*terms: Expr) -> Expr:
    """Multiply the terms in pairs, and add those up with a last one that has no partner."""
    first, *rest = (x * y for x, y in zip(terms[::2], terms[1::2], strict=False))
    return sum([*rest, *terms[len(terms) // 2 * 2 :]], first)


def _total(carried: Expr, given: Expr, later: Expr, kept: Expr) -> Expr:
    return carried + later * kept + given


@STAND_INS.add("rnn_scan_back")
def rnn_scan_back(
    planner: GpuPlanner,
    out: tuple[TensorType, ...],
    hidden_grad: View,
    slopes: View,
    weight: View,
    kept: View | None,
    cell_grad: View | None,
    shown: View | None,
    forget: View | None,
    reverse: bool,
) -> tuple[View | None, ...] | None:
    dtype, (steps, batch, count, size) = hidden_grad.dtype, slopes.shape
    if any(
        view is not None and view.dtype != dtype for view in (slopes, weight, kept, cell_grad, shown, forget)
    ):
        return None
    gates, totals = planner.allocate(*out[0]), planner.allocate(*out[1])
    # What the later steps hand back: a product, and pairs of factors for the state and for the cell.
    carried = zero = ops.full((), 0, dtype)
    by_state = by_cell = [zero, zero]
    for time in range(steps)[:: 1 if reverse else -1]:
        total = mapped(planner, _total, [carried, _at(hidden_grad, time), *by_state], _at(totals, time))
        own, slope = _at(gates, time), _at(slopes, time)
        parts = [(0, count, total)]
        if cell_grad is not None and shown is not None and forget is not None:
            terms = [*by_cell, total, _at(shown, time), _at(cell_grad, time)]
            cell = mapped(planner, _sum_of_products, terms, dtype)
            parts, by_cell = [(0, 3, cell), (3, 1, total)], [cell, _at(forget, time)]
        for start, length, factor in parts:
            terms = [slope.narrowed(1, start, length), planner.reshape(factor, (batch, 1, size))]
            mapped(planner, _sum_of_products, terms, own.narrowed(1, start, length))
        carried = ops.matmul(planner.reshape(own, (batch, count * size)), weight)
        by_state = by_state if kept is None else [total, _at(kept, time)]
    first_cell = None if forget is None else ops.expand(ops.multiply(*by_cell), (batch, size))
    return gates, totals, mapped(planner, _sum_of_products, [*by_state, carried], dtype), first_cell


@STAND_INS.add("lstm_unit")
def lstm_unit(planner: GpuPlanner, out: Any, **args: Any) -> Any:
    return substitutes.lstm_unit(**args)
