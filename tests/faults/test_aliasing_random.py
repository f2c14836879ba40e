"""Random views, copies and writes, beside NumPy arrays that share memory by the rules in docs/tensors.md."""

import operator
import os

import numpy as np
import pytest

import yuloh as paddle
from yuloh.nn import functional as F

pytestmark = pytest.mark.filterwarnings("ignore:.*to_static")  # a write to aliases runs eagerly

SEEDS = int(os.environ.get("YULOH_TEST_SEEDS", 12))
MULTIPLY = paddle.jit.to_static(lambda x, y: x * y)


def reshaped_in_place(x):
    return x.reshape_([x.shape[-1], -1])


def reversed_axes(x):
    return [*range(x.ndim)][::-1]


# Each takes a tensor, and the same for an array.
MAKERS = {
    "slice": (lambda x: x[..., 1:] if x.shape[-1] > 2 else x[:],) * 2,
    "every other": (lambda x: x[::2],) * 2,
    "backwards": (lambda x: x[..., ::-1],) * 2,
    "row": (lambda x: x[0] if x.ndim > 2 else x[None],) * 2,
    "transpose": (lambda x: x.transpose(reversed_axes(x)),) * 2,
    "reshape": (lambda x: x.reshape([x.shape[0], -1]),) * 2,
    "detach": (paddle.Tensor.detach, np.ndarray.view),
    "data": (lambda x: x.data, np.ndarray.view),
    "same dtype": (lambda x: x[:].astype(x.dtype), np.ndarray.view),
    "dlpack": (paddle.from_dlpack, np.ndarray.view),
    "clone": (paddle.clone, np.ndarray.copy),
    "cast": (lambda x: x.cast(x.dtype), np.ndarray.copy),
    "expand": (lambda x: x.expand(x.shape), np.ndarray.copy),
    "split": (lambda x: x.split(1)[0], np.ndarray.copy),
    "concat": (lambda x: paddle.concat([x]), np.ndarray.copy),
    "flip": (lambda x: x.flip(0), lambda x: x[::-1].copy()),
    "+=": (lambda x: operator.iadd(x, 1), lambda x: (x + 1).copy()),
    "* 1": (lambda x: x * 1, np.ndarray.copy),
    "channels last": (lambda x: F.max_pool2d(x, 1) if x.ndim == 4 else x.clone(), np.ndarray.copy),
    "captured": (paddle.jit.to_static(lambda x: x.transpose(reversed_axes(x)) + 0), lambda x: x.T.copy()),
}


def stepped(x, y):
    x = x.detach().requires_grad_()
    paddle.optimizer.SGD(1.0, [x]).apply_gradients([(x, y)])


def through_dlpack(x, y):
    np.from_dlpack(x)[...] = y.numpy()


def by_rows(x, y):
    x[paddle.arange(len(x))] = y


# Each writes to x from y, which may overlap it. The second function gives the new elements.
WRITES = {
    "x[:] = y": (lambda x, y: x.__setitem__(..., y), lambda x, y: y),
    "x[rows] = y": (by_rows, lambda x, y: y),
    "set_value": (paddle.Tensor.set_value, lambda x, y: y),
    "copy_": (paddle.Tensor.copy_, lambda x, y: y),
    "assign": (lambda x, y: paddle.assign(y, x), lambda x, y: y),
    "dlpack": (through_dlpack, lambda x, y: y),
    "subtract_": (paddle.Tensor.subtract_, np.subtract),
    "out=": (lambda x, y: paddle.maximum(x, y, out=x), np.maximum),
    "index_add_": (lambda x, y: x.index_add_(paddle.arange(len(x)), 0, y), np.add),
    "clip_": (lambda x, y: x.clip_(-3, 3), lambda x, y: x.clip(-3, 3)),
    "fill_": (lambda x, y: x[..., 0].fill_(2), lambda x, y: np.where(np.arange(x.shape[-1]), x, 2)),
    "step": (stepped, np.subtract),
    "captured": (paddle.jit.to_static(lambda x, y: x.subtract_(y).sum()), np.subtract),
}

# Each changes the handle alone. The second function gives the array that it then stands for.
REBINDINGS = {
    "cast_": (lambda x: x.cast_("float64").cast_("float32"), np.ndarray.copy),
    "reshape_": (reshaped_in_place, lambda x: x.reshape([x.shape[-1], -1])),
    "unsqueeze_": (lambda x: x.unsqueeze_(0).squeeze_(0), np.ndarray.view),
    "data =": (lambda x: setattr(x, "data", x + 1), lambda x: (x + 1).copy()),
}


def gradient_is_right_or_refused(loss, weight, expected):
    try:
        loss.backward()
    except RuntimeError as error:
        assert "changed in place" in str(error)
    else:
        np.testing.assert_array_equal(weight.grad.numpy(), expected)


@pytest.mark.parametrize("shape", [(2, 3, 4, 4), (2, 16, 32, 32)], ids=["small", "large"])
@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_tensor_follows_its_array(seed, shape):
    random = np.random.RandomState(seed)
    first = random.randint(-9, 9, shape).astype(np.float32)
    pairs, history, losses = [(paddle.to_tensor(first), first)], [], []

    def pick(items):
        return [*items][random.randint(len(items))]

    for _ in range(30):
        (x, array), kind = pairs[place := random.randint(len(pairs))], random.rand()
        if kind < 0.45:
            make, model = MAKERS[name := pick(MAKERS)]
            pairs.append((make(x), model(array)))
        elif kind < 0.8:
            y, source = pick([pair for pair in pairs if pair[1].shape == array.shape])
            y, source = pick([(y, source), (y[::-1], source[::-1])])
            write, model = WRITES[name := pick(WRITES)]
            write(x, y)
            array[...] = model(array.copy(), source.copy())
            losses *= name != "dlpack"  # nothing can see such a write
        elif kind < 0.9:
            change, model = REBINDINGS[name := pick(REBINDINGS)]
            change(x)
            pairs[place] = x, model(array)
        else:
            name, weight = "saved", paddle.ones(x.shape, requires_grad=True)
            losses.append((pick([paddle.multiply, MULTIPLY])(x, weight).sum(), weight, array.copy()))
        history.append((name, place))
        for tensor, expected in pairs:
            assert np.array_equal(tensor.numpy(), expected), str(history)
    for loss in losses:
        gradient_is_right_or_refused(*loss)
