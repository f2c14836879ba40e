"""Calls that Paddle 1.8.5 computes otherwise than later releases are respelled for it, or refused."""

import numpy as np
import pytest

from tests.formats.programs import Data
from tests.formats.written import Subject, graph_of
from yuloh._engine.base.errors import ExportError
from yuloh._engine.formats.program_desc import attribute_value, parse_program
from yuloh._engine.ir import Builder, ops, type_of
from yuloh._engine.ops.sampling import Make

make = Make("version 1")
MATRIX, COLUMN, ROW, IMAGE = make([2, 3], 1, 2), make([2, 1], 1, 2), make([3], 1, 2), make([1, 6, 5, 4])


def subject_of(function, *arrays):
    builder, feeds = Builder(), {f"in_{index}": Data(data) for index, data in enumerate(arrays)}
    with builder.active():
        inputs = [builder.argument(type_of(data.array), name) for name, data in feeds.items()]
        graph = graph_of(builder, inputs, [function(*inputs)])
    return Subject("call", lambda: (graph, feeds))


def written(function, *arrays):
    """Return the main block of a program that still gives the same here."""
    files = (subject := subject_of(function, *arrays)).files(1)
    subject.check(subject.read_back(files), 1)
    return parse_program(files[".pdmodel"]).blocks[0]


def attributes_of(block, type):
    op = next(op for op in block.ops if op.type == type)
    return {item.name: attribute_value(item) for item in op.attrs}


def shape_of(block, name):
    return next(list(item.type.dense.tensor.dims) for item in block.vars if item.name == name)


@pytest.mark.parametrize("x", [COLUMN, ROW])
@pytest.mark.parametrize("op", [ops.less_than, ops.elementwise_pow, ops.remainder], ids=str)
def test_a_smaller_first_input_is_broadcast(op, x):
    block = written(op, x, MATRIX)
    last = [item for item in block.ops if item.type != "fetch"][-1]
    assert shape_of(block, next(slot.vars[0] for slot in last.inputs if slot.name == "X")) == [2, 3]


def test_an_integer_remainder_takes_the_divisors_sign():
    block = written(ops.remainder, np.array([-7, 7]), np.array([2, -2]))
    assert [op.type for op in block.ops[2:5]] == ["elementwise_mod", "elementwise_add", "elementwise_mod"]


def test_infinity_is_not_given_as_text():
    attributes = attributes_of(written(lambda x: x + ops.full([2, 3], -np.inf), MATRIX), "fill_constant")
    assert (attributes["str_value"], attributes["value"]) == ("", -np.inf)


@pytest.mark.parametrize(("axes", "is_whole"), [([0, -1], True), ([0], False)])
def test_a_reduction_over_every_axis_says_so(axes, is_whole):
    assert attributes_of(written(lambda x: ops.sum(x, axes), MATRIX), "reduce_sum")["reduce_all"] == is_whole


def test_axes_are_plain():
    assert attributes_of(written(lambda x: ops.transpose(x, [-1, 0]), MATRIX), "transpose2")["axis"] == (1, 0)
    assert attributes_of(written(ops.unsqueeze, MATRIX, np.array([1], "int32")), "unsqueeze2")["axes"] == ()


def test_a_scalar_input_has_one_element():
    assert shape_of(written(ops.abs, make([])), "in_0") == [1]


def test_a_steep_slope_is_spelled_out():
    assert "leaky_relu" not in [op.type for op in written(lambda x: ops.leaky_relu(x, 3.0), IMAGE).ops]


def test_integers_are_cast_for_exp():
    assert [op.type for op in written(ops.exp, np.arange(3)).ops[1:3]] == ["cast", "exp"]


@pytest.mark.parametrize("op", [ops.logical_and, ops.logical_or, ops.logical_xor], ids=str)
def test_a_logical_op_broadcasts_only_its_second_input(op):
    block = written(op, np.array([[True], [False]]), np.array([True, False, True]))
    step = next(item for item in block.ops if item.type == op.name)
    assert shape_of(block, next(slot.vars[0] for slot in step.inputs if slot.name == "X")) == [2, 3]


def average(x, **settings):
    return ops.pool2d(x, [2, 2], [2, 2], exclusive=False, pooling_type="avg", **settings)


def test_whole_windows_are_averaged():
    assert not attributes_of(written(lambda x: average(x, paddings=[1, 1]), IMAGE), "pool2d")["exclusive"]


@pytest.mark.parametrize(
    ("function", "arrays", "reason"),
    [
        (lambda x: average(x, ceil_mode=True), [IMAGE], "cut short"),
        (lambda x: average(x, padding_algorithm="SAME"), [IMAGE], "cut short"),
        (lambda x, size: ops.yolo_box(x, size, [4, 4], 1)[0], [IMAGE, np.array([[8, 8]], "int32")], "square"),
        (
            lambda x: ops.trilinear_interp(
                x, (1, 2, 2), None, None, "NCDHW", 0, 0, 0, (), "trilinear", False, 0
            ),
            [IMAGE[None]],
            "one centred cell",
        ),
    ],
)
def test_another_result_is_refused(function, arrays, reason):
    with pytest.raises(ExportError, match=reason):
        subject_of(function, *arrays).files(1)
