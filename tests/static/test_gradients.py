"""Gradients and optimizers in programs."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import yuloh as paddle
from yuloh import static
from yuloh.base.layer_helper import LayerHelper

X = np.arange(1, 7, dtype="float32").reshape(2, 3) / 4
OPTIMIZERS = ["SGD", "Momentum", "Adam", "AdamW", "Adamax", "Adagrad", "Adadelta", "RMSProp", "Lamb"]
OPTIMIZERS += ["NAdam", "RAdam", "ASGD", "Rprop"]


def test_a_batch_norm_in_place_overwrites_its_input_and_keeps_its_gradients(executor):
    results = []
    for in_place in (False, True):
        with static.program_guard(static.Program(), static.Program()):
            x = static.data("x", [None, 3])
            x.stop_gradient = False
            out = static.nn.batch_norm(x, "relu", in_place=in_place)
            grads = [grad for _, grad in static.append_backward((out * out).sum())]
            executor.run(static.default_startup_program())
            fed = X.copy()
            results.append(executor.run(feed={"x": fed}, fetch_list=[x + 0, out, *grads]))
            assert_allclose(fed, X)
    (kept, *plain), (overwritten, *rest) = results
    assert_allclose(kept, X)
    assert_allclose(overwritten, [[-1] * 3, [1] * 3], rtol=1e-4)  # as in Paddle, before the activation
    for got, expected in zip(rest, plain, strict=True):
        assert_allclose(got, expected)


@pytest.mark.parametrize(("stops", "expected"), [(False, 1 + np.exp(X)), (True, np.ones_like(X))])
def test_a_helpers_variable_may_stop_the_gradient(executor, stops, expected):
    x = static.data("x", [None, 3])
    x.stop_gradient = False
    helper = LayerHelper("exp")
    out = helper.create_variable_for_type_inference("float32", stops)
    helper.append_op("exp", {"X": x}, {"Out": out})
    (grad,) = executor.run(feed={"x": X}, fetch_list=static.gradients((out + x).sum(), x))
    assert_allclose(grad, expected, rtol=1e-6)


def test_gradients_of_gradients(executor):
    x, other = static.data("x", [None, 3]), static.data("other", [1])
    x.stop_gradient = False
    first, missing = static.gradients(x * x * x, [x, other], [x * 0 + 2])
    second = static.gradients(first, x)
    assert missing is None
    assert_allclose(executor.run(feed={"x": X}, fetch_list=["x@GRAD", *second]), [6 * X**2, 12 * X])


@pytest.mark.parametrize("way", ["no_grad_set", "stop_gradient", "detach", "no_grad"])
def test_gradients_stop_where_told(executor, way):
    x = static.data("x", [None, 3])
    x.stop_gradient = False
    with paddle.set_grad_enabled(way != "no_grad"):
        hidden = x * 3
    out = (hidden.detach() if way == "detach" else hidden) * x
    if way == "stop_gradient":
        hidden.stop_gradient = True
    grads = static.gradients(out, x, no_grad_set={hidden} if way == "no_grad_set" else None)
    assert_allclose(executor.run(feed={"x": X}, fetch_list=grads)[0], 3 * X)


def test_append_backward_skips_frozen_and_unused_parameters(executor):
    used, _ = paddle.nn.Linear(3, 1, bias_attr=paddle.ParamAttr(trainable=False)), paddle.nn.Linear(3, 1)
    ((parameter, grad),) = static.append_backward(used(static.data("x", [None, 3])).sum())
    executor.run(static.default_startup_program())
    assert parameter is used.weight
    assert_allclose(executor.run(feed={"x": X}, fetch_list=[grad])[0].ravel(), X.sum(0))


@pytest.mark.parametrize("kind", OPTIMIZERS)
def test_minimize_steps_as_eager_mode_does(executor, kind):
    def build(x):
        start = paddle.ParamAttr(None, paddle.nn.initializer.Assign(X), 0.5, paddle.regularizer.L2Decay(0.1))
        weight = paddle.create_parameter([2, 3], "float32", attr=start)
        return weight, lambda: (weight * x).square().sum()

    clip = paddle.nn.ClipGradByNorm(1.0)
    weight, loss = build(static.data("x", [None, 3]))
    getattr(paddle.optimizer, kind)(0.1, grad_clip=clip).minimize(loss())
    executor.run(static.default_startup_program())
    found = [executor.run(feed={"x": X}, fetch_list=[weight])[0] for _ in range(3)]
    paddle.disable_static()
    weight, loss = build(paddle.to_tensor(X))
    optimizer = getattr(paddle.optimizer, kind)(0.1, parameters=[weight], grad_clip=clip)
    for stepped in found:
        loss().backward()
        optimizer.step()
        optimizer.clear_grad()
        assert_allclose(stepped, weight.numpy(), atol=1e-6)
    assert not np.allclose(found[0], X)


def test_pruning_chooses_among_optimizers(executor):
    weights = [static.create_parameter([1], "float32", is_bias=True) for _ in range(2)]
    steps = [paddle.optimizer.SGD(1.0).minimize(weight.sum()) for weight in weights]
    executor.run(static.default_startup_program())
    assert_allclose(executor.run(fetch_list=weights, use_prune=True), [[0], [0]])
    assert_allclose(executor.run(fetch_list=[*weights, steps[1][0]], use_prune=True), [[0], [-1]])
    assert_allclose(executor.run(fetch_list=weights), [[-1], [-2]])


def test_what_cannot_be_captured_runs_eagerly(executor):
    """Backward through a branch with a random op needs that run's own draws."""
    x = static.data("x", [None, 3])
    x.stop_gradient = False
    out = static.nn.cond(x.sum() > 0, lambda: paddle.nn.functional.dropout(x), lambda: x * 1)
    dropped, grad = executor.run(feed={"x": X}, fetch_list=[out, *static.gradients(out, x)])
    assert_allclose(dropped, grad * X)


