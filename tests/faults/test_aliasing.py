"""A write is seen by whatever reads the tensor later, and by nothing that read it before."""

import numpy as np
import pytest

import yuloh as paddle
from tests.static.conftest import executor  # noqa: F401
from yuloh import nn, static
from yuloh.distributed.fleet.utils import recompute
from yuloh.nn import functional as F


def halving_step(weight):
    weight.grad = weight.detach() / 2
    paddle.optimizer.SGD(1.0, [weight]).step()
    weight.clear_gradient(False)


def captured_step(weight):
    weight.grad, optimizer = weight.detach() / 2, paddle.optimizer.SGD(1.0, [weight])
    paddle.jit.to_static(lambda: optimizer.step(), full_graph=True)()
    weight.clear_gradient(False)


def through_dlpack(weight):
    np.from_dlpack(weight.detach())[...] /= 2


def state_loaded(weight):
    holder = nn.Layer()
    holder.weight = weight
    holder.set_state_dict({"weight": weight.numpy() / 2})


# Each halves a parameter.
WRITES = {
    "scale_": lambda weight: weight.scale_(0.5),
    "setitem": lambda weight: weight.__setitem__(..., weight / 2),
    "assign": lambda weight: paddle.assign(weight / 2, weight),
    "view": lambda weight: weight.reshape([-1]).scale_(0.5),
    "data": lambda weight: weight.data.scale_(0.5),
    "from_dlpack": lambda weight: paddle.from_dlpack(weight.detach()).scale_(0.5),
    "data =": lambda weight: setattr(weight, "data", weight / 2),
    "set_value": lambda weight: weight.set_value(weight.numpy() / 2),
    "set_value of a view": lambda weight: weight[:].set_value(weight.numpy() / 2),
    "copy_": lambda weight: weight.copy_(weight / 2),
    "set_state_dict": state_loaded,
    "step": halving_step,
    "captured step": captured_step,
    "captured scale_": lambda weight: paddle.jit.to_static(lambda: weight.scale_(0.5), full_graph=True)(),
    "dlpack": through_dlpack,
}
# Programs count on these between forward and backward, as a GAN's steps do.
ALLOWED = ["data =", "set_value", "set_value of a view", "copy_", "step", "captured step"]


class Product(paddle.autograd.PyLayer):
    @staticmethod
    def forward(context, x, weight):
        context.save_for_backward(weight)
        return x * weight

    @staticmethod
    def backward(context, grad):
        return grad * context.saved_tensor()[0], None


READERS = {
    "multiply": paddle.multiply,
    "matmul": lambda x, weight: x @ weight.T,
    "view": lambda x, weight: x[:, ::2] * weight[:, ::2],
    "clip": lambda x, weight: x * weight.clip(0.3, 0.9),
    "cross_entropy": lambda x, weight: F.cross_entropy(weight, paddle.arange(len(x))) * x,
    "captured": lambda x, weight: paddle.jit.to_static(lambda x: x @ weight.T, full_graph=True)(x),
    "PyLayer": Product.apply,
    "recompute": lambda x, weight: recompute(lambda x: x * weight, x),
}


@pytest.mark.parametrize("size", [4, 128])
@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("write", [name for name in WRITES if name != "dlpack"])
def test_backward_uses_the_old_elements_or_raises(write, reader, size):
    paddle.seed(0)
    x, weight = paddle.rand([size, size]).requires_grad_(), nn.Parameter(paddle.rand([size, size]))
    expected = paddle.grad(READERS[reader](x, weight).sum(), [x, weight], allow_unused=True)
    loss = READERS[reader](x, weight).sum()
    with paddle.no_grad():
        WRITES[write](weight)
    try:
        grads = paddle.grad(loss, [x, weight], allow_unused=True)
    except RuntimeError as error:
        assert "changed in place" in str(error)
        assert write not in ALLOWED or reader == "recompute" or (write, reader) == ("data =", "PyLayer")
        return
    for got, wanted in zip(grads, expected, strict=True):
        if wanted is not None:
            np.testing.assert_allclose(got.numpy(), wanted.numpy(), 1e-5)


def test_an_earlier_write_is_not_forgotten_after_set_value():
    x, weight = paddle.ones([2]), paddle.ones([2], requires_grad=True)
    loss = (x * weight).sum()
    x.scale_(2).set_value(paddle.zeros([2]))
    with pytest.raises(RuntimeError, match="changed in place"):
        loss.backward()


def test_a_tensor_that_is_saved_again_and_again_keeps_few_traces():
    x, weight = paddle.ones([2]), paddle.ones([2], requires_grad=True)
    kept = (x * weight).sum()
    for _ in range(1000):
        x * weight
    assert len(x._value.storage.readers) < 100
    x.set_value(paddle.zeros([2]))
    assert paddle.grad(kept, weight)[0].tolist() == [1, 1]


