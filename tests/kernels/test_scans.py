"""Recurrent scans and running sums against the reference, on seeded random shapes."""

import numpy as np
import pytest

from tests.kernels.drawing import Draw, assert_identical, lines
from tests.support.programs import assert_paths_agree, trace, with_layout
from yuloh._engine.ops import ops
from yuloh._engine.ops.recurrent import GATES
from yuloh._engine.runtime import Session
from yuloh._engine.runtime.cpu import recurrent
from yuloh._engine.runtime.planning.planner import Planner


def scan_sizes(draw):
    return (
        draw.size(1, 7),
        draw.pick(1, 2, draw.size(3, 30)),
        draw.pick(draw.size(1, 15), *draw.sizes(3, 16, 150)),
    )


def check_with_weight(draw, function, weight, *inputs):
    """A constant is packed while planning, and an input by a kernel."""
    if draw.pick(True, False):
        assert_paths_agree(lambda *inputs: function(weight, *inputs), *inputs, backend=draw.backend)
    else:
        assert_paths_agree(function, weight, *inputs, backend=draw.backend)


def test_rnn_scan(draw):
    mode, (steps, batch, units) = [*GATES][draw.turn], scan_sizes(draw)
    width, reverse = GATES[mode] * units, draw.pick(True, False)
    lengths = draw.random.randint(-1, steps + 2, batch).astype(draw.pick("int32", "int64"))
    has_lengths, has_cell = draw.pick(True, False), mode == "LSTM"

    def scan(weight, x, hidden, cell, bias, lengths):
        cell, lengths = cell if has_cell else None, lengths if has_lengths else None
        return ops.rnn_scan(x, hidden, cell, weight, bias, lengths, mode, reverse)[: 1 + has_cell]

    states = draw.tensor(batch, units), draw.tensor(batch, units)
    weight = draw.weights(width, units) / np.float32(units**0.5)
    check_with_weight(
        draw, scan, weight, draw.tensor(steps, batch, width), *states, draw.tensor(width), lengths
    )


def test_rnn_scan_back(draw):
    gates, (steps, batch, units) = (4, 3, 4, 1)[draw.turn], scan_sizes(draw)
    keeps, reverse = draw.turn in (1, 2), draw.pick(True, False)

    def scan(weight, slopes, grad, kept, *cells):
        results = ops.rnn_scan_back(grad, slopes, weight, kept if keeps else None, *cells, reverse=reverse)
        return results[: 3 + bool(cells)]

    others = [draw.tensor(steps, batch, units) for _ in range(5 if gates == 4 else 2)]
    others[1] = draw.pick(others[1], draw.tensor(steps, batch, 1))
    weight = draw.weights(gates * units, units) / np.float32((gates * units) ** 0.5)
    check_with_weight(draw, scan, weight, draw.tensor(steps, batch, gates, units), *others)


@pytest.mark.parametrize("batch", [1, 5, 40])
def test_a_scan_is_the_same_however_it_is_shared_and_cut(batch, monkeypatch):
    draw = Draw(0)
    weight, bias = draw.weights(1200, 300) / 20, draw.weights(1200)
    inputs = draw.weights(30, batch, 1200), draw.weights(batch, 300)
    graph = trace(lambda x, state: ops.rnn_scan(x, state, state, weight, bias, None, "LSTM"), *inputs)
    expected = Session(graph, 1).run(inputs)
    monkeypatch.setattr(recurrent, "_LAUNCH_CYCLES", 2e6)
    for threads in (2, 5):
        session = Session(graph, threads)
        for _ in range(2):
            np.testing.assert_array_equal(session.run(inputs), expected)


@pytest.mark.parametrize("link", ["none", "view", "computed"])
def test_two_scans_run_together_unless_one_needs_the_other(link, monkeypatch):
    draw = Draw(0)
    weight, bias = draw.weights(400, 100) / 10, draw.weights(400)

    def both(x, state):
        first = ops.rnn_scan(ops.tanh(x), state, state, weight, bias, None, "LSTM")[0]
        last = ops.index_select_strided(first, 29, 0)
        state = {"none": state, "view": last, "computed": ops.exp(last)}[link]
        return first, *ops.rnn_scan(ops.softmax(x), state, state, weight, bias, None, "LSTM", True)

    inputs = draw.weights(30, 5, 400), draw.weights(5, 100)
    graph, withdrawn, withdraw = trace(both, *inputs), [], Planner.withdraw
    expected = Session(graph, 1).run(inputs)
    monkeypatch.setattr(recurrent, "_LAUNCH_CYCLES", 1e6)
    monkeypatch.setattr(Planner, "withdraw", lambda *args: withdrawn.append(withdraw(*args)))
    for threads in (2, 4):
        np.testing.assert_array_equal(Session(graph, threads).run(inputs), expected)
    assert len(withdrawn) == 2 * (link == "none")


def test_cumsum(draw):
    (shape, axis), dtype = (
        lines(draw, draw.size(1, 30)),
        ("float32", "int64", "float64", "int32")[draw.turn],
    )
    x = with_layout((draw.weights(*shape) * 99).astype(dtype), draw.random.permutation(len(shape)))
    flatten, exclusive, reverse = (
        draw.pick(False, False, True),
        draw.pick(True, False),
        draw.pick(True, False),
    )
    assert_identical(draw, lambda x: ops.cumsum(x, 0 if flatten else axis, flatten, exclusive, reverse), x)
