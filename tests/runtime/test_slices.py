"""A batch that is run slice by slice gives the bits that it gives whole."""

import numpy as np
import pytest

from tests.support.compare import assert_same
from tests.support.programs import trace, with_layout
from yuloh._engine.ops import ops
from yuloh._engine.ops.sampling import Make
from yuloh._engine.runtime import Session
from yuloh._engine.runtime.cpu import CpuBackend, plan
from yuloh._engine.runtime.planning.planner import Planner
from yuloh._engine.runtime.planning.regions import Partitioner
from yuloh._engine.runtime.planning.views import Buffer, View, strides_of
from yuloh._engine.runtime.session import optimised

make = Make("slices")
FIRST, SQUARE, DEPTHWISE = make([32, 3, 3, 3]) / 4, make([32, 32, 3, 3]) / 8, make([32, 1, 3, 3])
BY_SAMPLE = make([4, 1, 1, 1])


class Whole(CpuBackend):
    compile_piece = None


@pytest.fixture
def repeats(monkeypatch):
    """The number of slices of each repeated plan."""
    counts, original = [], Planner.repeat

    def repeat(planner, plan, slices, *rest):
        counts.append(slices)
        original(planner, plan, slices, *rest)

    monkeypatch.setattr(Planner, "repeat", repeat)
    return counts


def stem(x):
    x = ops.relu(ops.conv2d(x, FIRST, (2, 2), (1, 1)))
    x = ops.tanh(ops.conv2d(x, SQUARE, (1, 1), (1, 1)))
    return ops.conv2d(x, DEPTHWISE, (1, 1), (1, 1), groups=32)


def branches(x, y):
    """Its results are a view of an input, two views of one buffer, and a tensor that is also read later."""
    first, _ = ops.split(y, [1, 2], 1)
    z = stem(x + y)
    left, right = ops.split(z * ops.pool2d(z, (1, 1), pooling_type="avg", global_pooling=True), [8, 24], 1)
    joined = ops.softmax(ops.concat([right, left], 1), 1)
    return first, left, right, z, ops.mean(joined, [0]) + ops.sum(z, [0])


def both_ways(function, inputs, threads):
    graph = trace(function, *inputs)
    return [Session(graph, backend=kind(threads)).run(inputs) for kind in (CpuBackend, Whole)]


def assert_same_bits(sliced, whole):
    for got, expected in zip(sliced, whole, strict=True):
        np.testing.assert_array_equal(got, expected)


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 2, 3, 1), (1, 2, 0, 3)])
@pytest.mark.parametrize(
    ("batch", "side", "threads", "slices"), [(6, 66, 2, 6), (5, 66, 1, 5), (24, 33, 3, 6)]
)
def test_slices_match_the_whole_batch(repeats, order, batch, side, threads, slices):
    inputs = [with_layout(make([batch, 3, side, side]), order), make([batch + 1, 3, side, side])[1:]]
    assert_same_bits(*both_ways(branches, inputs, threads))
    assert repeats == [slices]


def test_a_long_batch_is_cut_into_segments(repeats, monkeypatch):
    monkeypatch.setattr(plan, "_SEGMENT_CYCLES", 1e6)
    assert_same_bits(*both_ways(lambda x: [stem(x)], [make([7, 3, 66, 66])], 2))
    assert repeats == [7]


MIXERS = {
    "softmax": lambda x: ops.softmax(x, 0),
    "softmax_from_the_end": lambda x: ops.softmax(x, -4),
    "concat": lambda x: ops.concat([x, x], 0),
    "constant_by_sample": lambda x: x * BY_SAMPLE,
    "mean": lambda x: x - ops.mean(x, [0]),
    "filter": lambda x: ops.conv2d(x, x),
}


@pytest.mark.parametrize("mixer", MIXERS)
def test_slicing_stops_where_samples_meet(repeats, mixer):
    x = make([4, 3, 66, 66])
    graph = trace(lambda x: [ops.relu(MIXERS[mixer](ops.pool2d(stem(x), (2, 2), (2, 2))))], x)
    expected = Session(graph, reference=True).run([x])[0]
    assert_same(Session(graph, 2).run([x])[0], expected, 1e-4)
    assert repeats == [4]


def test_an_input_that_is_broadcast_over_the_batch_is_not_sliced(repeats):
    assert_same_bits(*both_ways(branches, [make([4, 3, 66, 66]), make([1, 3, 66, 66])], 2))
    assert not repeats


def test_an_error_names_the_whole_batch():
    session = Session(trace(lambda x: [stem(x)], make([4, 3, 66, 66])), 2)
    with pytest.raises(ValueError, match=r"\[4, 5, 66, 66\]"):
        session.run([make([4, 5, 66, 66])])


def test_an_input_that_runs_backwards_is_read_where_it_lies():
    """An exported library plans all its regions as one, so a region may get a flipped view."""
    x, backend = make([4, 6, 66, 66]), CpuBackend(2)
    graph = trace(lambda x: [stem(ops.split(x, [3, 3], 1)[1])], x)
    block = optimised(graph.body, backend)
    (region,), planner = Partitioner(block, backend).steps(block), backend.planner()
    flipped = x[:, ::-1]
    views = {block.args[0]: View(x.shape, x.dtype, Buffer(slot=1), strides_of(flipped), 5 * 66 * 66)}
    region.plan_into(planner, views)
    (got,) = backend.compile(planner, 1, [views[block.results[0]]]).run([x], backend.workspace())
    assert_same(got, Session(graph, reference=True).run([flipped])[0], 1e-4)