def test_a_step_between_forward_and_backward_is_the_same_when_captured():
    def function():
        out = x * weight
        (weight * 3).backward()
        optimizer.step()
        out.backward()

    for run in (function, paddle.jit.to_static(function, full_graph=True)):
        x, weight = (paddle.to_tensor(value, stop_gradient=False) for value in (1.0, 2.0))
        optimizer = paddle.optimizer.SGD(1.0, [weight])
        run()
        assert (x.grad.item(), weight.item()) == (2, -1)


def test_a_gradient_may_overlap_its_parameter():
    x = paddle.arange(100.0)
    weight = x[1:].requires_grad_()
    paddle.optimizer.SGD(1.0, [weight]).apply_gradients([(weight, x[:-1])])
    assert (weight == 1).all()


def test_a_state_dict_may_swap_a_layers_own_tensors():
    layer = nn.LayerNorm(2)
    layer.set_state_dict({"weight": layer.bias, "bias": layer.weight})
    assert (layer.weight.tolist(), layer.bias.tolist()) == ([0, 0], [1, 1])


def network():
    """Each weight is packed, transformed or folded in its own way."""
    paddle.seed(0)
    layers = nn.Conv2D(32, 32, 3), nn.BatchNorm2D(32), nn.Conv2D(32, 32, 3, groups=32), nn.Flatten()
    return nn.Sequential(*layers, nn.Linear(32 * 20 * 20, 8)).eval()


def loaded(net, image, folder):
    paddle.jit.save(net, folder / "net", [static.InputSpec(image.shape)])
    return paddle.jit.load(folder / "net")


MODELS = {
    "eager": lambda net, image, folder: net,
    "to_static": lambda net, image, folder: paddle.jit.to_static(net, full_graph=True),
    "jit.load": loaded,
}


@pytest.mark.parametrize("kind", MODELS)
def test_a_write_reaches_weights_that_were_packed(kind, tmp_path):
    image = paddle.rand([2, 32, 24, 24])
    model = MODELS[kind](network(), image, tmp_path)
    with paddle.no_grad():
        for name, write in WRITES.items():
            before = [model(image) for _ in range(3)][-1]
            for weight in model.parameters():
                if not weight.stop_gradient:
                    write(weight)
            twin = network()
            for _ in range([*WRITES].index(name) + 1):
                for weight in twin.parameters():
                    weight.scale_(1 if weight.stop_gradient else 0.5)
            expected = twin(image).numpy()
            assert not np.allclose(before.numpy(), expected, 0.1, 0), name
            for _ in range(3):
                np.testing.assert_allclose(
                    model(image).numpy(), expected, 0, 1e-3 * abs(expected).max(), name
                )


def set_in_scope(program, weight, value):
    static.global_scope().find_var(weight.name).get_tensor().set(value, paddle.CPUPlace())


STATIC_WRITES = [
    set_in_scope,
    lambda program, weight, value: weight.set_value(value),
    lambda program, weight, value: program.set_state_dict({weight.name: value}),
    lambda program, weight, value: static.set_program_state(program, {weight.name: value}),
]
FEED = {"x": np.eye(128, dtype=np.float32)}


def linear_program(executor):  # noqa: F811
    x, layer = static.data("x", [128, 128]), nn.Linear(128, 128, bias_attr=False)
    out = layer(x)
    executor.run(static.default_startup_program())
    return x, layer.weight, out


def assert_weight_is(value, program, out):
    for _ in range(3):
        np.testing.assert_array_equal(static.Executor().run(program, FEED, [out])[0], value)


def test_writes_and_steps_reach_a_static_program(executor):  # noqa: F811
    _, weight, out = linear_program(executor)
    program = static.default_main_program().clone(for_test=True)
    paddle.optimizer.SGD(1.0).minimize(out.sum())
    for number, write in enumerate(STATIC_WRITES):
        write(program, weight, np.full((128, 128), number, np.float32))
        assert_weight_is(number, program, out)
        executor.run(feed=FEED)
        assert_weight_is(number - 1, program, out)


@pytest.mark.parametrize("write", STATIC_WRITES)
def test_a_write_reaches_the_packed_weights_of_a_loaded_program(executor, write, tmp_path):  # noqa: F811
    x, _, out = linear_program(executor)
    static.save_inference_model(tmp_path / "net", [x], [out], executor)
    first = executor.run(feed=FEED, fetch_list=[out])[0]
    with static.scope_guard(static.Scope()):
        program, _, (out,) = static.load_inference_model(tmp_path / "net", executor)
        assert_weight_is(first, program, out)
        write(program, program.all_parameters()[0], first + 1)
        assert_weight_is(first + 1, program, out)
