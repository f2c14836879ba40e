"""Tensors on the device: where results land, what shares memory, and when the host waits."""

import copy

import numpy as np
import pytest

import yuloh as paddle
from tests.gpu.devices import waits_of
from tests.gpu.tensors import DATA, assert_holds, on_gpu
from yuloh import nn

pytestmark = [pytest.mark.usefixtures("gpu"), pytest.mark.filterwarnings("error:.* has no GPU kernel")]


def test_new_tensors_are_on_the_selected_device():
    assert paddle.set_device("gpu") == paddle.CUDAPlace(0) and paddle.get_device() == "gpu:0"
    assert_holds(paddle.to_tensor(DATA), DATA)
    assert_holds(paddle.ones([50, 3]), np.ones((50, 3)))
    assert_holds(paddle.ones([3], device="cpu"), np.ones(3), "cpu")
    assert_holds(paddle.to_tensor(DATA, place="cpu") * 2, DATA * 2, "cpu")
    assert "place=Place(gpu:0)" in repr(paddle.zeros([2]))


def test_an_op_runs_where_any_input_is():
    assert_holds(paddle.to_tensor(DATA) + on_gpu(), 2 * DATA)
    assert_holds(paddle.zeros_like(on_gpu()), 0 * DATA)
    assert_holds(on_gpu().cpu(), DATA, "cpu")
    assert_holds(paddle.to_tensor(DATA).to(on_gpu(DATA.astype("int64"))), DATA.astype("int64"))


def test_views_share_memory_whatever_their_alignment():
    x, expected = on_gpu(), DATA.copy()
    for data in (x, expected):
        data.reshape([-1])[1:][2:9:3] = -1.0
        data.transpose([2, 0, 1])[1, :, ::-1] = data[1, 2, 1:]
        data[0, 1:] = data[0, :2]
    assert_holds(x, expected)
    assert_holds(x[1, 1:, 1:] * 2, expected[1, 1:, 1:] * 2)
    copy = x.transpose([2, 0, 1]).reshape([-1])
    copy[0] = 100.0
    assert_holds(x, expected)


def test_a_small_tensor_has_memory_of_its_own():
    first, second = on_gpu([1.0, 2.0]), on_gpu([1.0, 2.0])
    first.add_(second)
    assert_holds(first, [2, 4])
    assert_holds(second + on_gpu([1.0, 2.0]), [2, 4])


def test_gradients_reach_each_leaf_on_its_own_device():
    host, there = paddle.to_tensor(DATA, stop_gradient=False), on_gpu(stop_gradient=False)
    for _ in range(2):
        ((host.cuda() * there).cpu() * host).sum().backward()
    assert_holds(host.grad, 4 * DATA * DATA, "cpu")
    assert_holds(there.grad, 2 * DATA * DATA)
    there.clear_grad()
    assert_holds(there.grad, 0 * DATA)


def test_a_bad_index_raises_when_the_host_next_waits():
    x = on_gpu()
    with pytest.raises(IndexError, match="7"):
        paddle.gather(x, on_gpu([0, 7])).numpy()
    assert_holds(paddle.gather(x, on_gpu([1, 0])), DATA[::-1])


def train(device, captured, steps, after_step=lambda: None):
    paddle.seed(0)
    net = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 4)).to(device)
    optimizer, x = paddle.optimizer.SGD(0.1, net.parameters()), paddle.to_tensor(DATA, place=device)
    forward, losses = paddle.jit.to_static(net, full_graph=True) if captured else net, []
    for _ in range(steps):
        losses.append(loss := ((forward(x) - x) ** 2).mean())
        loss.backward()
        optimizer.step()
        optimizer.clear_grad()
        after_step()
    return [loss.item() for loss in losses], net[0].weight


@pytest.mark.parametrize("captured", [False, True])
def test_training_follows_the_cpu_and_never_waits(gpu, captured):
    waits = []
    losses, weight = train("gpu", captured, 5, lambda: waits.append(waits_of(gpu)))
    expected = train("cpu", False, 5)
    np.testing.assert_allclose(losses, expected[0], rtol=1e-4)
    assert_holds(weight, expected[1].numpy())
    assert len(set(waits)) == 1


def test_copies_on_the_device_do_not_wait(gpu):
    x, waits = on_gpu(), waits_of(gpu)
    copies = [paddle.to_tensor(x, place="gpu"), copy.deepcopy(x), on_gpu([0.0]).copy_(x)]
    x.zero_()
    assert waits_of(gpu) == waits
    for tensor in copies:
        assert_holds(tensor, DATA)
