"""A small tensor on the test device, and a check of a tensor's place and elements."""

import numpy as np

import yuloh as paddle

DATA = np.arange(24, dtype=np.float32).reshape(2, 3, 4) / 8


def on_gpu(data=DATA, **named):
    return paddle.to_tensor(data, place="gpu", **named)


def assert_holds(tensor, expected, place="gpu:0"):
    assert str(tensor.place) == f"Place({place})"
    np.testing.assert_allclose(tensor.numpy(), expected, rtol=1e-5, atol=1e-6)
