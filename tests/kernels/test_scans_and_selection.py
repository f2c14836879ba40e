"""Scans, detection, selection, gathers and random draws against the reference, on seeded random shapes."""

import os

import numpy as np
import pytest

import yuloh as paddle
from tests.kernels.test_random_shapes import VECTORS, Draw, NativeOnly
from tests.support.programs import assert_paths_agree, trace, with_layout
from yuloh._engine.base import generator
from yuloh._engine.kernels.cpu.target import host
from yuloh._engine.ops import ops
from yuloh._engine.ops.recurrent import GATES
from yuloh._engine.runtime import Session
from yuloh._engine.runtime.cpu import recurrent, suppression
from yuloh._engine.runtime.planning.planner import Planner

SEEDS = range(int(os.environ.get("YULOH_TEST_SEEDS", 8)))


@pytest.fixture(params=SEEDS)
def draw(request, guard_mode):
    draw = Draw(request.param)
    draw.turn = (request.param + request.param // 4) % 4  # picks a variant; 16 seeds give each every width
    lanes, registers = VECTORS[request.param % len(VECTORS)]
    draw.target = host()._replace(lanes=lanes, registers=registers)
    draw.backend = NativeOnly(1 + request.param % 3, draw.target)
    return draw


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


def assert_identical(draw, function, *inputs):
    graph = trace(function, *inputs)
    expected = Session(graph, reference=True).run(inputs)
    for got, wanted in zip(Session(graph, backend=draw.backend).run(inputs), expected, strict=True):
        np.testing.assert_array_equal(got, wanted, strict=True)


def awkward(draw, data):
    """Return the data in some layout, with many ties and perhaps with numbers that are not finite."""
    data = np.round(data * draw.pick(1, 4, 1000)).astype("float32")
    for number in draw.pick((), (np.nan, np.inf, -np.inf)):
        data[draw.random.rand(*data.shape) < draw.pick(0.01, 0.01, 0.6)] = number
    return with_layout(data, draw.random.permutation(data.ndim))


def boxes(draw, *shape):
    """Some have no area, or less."""
    corner = draw.random.randn(*shape, 2) * draw.pick(1, 5)
    return awkward(draw, np.concatenate([corner, corner + draw.random.uniform(-0.2, 4, (*shape, 2))], -1))


@pytest.fixture
def suppressions(draw, monkeypatch):
    """Makes suppression use the draw's vector width, and checks that its kernel ran."""
    targets = []
    monkeypatch.setattr(suppression, "host", lambda: targets.append(draw.target) or draw.target)
    yield
    assert targets


def test_multiclass_nms(draw, suppressions):
    for _ in range(6):
        images, classes, count = draw.size(1, 2), draw.size(1, 5), draw.size(40, 120)
        limits = [draw.pick(-1, -1, draw.size(0, 3), draw.size(4, 150)) for _ in range(2)]
        threshold, eta = draw.pick(0.3, 0.5, 0.9, 0.0, -0.1), draw.pick(1.0, 0.9, 1.5)
        settings = draw.pick(0.0, -np.inf), *limits, threshold, draw.pick(True, False), eta, draw.size(-1, 2)
        if draw.pick(True, True, False):
            inputs, counts = (
                (boxes(draw, images, count), awkward(draw, draw.weights(images, classes, count))),
                None,
            )
        else:
            inputs = boxes(draw, count, classes), awkward(draw, draw.weights(count, classes))
            counts = np.array([count - 5, 0, 5], "int32")
        assert_identical(draw, lambda *inputs: ops.multiclass_nms3(*inputs, counts, *settings), *inputs)  # noqa: B023


def test_nms(draw, suppressions):
    assert_identical(
        draw, lambda x: [ops.nms(x, limit) for limit in (0.0, 0.25, 0.6)], boxes(draw, draw.size(32, 200))
    )


def test_proposals(draw, suppressions):
    anchors, size = (
        np.abs(np.nan_to_num(boxes(draw, 7, 6, 3), posinf=9, neginf=0)),
        np.full((1, 2), 5000, "float32"),
    )
    settings = 100, draw.pick(0, 20), 0.7, 0.0, draw.pick(1.0, 0.9), draw.pick(True, False)
    anchors[..., 2:] += anchors[..., :2] + 9

    def propose(scores, deltas):
        return ops.generate_proposals(scores, deltas, size, anchors, np.full_like(anchors, 0.1), *settings)

    assert_identical(draw, propose, draw.tensor(1, 3, 7, 6), draw.tensor(1, 12, 7, 6))


def test_eager_nms_is_tuned(monkeypatch):
    draw, targets = Draw(0), []
    x = boxes(draw, 100)
    expected = Session(trace(lambda x: ops.nms(x, 0.3), x), reference=True).run([x])[0]
    monkeypatch.setattr(suppression, "host", lambda: targets.append(1) or host())
    np.testing.assert_array_equal(ops.nms(paddle.to_tensor(x)._value, 0.3).data, expected)
    assert targets


def lines(draw, count):
    shape = [*draw.sizes(draw.size(0, 2), 1, 5), *draw.pick((), (draw.size(1, 20),), (draw.size(256, 600),))]
    shape.insert(axis := draw.size(0, len(shape)), count)
    return shape, axis - draw.pick(0, len(shape))


def test_argmax_and_argmin(draw):
    find, dtype = (ops.argmax, ops.argmin)[draw.turn % 2], ("int64", "int32")[draw.turn % 2]
    for count in (draw.size(1, 23), draw.size(24, 90), draw.size(24, 90)):
        (shape, axis), options = lines(draw, count), (draw.pick(True, False), draw.pick(False, False, True))
        x = draw.pick(awkward(draw, draw.weights(*shape)), draw.tensor(*shape))
        assert_identical(draw, lambda x: find(x, axis, *options, dtype), x)  # noqa: B023


def test_topk(draw):
    for count in (draw.size(1, 20), draw.size(20, 200)):
        (shape, axis), k = lines(draw, count), draw.pick(1, count, draw.size(1, count))
        x = awkward(draw, draw.weights(*shape))
        assert_identical(draw, lambda x: ops.topk(x, k, axis, draw.turn % 2 == 0), x)  # noqa: B023


def test_softmax_along_a_short_axis(draw):
    shape = [draw.size(1, 3), draw.size(128, 300), draw.size(2, 20)]
    shape.insert(axis := draw.size(0, 3), draw.size(1, draw.target.lanes - 1))
    softmax = (ops.softmax, ops.log_softmax)[draw.turn % 2]
    x = draw.tensor(*shape) if draw.turn < 2 else awkward(draw, draw.weights(*shape))
    assert_paths_agree(lambda x: softmax(x, axis), x, backend=draw.backend)


def test_random_draws_are_the_reference_ones(draw, monkeypatch):
    shape, seed = (draw.size(32, 90), draw.size(32, 300)), draw.pick(0, 0, 5, -3)
    p, (low, high) = draw.pick(0.0, 0.1, 0.5, 1.0), draw.pick((-1, 1), (0.3, 7.7), (1.0, 1.0000002))
    start = generator.State(draw.size(0, 2**31 - 2) ** 2, draw.pick(0, 12345, 2**64 - 77, 2**128 - 77))
    inputs = np.empty(shape, "float32"), np.array([draw.pick(0, 9)], "int32")

    def sample(x, seed_tensor):
        masks = ops.dropout_mask(x, None, p, seed), ops.dropout_mask(x, seed_tensor, p)
        return *masks, ops.uniform(shape, "float32", low, high, seed)

    results, graph = [], trace(sample, *inputs)
    for session in (Session(graph, reference=True), Session(graph, backend=draw.backend)):
        monkeypatch.setattr(generator.default_generator, "state", start)
        results.append([*session.run(inputs), *session.run(inputs), generator.default_generator.state])
    np.testing.assert_equal(*results)


def test_normal_draws_are_the_reference_ones_up_to_rounding(draw, monkeypatch):
    shape, seed = (4 * draw.size(300, 9000) + draw.turn,), draw.pick(0, 0, 5)
    mean, std = draw.pick((0.0, 1.0), (0.0, 0.02), (0.5, 3.0))
    a, b = draw.pick((-2.0, 2.0), (mean + std, np.inf), (-np.inf, -0.01), (-0.04, 0.04))

    def sample():
        truncated = ops.truncated_gaussian_random(shape, mean, std, seed, a, b)
        return ops.gaussian(shape, mean, std, seed, "float32"), truncated

    results, states, graph = [], [], trace(sample)
    for session in (Session(graph, reference=True), Session(graph, backend=draw.backend)):
        monkeypatch.setattr(generator.default_generator, "state", generator.State(3, 2**64 - 77))
        results.append([*session.run([]), *session.run([])])
        states.append(generator.default_generator.state)
    np.testing.assert_allclose(*results, rtol=1e-6, atol=1e-6 * mean)
    assert states[0] == states[1]


def test_eager_draws_follow_the_stream():
    paddle.seed(11)
    drawn = [paddle.rand([200, 100]).numpy() for _ in range(2)]
    kept = [paddle.nn.functional.dropout(paddle.ones([200, 100]), 0.25).numpy() != 0 for _ in range(2)]
    fractions = ((generator.words(generator.State(11), 80_000) >> np.uint64(12)) + 0.5) * 2.0**-52
    np.testing.assert_array_equal(np.ravel(drawn), fractions[:40_000].astype("float32"))
    np.testing.assert_array_equal(np.ravel(kept), fractions[40_000:] >= 0.25)


def test_box_decoding(draw):
    count, others, axis = draw.size(1, 40), draw.size(1, 3), draw.size(0, 1)
    variance, normalized = draw.pick(None, (), (0.1, 0.2, 0.3, 0.4)), draw.pick(True, False)

    def decode(priors, scales, deltas):
        scales = scales if variance is None else None
        return ops.box_coder(priors, scales, deltas, "decode_center_size", normalized, axis, variance or ())

    deltas = draw.tensor(*((count, others) if axis else (others, count)), 4)
    assert_paths_agree(decode, draw.tensor(count, 4), draw.tensor(count, 4), deltas, backend=draw.backend)


def test_yolo_decoding(draw):
    images, per_cell, classes, aware = draw.size(1, 2), draw.size(1, 3), draw.size(1, 25), draw.turn == 1
    x = draw.tensor(images, per_cell * (5 + classes + aware), *draw.sizes(2, 1, 9))
    sizes = draw.random.randint(50, 400, (images, 2)).astype("int32")
    options = (
        draw.sizes(2 * per_cell, 5, 90),
        classes,
        0.4,
        16,
        draw.turn != 2,
        draw.pick(1.0, 1.2),
        aware,
        0.3,
    )
    assert_paths_agree(lambda *inputs: ops.yolo_box(*inputs, *options), x, sizes, backend=draw.backend)


def test_prior_boxes_are_made_while_planning():
    draw = Draw(0)
    inputs = draw.tensor(1, 2, 3, 4), draw.tensor(1, 3, 30, 40)
    assert_identical(draw, lambda *maps: ops.prior_box(*maps, [4.0], [9.0], [2.0], [0.1] * 4), *inputs)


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


def test_gather(draw):
    dtype, rows = ("float32", "int64", "bool", "float16")[draw.turn], draw.size(1, 50)
    shape = [*draw.pick((), (3,)), rows, *draw.pick((), (draw.size(2, 20),))]
    x, axis = (draw.weights(*shape) * 2).astype(int).astype(dtype), int(shape[0] == 3 != rows)
    rows = shape[axis]
    index = draw.random.randint(-rows, rows, draw.size(1024, 9000)).astype(draw.pick("int32", "int64"))
    assert_identical(
        draw, lambda x, index: [ops.gather(x, index, axis), ops.gather(x, np.array([-1, 0]), axis)], x, index
    )


@pytest.mark.parametrize("stray", [5, -6, 2**63 - 1, -(2**63)])
@pytest.mark.parametrize("position", [0, 4095, 9998])
def test_the_first_stray_among_many_indices_is_named(stray, position):
    x, index = np.arange(5), np.zeros(10_000, "int64")
    index[position], index[-1] = stray, 77
    with pytest.raises(IndexError, match=rf"gather: index {stray} is out of range. It must be in \[-5, 5\)"):
        Session(trace(ops.gather, x, index)).run([x, index])