@pytest.mark.parametrize("factor", [None, 2.0])
@pytest.mark.parametrize("nested", [False, True])
def test_a_gradient_through_a_pylayer_is_refused(executor, factor, nested):
    class Reversing(paddle.autograd.PyLayer):
        forward = staticmethod(lambda ctx, x: x * factor if factor else x)
        backward = staticmethod(lambda ctx, grad: -grad)

    x = static.data("x", [None, 3])
    x.stop_gradient = False
    hidden = x * 3
    out = (
        static.nn.cond(x.sum() > 0, lambda: Reversing.apply(hidden), lambda: x)
        if nested
        else Reversing.apply(hidden)
    )
    with pytest.raises(NotImplementedError, match="PyLayer Reversing"):
        static.gradients(out + x, x)
    beside = static.gradients(hidden + out.detach(), x)
    results = executor.run(feed={"x": X}, fetch_list=[out, *beside])
    assert_allclose(results, [3 * X * (factor or 1), 3 + 0 * X])


def test_a_cell_trains_alike_on_an_open_and_a_fixed_length(executor):
    net, steps = paddle.nn.RNN(paddle.nn.GRUCell(3, 4)), X[None]
    losses = [net(static.data(f"x{length}", [1, length, 3]))[0].square().sum() for length in (None, 2)]
    grads = [static.gradients(loss, net.parameters()) for loss in losses]
    executor.run(static.default_startup_program())
    results = [executor.run(feed={"xNone": steps, "x2": steps}, fetch_list=each) for each in grads]
    for got, expected in zip(*results, strict=True):
        assert expected.any()
        assert_allclose(got, expected, rtol=1e-4, atol=1e-6)


def _weight_and_places():
    weight = static.create_parameter([3], "float32", default_initializer=paddle.nn.initializer.Constant(1))
    return weight, *(paddle.full([1], place, "int64") for place in range(2))


def test_an_array_keeps_what_was_written_before_an_update(executor):
    x, (weight, first, _) = static.data("x", [2, 3]), _weight_and_places()
    arrays = [paddle.tensor.array_write(item, first) for item in (weight, x)]
    paddle.optimizer.SGD(0.1).minimize((x * weight).sum())
    reads = [paddle.tensor.array_read(array, first) for array in arrays]
    executor.run(static.default_startup_program())
    for step in range(2):
        assert_allclose(executor.run(feed={"x": X}, fetch_list=reads[:1])[0], 1 - 0.2 * step * X.sum(0), 1e-5)
        assert_allclose(executor.run(feed={"x": X}, fetch_list=reads[1:])[0], X)


def test_no_grad_stops_only_what_it_writes_to_an_array_or_reads_from_it(executor):
    weight, first, second = _weight_and_places()
    array, tenfold = paddle.tensor.array_write(weight * 2, first), weight * 10
    with paddle.no_grad():
        paddle.tensor.array_write(tenfold, second, array)
        stopped = paddle.tensor.array_read(array, first) * paddle.tensor.array_length(array).astype("float32")
    total = stopped + paddle.tensor.array_read(array, first) + paddle.tensor.array_read(array, second)
    grads = static.gradients(total.sum(), weight)
    executor.run(static.default_startup_program())
    assert_allclose(executor.run(fetch_list=[total, *grads]), [[16] * 3, [2] * 3])
