import numpy as np
import pytest

import yuloh as paddle
from tests.support.programs import trace
from yuloh._engine.ops import ops
from yuloh._engine.runtime import Session


@pytest.mark.parametrize("create_graph", [False, True])
def test_an_empty_batch_teaches_batch_norm_nothing(create_graph):
    layer = paddle.nn.BatchNorm2D(2)
    (grad,) = paddle.grad(layer(paddle.zeros([0, 2, 3, 3])).sum(), layer.weight, create_graph=create_graph)
    assert grad.tolist() == layer._mean.tolist() == [0, 0]
    assert layer._variance.tolist() == pytest.approx([1, 1])


def test_a_graph_of_open_sizes_tells_an_empty_batch_when_it_runs():
    x, stored = np.full((4, 2), 5, "float32"), np.ones(2, "float32")
    session = Session(trace(lambda x: ops.batch_norm(x, stored, stored, momentum=0.5)[1:3], x))
    assert np.array(session.run([x])).tolist() == [[3, 3], [0.5, 0.5]]
    assert np.array(session.run([x[:0]])).tolist() == [[1, 1], [1, 1]]
