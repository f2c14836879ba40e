"""The counts that `yuloh inspect` prints."""

import numpy as np
import pytest

from yuloh._engine.ir import Builder, Graph, type_of
from yuloh._engine.ops import ops
from yuloh._engine.runtime.costs import count_flops


def flops_of(function, *shapes):
    builder, data = Builder(), [np.ones(shape, np.float32) for shape in shapes]
    with builder.active():
        function(builder, *(builder.argument(type_of(array)) for array in data))
    return count_flops(Graph(builder.block, [], []), data)


@pytest.mark.parametrize(
    ("name", "shapes", "options", "multiply_adds"),
    [
        ("matmul", [(5, 2, 3), (3, 4)], {}, 5 * 2 * 4 * 3),
        ("matmul", [(3, 2), (4, 3)], {"transpose_x": True, "transpose_y": True}, 2 * 4 * 3),
        ("matmul", [(7,), (7,)], {"transpose_x": True}, 7),
        ("conv2d", [(2, 4, 9, 9), (6, 2, 3, 3)], {"strides": (2, 2), "groups": 2}, 2 * 6 * 4 * 4 * 2 * 9),
        ("depthwise_conv2d", [(1, 4, 5, 5), (4, 1, 3, 3)], {"groups": 4}, 4 * 3 * 3 * 9),
        ("conv2d_transpose", [(1, 4, 5, 5), (4, 3, 2, 2)], {"strides": (2, 2)}, 4 * 5 * 5 * 3 * 4),
        ("conv3d", [(1, 2, 3, 3, 3), (5, 2, 2, 2, 2)], {}, 5 * 8 * 2 * 8),
    ],
)
def test_an_op_costs_twice_its_multiply_adds(name, shapes, options, multiply_adds):
    def model(builder, *values):
        ops.relu(getattr(ops, name)(*values, **options))

    assert flops_of(model, *shapes) == {name: 2 * multiply_adds}


def test_a_recurrent_layer_costs_both_of_its_products():
    def model(builder, x, state, *weights):
        ops.rnn(x, [state], list(weights), None, input_size=3, hidden_size=4, mode="GRU", is_test=True)

    shapes = (5, 2, 3), (1, 2, 4), (12, 3), (12, 4), (12,), (12,)
    assert flops_of(model, *shapes) == {"rnn": 2 * 5 * 2 * 12 * (3 + 4)}


def test_a_loop_costs_what_its_iterations_do():
    def model(builder, x):
        def body(x):
            x = ops.matmul(x, builder.constant(np.ones((2, 2), np.float32)))
            return ops.less_than(ops.max(x), builder.constant(np.array(8, np.float32))), x

        builder.loop(builder.constant(np.array(True)), [x], body)

    assert flops_of(model, (1, 2)) == {"matmul": 3 * 2 * 4}
