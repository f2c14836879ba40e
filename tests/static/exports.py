"""Static programs to save for inference."""

import numpy as np

import yuloh as paddle
from yuloh import static


def convolutions():
    x = static.data("x", [None, 2, None, 5])
    hidden = static.nn.batch_norm(static.nn.conv2d(x, 4, 3, padding=1), "relu")
    hidden = paddle.nn.functional.dropout(hidden, 0.3).mean(2)
    return x, static.nn.fc(hidden.reshape([x.shape[0], 20]), 3, activation="softmax")


def control_flow():
    x, cell = static.data("x", [None, 2, None, 5]), paddle.nn.Linear(5, 5)
    chosen = static.nn.cond(paddle.shape(x)[0] > 2, lambda: cell(x), lambda: x * 2)
    _, state = static.nn.while_loop(
        lambda i, state: i < paddle.shape(x)[2],
        lambda i, state: [i + 1, paddle.tanh(cell(state))],
        [paddle.zeros([], "int64"), chosen],
    )
    return x, state


MODELS = {"convolutions": convolutions, "control_flow": control_flow}


def build(executor, name):
    """Train a model for a step. Return its input and output, two feeds, and what its test clone gives."""
    x, out = MODELS[name]()
    paddle.optimizer.SGD(0.1).minimize(out.square().mean())
    random = np.random.default_rng(0)
    feeds = [{"x": random.normal(size=(rows, 2, rows + 1, 5)).astype("float32")} for rows in (3, 1)]
    executor.run(static.default_startup_program())
    executor.run(feed=feeds[0])
    test = static.default_main_program().clone(for_test=True)
    return x, out, feeds, [executor.run(test, feed, [out])[0] for feed in feeds]
