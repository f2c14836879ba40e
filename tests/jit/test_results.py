"""What a program can do with a captured function's results and gradients, as it could with eager ones."""

import pytest

import yuloh as paddle
import yuloh.nn.functional as F
from tests.jit.twins import agree, tensor, twins
from yuloh import nn


@twins(captures=1)
def test_constant_result_is_the_callers_own(static):
    function = static(lambda x: (paddle.zeros([2]), paddle.ones([3]) if x.sum() > 0 else x))
    for _ in range(3):
        results = function(paddle.ones([3]))
        yield [result.clone() for result in results]
        for result in results:
            result.scale_(2.0, 1.0)


@pytest.mark.parametrize("is_whole_step", [False, True])
def test_constant_gradient_is_clipped_and_added_to(is_whole_step):
    def program(static):
        layer = nn.Linear(2, 2)
        clip = nn.ClipGradByGlobalNorm(0.1)
        optimizer = paddle.optimizer.SGD(0.1, parameters=layer.parameters(), grad_clip=clip)
        loss_of = static(lambda x: layer(x).sum())

        def step(x):
            loss_of(x).backward()
            loss_of(x).backward()
            optimizer.step()
            optimizer.clear_grad(False)

        step = static(step) if is_whole_step else step
        for _ in range(3):
            step(tensor(2, 2))
            yield layer.weight.clone(), layer.bias.clone()

    agree(program, captures=1)


def chain(static):
    first, second = nn.Linear(2, 3), nn.Linear(3, 3)

    def function(x):
        low = first(x).tanh()
        high = second(low) * low
        return high.square().sum() + low.sum(), low, high

    return first.weight, static(function)(tensor(4, 2))


@twins(captures=1)
def test_gradient_of_one_result_by_another(static):
    weight, (loss, low, high) = chain(static)
    yield paddle.grad(loss, [low, high, weight], retain_graph=True)
    yield paddle.grad(loss + (low * high).sum(), low, retain_graph=True)
    yield paddle.grad(loss, weight, no_grad_vars=[high])


@twins(captures=1)
def test_hooks_on_results(static):
    weight, (loss, low, high) = chain(static)
    high.register_hook(lambda grad: grad.clip(-0.1, 0.1))
    low.retain_grads()
    (loss + high.sum()).backward()
    yield weight.grad, low.grad


@twins(captures=1)
def test_unrelated_results_each_have_a_backward(static):
    first, second = nn.Linear(2, 2), nn.Linear(2, 2)
    one, other = static(lambda x: (first(x).exp().sum(), second(x).exp().sum()))(tensor(3, 2))
    one.backward()
    with pytest.raises(RuntimeError, match="retain_graph"):
        one.backward()
    other.backward()
    yield first.weight.grad, second.weight.grad


@pytest.mark.parametrize("is_whole_step", [False, True])
def test_path_not_taken_leaves_no_gradient(is_whole_step):
    def program(static):
        layers = nn.LayerList([nn.Linear(2, 2) for _ in range(3)])
        optimizer = paddle.optimizer.AdamW(0.1, parameters=layers.parameters(), weight_decay=0.5)

        def loss_of(x):
            shifted = layers[2](x)
            return (layers[0](x) * 0 if x.sum() > 0 else layers[1](shifted)).sum()

        forward = static(loss_of)

        def step(x):
            forward(x).backward()

        step = static(step) if is_whole_step else step
        for sign in (1, -1, 1):
            step(tensor(2, 2).abs() * sign)
            yield [layer.weight.grad is None for layer in layers]
            optimizer.step()
            optimizer.clear_grad(False)
        yield layers.parameters()

    agree(program, captures=1)


@twins(captures=1)
def test_unused_random_numbers_are_drawn(static):
    def function(x):
        F.dropout(x)
        return x + paddle.rand([2])

    function = static(function)
    yield [function(tensor(2)) for _ in range(2)]


@twins(captures=1)
def test_comparison_is_returned_as_a_bool(static):
    function = static(lambda x: x.sum().item() > 0)
    yield [function(paddle.full([2], value)) for value in (1.0, -1.0)]


@pytest.mark.parametrize("weight", [None, [1.0, 2.0, 3.0]])
def test_cross_entropy_of_no_rows(weight):
    def program(static):
        weights = weight and paddle.to_tensor(weight)
        function = static(lambda x, y: F.cross_entropy(x[y > 0], y[y > 0], weights))
        for label in (1, 0):
            x = tensor(2, 3, grad=True)
            loss = function(x, paddle.full([2], label, "int64"))
            loss.backward()
            yield loss, x.grad

    agree(program, captures=1)


@twins(captures=1)
def test_decoding_with_no_step_to_take(static):
    class Decoder(nn.BeamSearchDecoder.__base__):
        def initialize(self, inits):
            return inits, inits, inits[:, 0] > 0

        def step(self, time, inputs, states):
            return inputs * 2, states, inputs, inputs[:, 0] < 0

    function = static(lambda inits: nn.dynamic_decode(Decoder(), inits, max_step_num=3)[0])
    yield function(-paddle.ones([1, 2]))
    with pytest.raises(ValueError, match="no step"):
        function(paddle.ones([1, 2]))
