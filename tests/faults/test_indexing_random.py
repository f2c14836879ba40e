"""Random indices against NumPy: reads, writes and both gradients, compiled and captured."""

import os

import numpy as np
import pytest

import yuloh as paddle
from tests.api.test_indexing import random_index

SEEDS = int(os.environ.get("YULOH_TEST_SEEDS", 20))
SHAPES = {"small": (3, 2, 4), "large": (9, 5, 8, 256)}


def of_open_sizes(function, inputs):
    specs = [paddle.static.InputSpec([None] * x.ndim, x.dtype) for x in inputs]
    return paddle.jit.to_static(function, specs, full_graph=True)


WAYS = {
    "eager": lambda function, inputs: function,
    "captured": lambda function, inputs: paddle.jit.to_static(function, full_graph=True),
    "open sizes": of_open_sizes,
}


@pytest.mark.parametrize(
    ("size", "way"),
    [("large", "eager"), ("large", "captured"), ("small", "captured"), ("small", "open sizes")],
)
@pytest.mark.parametrize("seed", range(SEEDS))
def test_reads_writes_and_gradients_follow_numpy(seed, size, way):
    random = np.random.RandomState(seed)
    index, data = random_index(random, SHAPES[size]), random.rand(*SHAPES[size]).astype(np.float32)
    # Arrays, and half of the integers, are arguments, so that a capture cannot know them.
    given = [
        at for at, item in enumerate(index) if type(item) is np.ndarray or (type(item) is int and seed % 2)
    ]
    values = np.asarray(random.rand(*data[index].shape), np.float32)

    def function(x, value, *tensors):
        own = tuple([tensors[given.index(at)] if at in given else item for at, item in enumerate(index)])
        written = x.clone()
        written[own] = value
        return x[own] * 1, written

    x, value = (paddle.to_tensor(item, stop_gradient=False) for item in (data, values))
    inputs = [x, value, *(paddle.to_tensor(index[at]) for at in given)]
    read, written = WAYS[way](function, inputs)(*inputs)
    np.testing.assert_array_equal(read.numpy(), data[index], str(index), strict=True)
    data[index] = values
    np.testing.assert_array_equal(written.numpy(), data, str(index))
    paddle.autograd.backward([read, written], [value.detach(), None])
    expected = np.ones(data.shape)
    expected[index] = 0
    np.add.at(expected, index, values)
    np.testing.assert_allclose(x.grad.numpy(), expected, 1e-5, err_msg=str(index))
    np.testing.assert_array_equal(value.grad.numpy(), np.ones(values.shape), str(index))
