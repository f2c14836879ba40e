"""A replayed graph passes gradients through each way of reading a tensor array."""

import numpy as np
import pytest

from yuloh._engine.capture.replay import replay
from yuloh._engine.eager import EagerTensor, gradients
from yuloh._engine.ir import Builder, TensorType, ops

X = np.arange(1.0, 7.0).reshape(2, 3)
# The array holds x * x, 3 * x and a constant. Each read comes with how often it takes the first two.
READS = {
    "read": (lambda array, one: ops.array_read(array, one), 0, 1),
    "constant": (lambda array, one: ops.array_read(array, 2) * ops.array_read(array, 0), 1, 0),
    "index": (lambda array, one: ops.slice_array_dense(array, [-3]), 1, 0),
    "popped": (lambda array, one: ops.array_pop(array, 1)[1], 0, 1),
    "left": (lambda array, one: ops.array_to_tensor(ops.array_pop(array, 1)[0], 0, False)[0], 1, 0),
    "stack": (lambda array, one: ops.array_to_tensor(ops.assign_array(array), -1, True)[0], 1, 1),
    "slice": (lambda array, one: ops.array_to_tensor(ops.slice_array(array, (one,), [9]), 1, False)[0], 0, 1),
}


@pytest.mark.parametrize("name", READS)
def test_gradient_through_an_array(name):
    read, squares, triples = READS[name]
    with Builder().active() as builder:
        x, one = (
            builder.argument(TensorType(X.shape, X.dtype)),
            builder.argument(TensorType((1,), np.dtype("int64"))),
        )
        array = ops.create_array()
        for position, item in [(2, ops.full(X.shape, 1, X.dtype)), (1, x * 100), (0, x * x), (one, x * 3)]:
            array = ops.array_write(array, item, position)
        builder.block.results = [read(array, one)]
    x, one = EagerTensor(X, needs_grad=True), EagerTensor(np.ones(1, np.int64))
    (out,), (untaped,) = (replay(builder.block, [given, one], {}) for given in (x, EagerTensor(X)))
    np.testing.assert_array_equal(out.data, untaped.data, strict=True)
    (grad,) = gradients([out], [x], [EagerTensor(np.ones(out.shape))])
    np.testing.assert_array_equal(grad.data, squares * 2 * X + triples * 3)
