"""`ExponentialMovingAverage`. The figures for a batch norm are Paddle 2.6.2's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import yuloh as paddle
from yuloh import static

RUNNING, AVERAGED = [0.84150016, 2.4052503], [0.62657154, 1.9272859]


def test_moving_average(executor):
    weight = static.create_parameter([1], "float32", is_bias=True)
    paddle.optimizer.SGD(1.0).minimize(weight.sum())
    average = static.ExponentialMovingAverage(0.5)
    average.update()
    test = static.default_main_program().clone(for_test=True)
    executor.run(static.default_startup_program())
    for program in (None, test, None):
        executor.run(program)
    with average.apply(executor):
        assert_allclose(executor.run(test, fetch_list=[weight])[0], (-1 * 0.25 - 2 * 0.5) / 0.75)
    assert_allclose(executor.run(test, fetch_list=[weight])[0], -2)


def averaged(normalise):
    paddle.optimizer.SGD(0.1).minimize(normalise(static.data("x", [4, 1])).mean())
    average = static.ExponentialMovingAverage(0.5)
    average.update()
    static.Executor().run(static.default_startup_program())
    return average


def train(executor, *factors):
    for factor in factors:
        executor.run(feed={"x": np.arange(4, dtype="float32").reshape(4, 1) * factor})


def statistics():
    state = static.default_main_program().state_dict()
    return [state[f"batch_norm_0.w_{index}"].item() for index in (1, 2)]


@pytest.mark.parametrize("is_layer", [False, True])
@pytest.mark.parametrize(("is_on", "expected"), [(True, AVERAGED), (False, RUNNING)])
def test_a_batch_norms_statistics_are_averaged(executor, is_layer, is_on, expected):
    option = {"do_model_average_for_mean_and_var": is_on}
    average = averaged(
        paddle.nn.BatchNorm(1, **option) if is_layer else lambda x: static.nn.batch_norm(x, **option)
    )
    train(executor, 1, 2, 3)
    with average.apply(executor):
        assert_allclose(statistics(), expected, rtol=1e-6)
    assert_allclose(statistics(), RUNNING, rtol=1e-6)


@pytest.mark.parametrize("way", ["load", "var_list", "set_program_state"])
def test_a_checkpoint_without_averaged_statistics_loads(executor, tmp_path, way):
    average, program = averaged(static.nn.batch_norm), static.default_main_program()
    path = str(tmp_path / "old")
    train(executor, 1, 2, 3)
    static.save(program, path)
    state = paddle.load(f"{path}.pdopt", return_numpy=True)
    released = ["ema_steps_0", "ema_decay_0", "batch_norm_0.w_0_ema_0", "batch_norm_0.b_0_ema_0"]
    paddle.save({name: state[name] for name in released}, f"{path}.pdopt")
    train(executor, 9)

    if way == "set_program_state":
        static.set_program_state(program, static.load_program_state(path))
    else:
        kept = [variable for variable in program.list_vars() if variable.persistable]
        static.load(program, path, executor, kept if way == "var_list" else None)
    with average.apply(executor):
        assert_allclose(statistics(), RUNNING, rtol=1e-6)
    train(executor, 4)
    only_step = statistics()
    with average.apply(executor):
        assert_allclose(statistics(), only_step, rtol=1e-6)
