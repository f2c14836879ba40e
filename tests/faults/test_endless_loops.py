"""A loop that provably cannot end within the limit is stopped early, and one that can is left alone."""

import numpy as np
import pytest

import yuloh as paddle
from tests.static.conftest import executor  # noqa: F401
from yuloh import inference
from yuloh._engine.runtime import foresight

NEVER, TOO_FAR = "never end", "would not reach the bound"


def whole(number, dtype="int64"):
    return paddle.full([1], number, dtype)


def predicted(tmp_path, cond, body, n):
    """Run a saved loop over a counter and a running total, with `n` as an input."""

    def model(n):
        step = lambda i, total: [body(i, n), total + 1]  # noqa: E731
        return paddle.static.nn.while_loop(lambda i, _: cond(i, n), step, [n * 0, whole(0)])[1]

    spec = paddle.static.InputSpec([1], n.dtype.name)
    paddle.jit.save(paddle.jit.to_static(model, input_spec=[spec]), str(tmp_path / "m"))
    return inference.create_predictor(inference.Config(str(tmp_path / "m"))).run([n.reshape(1)])[0].item()


@pytest.fixture(params=["", "reference"], autouse=True)
def path(request, monkeypatch):
    monkeypatch.setenv("YULOH_DEBUG", request.param)


ENDLESS = {
    "counter forgotten": (lambda i, n: i < n, lambda i, n: i, np.int64(3), NEVER),
    "goes round": (lambda i, n: i < n, lambda i, n: 1 - i, np.int64(3), NEVER),
    "settles short": (lambda i, n: i < n, lambda i, n: i * 0.5 + 1, np.float32(3), NEVER),
    "waits on NaN": (lambda i, n: ~(i >= n), lambda i, n: i + n, np.float32("nan"), NEVER),
    "wrong way": (lambda i, n: i < n, lambda i, n: i - 1, np.int64(3), TOO_FAR),
    "far bound": (lambda i, n: i < n, lambda i, n: i + 2, np.int64(2**40), TOO_FAR),
    "far sum": (lambda i, n: i + i + 1 < n, lambda i, n: i + 2, np.int64(2**40), TOO_FAR),
    "two far bounds": (lambda i, n: ~(i >= n) & (i > -n), lambda i, n: i + 1, np.int32(2**30), TOO_FAR),
}


@pytest.mark.parametrize("name", ENDLESS)
def test_an_endless_loop_is_stopped_early(tmp_path, monkeypatch, name):
    monkeypatch.setenv("YULOH_MAX_LOOP_STEPS", "50000")
    *loop, cause = ENDLESS[name]
    with pytest.raises(ValueError, match=f"while: the loop is stopped after .* steps: .*{cause}"):
        predicted(tmp_path, *loop)


ENDING = {
    "at the limit": (lambda i, n: i < n, lambda i, n: i + 1, np.int64(5000), 5000),
    "downwards": (lambda i, n: i > n, lambda i, n: i - 2, np.int64(-6000), 3000),
    "on one value": (lambda i, n: i != n, lambda i, n: i + 1, np.int64(3000), 3000),
    "in a gap": (lambda i, n: (i < n) | (i > n + 5), lambda i, n: i + 1, np.int64(3000), 3000),
    "by overflow": (lambda i, n: i >= n, lambda i, n: i + 2**20, np.int32(0), 2048),
    "before its sum overflows": (lambda i, n: i + i < n, lambda i, n: i + 2**18, np.int32(2**30), 2048),
    "before it is scaled too far": (
        lambda i, n: paddle.scale(i, 2**19) < n,
        lambda i, n: i + 1,
        np.int32(2**30),
        2048,
    ),
    "in floats": (lambda i, n: i < n, lambda i, n: i + 0.5, np.float32(1500), 3000),
    "speeding up": (lambda i, n: i < n, lambda i, n: i + 1 + i // 2000 * 10**6, np.int64(10**6), 2001),
}


@pytest.mark.parametrize("name", ENDING)
def test_a_long_loop_that_ends_is_left_alone(tmp_path, monkeypatch, name):
    monkeypatch.setenv("YULOH_MAX_LOOP_STEPS", "5000")
    *loop, steps = ENDING[name]
    assert predicted(tmp_path, *loop) == steps


class Summing(paddle.nn.Layer):
    def __init__(self, stride):
        super().__init__()
        self.stride, self.weight = stride, paddle.nn.Parameter(paddle.ones([1]))

    def forward(self, n):
        step = lambda i, total: [i + self.stride, total + self.weight]  # noqa: E731
        return paddle.static.nn.while_loop(lambda i, _: i < n, step, [n * 0, self.weight * 0])[1]


def loaded(tmp_path, stride):
    paddle.jit.save(Summing(stride), str(tmp_path / "m"), [paddle.static.InputSpec([1], "int64")])
    return paddle.jit.load(str(tmp_path / "m"))


@pytest.mark.parametrize(("stride", "cause"), [(0, NEVER), (-1, TOO_FAR)])
def test_a_loaded_layer_that_records_gradients_is_stopped_too(tmp_path, stride, cause):
    layer = loaded(tmp_path, stride)
    for _ in range(2):  # the second call is captured
        with pytest.raises(ValueError, match=cause):
            layer(whole(3))


def test_a_long_loop_keeps_its_gradient(tmp_path):
    layer = loaded(tmp_path, 1)
    layer(whole(1100)).backward()
    assert layer.parameters()[0].grad.item() == 1100


def test_a_static_program_is_stopped_too(executor):  # noqa: F811
    n = paddle.static.data("n", [1], "int64")
    ends = paddle.static.nn.while_loop(lambda i: i < n, lambda i: [i - 1], [n * 0])
    with pytest.raises(ValueError, match=TOO_FAR):
        executor.run(feed={"n": np.array([3])}, fetch_list=ends)


def test_a_loop_that_waits_on_chance_runs_to_the_limit(tmp_path, monkeypatch):
    monkeypatch.setenv("YULOH_MAX_LOOP_STEPS", "2500")
    with pytest.raises(ValueError, match="after 2,500 steps: it has not ended"):
        predicted(tmp_path, lambda i, n: paddle.rand([1]) < n, lambda i, n: i, np.float32(2))


def test_a_slow_loop_is_looked_at_sooner(tmp_path, monkeypatch):
    monkeypatch.setattr(foresight, "_FREE_SECONDS", 0)
    with pytest.raises(ValueError, match=f"after 16 steps: .*{TOO_FAR}"):
        predicted(tmp_path, *ENDLESS["wrong way"][:3])
