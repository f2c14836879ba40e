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


def _looped(paddle, step, *values):
    if paddle.in_dynamic_mode():  # where Paddle's while_loop would overwrite what backward needs
        return step(*step(*values))[-1]

    def body(count, *values):
        return [count + 1, *step(*values)]

    return paddle.static.nn.while_loop(lambda count, *_: count < 2, body, [paddle.zeros([]), *values])[-1]


def in_a_loop(paddle, hidden):
    return _looped(paddle, lambda value: [one_of_two_uses(paddle, value)], hidden)


def summed_in_a_loop(paddle, hidden):
    return _looped(paddle, lambda value, total: [value.tanh(), total + value], hidden, paddle.zeros([2, 4]))


def through_an_array(paddle, hidden):
    array = paddle.tensor.array_write(hidden.tanh(), first := paddle.zeros([1], "int64"))
    return paddle.tensor.array_read(array, first).reshape([2, 4]) * hidden


# Once it has loaded these, Paddle fails or loses a gradient. So we compare with the layer that it saved.
AS_UNSAVED = [in_a_loop, summed_in_a_loop, through_an_array]
CASES = [nothing, no_grad, flag, one_of_two_uses, splitting, one_part, joining, copying]
CASES += [in_a_branch, after_a_branch, *AS_UNSAVED]


def save(paddle, middle, prefix):
    class Net(paddle.nn.Layer):
        def __init__(self):
            super().__init__()
            self.first, self.last = paddle.nn.Linear(4, 4), paddle.nn.Linear(4, 3)

        def forward(self, x):
            return self.last(middle(paddle, self.first(x))) + paddle.sin(x).mean()

    paddle.jit.save(net := Net(), prefix, [paddle.static.InputSpec([None, 4])])
    return net


def gradients(paddle, layer):
    """Return the input's gradient and each parameter's, by shape. Zeros stand for none."""
    x = paddle.to_tensor(X, stop_gradient=False)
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
        net = save(paddle, case, prefix := str(Path(sys.argv[1], case.__name__)))
        np.savez(prefix, **gradients(paddle, net if case in AS_UNSAVED else paddle.jit.load(prefix)))
