"""What Paddle cannot judge on a CPU, and where we differ from it on purpose."""

import copy

import numpy as np
import pytest

import yuloh as paddle
from yuloh import optimizer as kinds

KINDS = [name for name in kinds.__all__ if name not in ("Optimizer", "LBFGS")]


def parameters(shapes=([3, 4], [4]), dtype="float32"):
    with paddle.utils.unique_name.guard():
        params = [paddle.create_parameter(shape, dtype) for shape in shapes]
    for param in params:
        values = np.linspace(0.5, 1.5, int(np.prod(param.shape))).reshape(param.shape)
        param.set_value(paddle.to_tensor(values).astype(dtype))
    return params


def train(optimizer, params, steps):
    for _ in range(steps):
        sum(paddle.sin(3 * param.astype("float32")).sum() for param in params).backward()
        optimizer.step()
        optimizer.clear_grad()
    return [param.astype("float64").numpy().tolist() for param in params]


def resumed(build, optimizer, params):
    twins = parameters([param.shape for param in params], params[0].dtype)
    for twin, param in zip(twins, params, strict=True):
        twin.set_value(param)
    other = build(twins)
    other.set_state_dict(optimizer.state_dict())
    return other, twins


@pytest.mark.parametrize("kind", KINDS)
def test_a_resumed_run_repeats_bit_for_bit(kind):
    def build(params):
        return getattr(kinds, kind)(0.05, parameters=params)

    params = parameters(([3, 4], []))
    train(optimizer := build(params), params, 7)
    other, twins = resumed(build, optimizer, params)
    assert train(other, twins, 5) == train(optimizer, params, 5)


@pytest.mark.parametrize("kind", KINDS)
def test_large_float32_parameters_move_as_float64_ones_do(kind):
    results = []
    for dtype in ("float32", "float64"):
        params = parameters(([131, 127],), dtype)
        optimizer = getattr(kinds, kind)(0.05, parameters=params)
        for _ in range(3):
            (params[0] ** 2).sum().backward()
            optimizer.step()
            optimizer.clear_grad()
        results.append(params[0].numpy())
    np.testing.assert_allclose(*results, atol=1e-5)


def test_lbfgs_follows_an_assigned_rate():
    (weight,) = parameters([[1]])
    optimizer = kinds.LBFGS(0.1, max_iter=1, parameters=[weight])
    optimizer.learning_rate = 0.3

    def closure():
        (loss := (weight * weight).sum()).backward()
        return loss

    optimizer.step(closure)
    assert weight.item() == pytest.approx(0.5 - 0.3)


def test_lbfgs_resumes_with_its_history():
    def build(params):
        return kinds.LBFGS(max_iter=2, line_search_fn="strong_wolfe", parameters=params)

    def step(optimizer, params):
        def closure():
            optimizer.clear_grad()
            loss = sum((param**4 - param).sum() for param in params)
            loss.backward()
            return loss

        optimizer.step(closure)
        return params[0].numpy()

    params = parameters(dtype="float64")
    step(optimizer := build(params), params)
    other, twins = resumed(build, optimizer, params)
    np.testing.assert_array_equal(step(other, twins), step(optimizer, params))
    with pytest.raises(AssertionError, match=r"d has shape \[16\], but needs \[12\]"):
        build(params[:1]).set_state_dict(optimizer.state_dict())


NAME = "create_parameter_0.w_0"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"linear_9.w_0_moment1_0": np.zeros(4)}, "linear_9.w_0_moment1_0 belongs to none"),
        ({f"{NAME}_velocity_0": np.zeros([3, 4])}, f"{NAME}_velocity_0 belongs to none"),
        (
            {f"{NAME}_moment1_0": np.zeros([4, 3])},
            rf"{NAME}_moment1_0 has shape \[4, 3\], but needs \[3, 4\]",
        ),
        ({f"{NAME}_moment2_0": None}, f"lacks {NAME}_moment2_0"),
        ({"LR_Scheduler": None}, "lacks LR_Scheduler"),
        ({"master_weights": {"other": np.zeros(4)}}, r"master_weights\[other\] belongs to none"),
    ],
)
def test_a_state_dict_that_does_not_fit_is_refused_and_changes_nothing(change, message):
    with paddle.utils.unique_name.guard():
        params = parameters()
        optimizer = kinds.Adam(kinds.lr.StepDecay(0.1, 1), parameters=params)
        train(optimizer, params, 1)
    state = copy.deepcopy(optimizer.state_dict()) | change
    train(optimizer, params, 1)
    before = repr(optimizer.state_dict())
    with pytest.raises(AssertionError, match=message):
        optimizer.set_state_dict({key: value for key, value in state.items() if value is not None})
    assert repr(optimizer.state_dict()) == before


