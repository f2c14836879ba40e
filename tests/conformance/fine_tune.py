"""Under real Paddle, save layers that stop gradients, and what each one's gradients are once it is loaded:

python -m tests.conformance.fine_tune FOLDER
"""

import sys
from pathlib import Path

import numpy as np

X = np.linspace(-1, 2, 8, dtype="float32").reshape(2, 4)


def nothing(paddle, hidden):
    return paddle.tanh(hidden)


def no_grad(paddle, hidden):
    with paddle.no_grad():
        return paddle.tanh(hidden) * 2


def flag(paddle, hidden):
    stopped = paddle.tanh(hidden)
    stopped.stop_gradient = True
    return stopped


def one_of_two_uses(paddle, hidden):
    return no_grad(paddle, hidden) * hidden


def splitting(paddle, hidden):
    with paddle.no_grad():
        left, right = paddle.split(hidden, 2, 1)
    return paddle.concat([right, left], 1) * hidden


def one_part(paddle, hidden):
    left, right = paddle.split(hidden, 2, 1)
    left.stop_gradient = True
    return paddle.concat([right, left], 1)


def joining(paddle, hidden):
    with paddle.no_grad():
        mean = paddle.stack([hidden, hidden * 3]).mean(0)
    return mean * hidden


def copying(paddle, hidden):
    with paddle.no_grad():
        copy = hidden.clone()
    return copy * hidden


def in_a_branch(paddle, hidden):
    return paddle.static.nn.cond(
        hidden.sum() > -100, lambda: one_of_two_uses(paddle, hidden), lambda: hidden + 1
    )


def after_a_branch(paddle, hidden):
    chosen = paddle.static.nn.cond(hidden.sum() > -100, lambda: hidden * 2, lambda: hidden + 1)
    return no_grad(paddle, chosen) * chosen


CASES = [nothing, no_grad, flag, one_of_two_uses, splitting, one_part, joining, copying]
CASES += [in_a_branch, after_a_branch]


def save(paddle, middle, prefix):
    class Net(paddle.nn.Layer):
        def __init__(self):
            super().__init__()
            self.first, self.last = paddle.nn.Linear(4, 4), paddle.nn.Linear(4, 3)

        def forward(self, x):
            return self.last(middle(paddle, self.first(x))) + paddle.sin(x).mean()

    paddle.jit.save(Net(), prefix, [paddle.static.InputSpec([None, 4])])


def gradients(paddle, prefix):
    """Return the input's gradient and each parameter's, by shape. Zeros stand for none."""
    layer, x = paddle.jit.load(prefix), paddle.to_tensor(X, stop_gradient=False)
    layer.train()
    layer(x).square().sum().backward()
    return {
        str(tuple(item.shape)): np.zeros(item.shape) if item.grad is None else item.grad.numpy()
        for item in [x, *layer.parameters()]
    }


if __name__ == "__main__":
    import paddle

    paddle.seed(0)
    for case in CASES:
        save(paddle, case, prefix := str(Path(sys.argv[1], case.__name__)))
        np.savez(prefix, **gradients(paddle, prefix))
