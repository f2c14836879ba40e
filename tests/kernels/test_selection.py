"""Choosing among elements, by value or by index, against the reference on seeded random shapes."""

import numpy as np
import pytest

from tests.kernels.drawing import assert_identical, awkward, lines
from tests.support.programs import assert_paths_agree, trace
from yuloh._engine.ops import ops
from yuloh._engine.runtime import Session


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