def test_a_parameter_without_saved_state_does_not_silently_restart():
    params = parameters()
    train(first := kinds.Adam(parameters=params), params[:1], 1)
    second = kinds.Adam(parameters=params)
    second.set_state_dict(first.state_dict())
    before = train(second, params[:1], 1)  # as long as the other has no gradient, nothing is missing
    with pytest.raises(AssertionError, match=r"lacks create_parameter_1\.w_0_moment1_0"):
        train(second, params, 1)
    assert [params[0].numpy().tolist()] == before


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
@pytest.mark.parametrize("kind", ["SGD", "Momentum", "AdamW", "Lamb"])
def test_master_weights_keep_steps_that_half_precision_loses(kind, dtype):
    def build(params, multi_precision=True):
        return getattr(kinds, kind)(1e-5, parameters=params, multi_precision=multi_precision)

    params = parameters(dtype=dtype)
    start = train(None, params, 0)
    assert train(build(params, multi_precision=False), params, 2) == start
    train(optimizer := build(params), params, 2)
    other, twins = resumed(build, optimizer, params)
    for pair in ((optimizer, params), (other, twins)):
        train(*pair, 2)
    masters = [item.state_dict()["master_weights"][NAME].numpy() for item in (optimizer, other)]
    np.testing.assert_array_equal(*masters)
    assert masters[0].dtype == np.float32 and 0 < np.abs(masters[0] - start[0]).max() < 1e-3


def test_settings_that_paddle_ignores_or_refuses_on_a_cpu_are_honoured():
    def result(kind, rate, **settings):
        params = parameters()
        return train(getattr(kinds, kind)(rate, parameters=params, **settings), params, 3)[0]

    np.testing.assert_allclose(result("Momentum", 0.1, rescale_grad=0.5), result("Momentum", 0.05), atol=1e-6)
    assert result("AdamW", 0.1, lr_ratio=lambda param: 0.5) == result("AdamW", 0.05)
    assert result("Adam", 0.1, beta1=paddle.to_tensor([0.5])) == result("Adam", 0.1, beta1=0.5)
    with pytest.raises(ValueError, match="neither weight_decay"):
        kinds.LBFGS(parameters=parameters(), weight_decay=0.1)


@pytest.mark.parametrize(("sparse", "lazy"), [(True, True), (True, False), (False, True)])
def test_lazy_mode_leaves_unused_rows_of_a_sparse_embedding_alone(sparse, lazy):
    table = paddle.nn.Embedding(3, 2, sparse=sparse, weight_attr=paddle.nn.initializer.Constant(1.0))
    optimizer = kinds.Adam(0.1, parameters=table.parameters(), lazy_mode=lazy)
    for row in (0, 1):
        table(paddle.to_tensor([row])).sum().backward()
        optimizer.step()
        optimizer.clear_grad()
    expected = [0.9 if sparse and lazy else 0.833, 0.9256, 1]
    np.testing.assert_allclose(table.weight.numpy()[:, 0], expected, atol=1e-4)


def test_a_regularizer_of_ones_own_is_called():
    class Doubled(paddle.regularizer.WeightDecayRegularizer):
        def __call__(self, param, grad, block):
            return 0.2 * param

    results = []
    for decay in (Doubled(), 0.2):
        params = parameters()
        results.append(train(kinds.SGD(0.1, params, decay), params, 3)[0])
    np.testing.assert_allclose(*results, atol=1e-6)


def test_a_subclass_with_paddles_private_hook_is_refused_rather_than_bypassed():
    class Custom(kinds.AdamW):
        def _append_optimize_op(self, block, param_and_grad):
            pass

    with pytest.raises(NotImplementedError, match="Custom defines _append_optimize_op"):
        Custom(parameters=parameters())


def test_warm_restarts_resume_in_the_right_round():
    first, second = (kinds.lr.CosineAnnealingWarmRestarts(0.5, 2, 2) for _ in range(2))
    for _ in range(8):
        first.step()
    second.set_state_dict(first.state_dict())
    assert [first.step() or first() for _ in range(9)] == [second.step() or second() for _ in range(9)]


@pytest.mark.parametrize("kind", ["Momentum", "Adam"])
def test_a_parameter_that_is_listed_twice_takes_two_steps(kind):
    (twice,), (once,) = parameters([[5]]), parameters([[5]])
    for param, listed, steps in ((twice, [twice, twice], 1), (once, [once], 2)):
        optimizer = getattr(kinds, kind)(0.1, parameters=listed)
        (param * param).sum().backward()
        for _ in range(2 * steps):
            optimizer.step()
    np.testing.assert_array_equal(twice.numpy(), once.numpy())
