"""Ops that a program declares, in every mode."""

import subprocess
import sys

import numpy as np
import pytest

import yuloh as paddle
from yuloh.extension import Spec, custom_op, lang
from yuloh.static import InputSpec

calls = []


@pytest.fixture(scope="module")
def declared():
    """Declaring an op turns the graph cache off, and other tests walk the registry, so this is undone."""
    from yuloh._engine.ir import registry

    @custom_op()
    def soft_clip(x, limit=1.0):
        calls.append(x.shape)
        return limit * np.tanh(x / limit)

    soft_clip.per_element(lambda x, limit: limit * lang.tanh(x / limit))

    @soft_clip.gradient("x")
    def soft_clip_grad(out_grad, out, limit):
        return out_grad * (1 - (out / limit) ** 2)

    soft_clip_grad.per_element(lambda out_grad, out, limit: out_grad * (1 - out * out / limit**2))

    @custom_op(outputs=["low", "high"], infer=lambda x: [Spec(x.shape[:-1], x.dtype)] * 2)
    def extremes(x, scales=(1.0, 1.0)):
        return x.min(-1) * scales[0], x.max(-1) * scales[1]

    @extremes.gradient("x")
    def extremes_grad(x, low_grad, high_grad, scales):
        lowest, highest = x == x.min(-1, keepdims=True), x == x.max(-1, keepdims=True)
        return lowest * low_grad[..., None] * scales[0] + highest * high_grad[..., None] * scales[1]

    def function(x):
        return extremes(soft_clip(x * 2, 3), scales=[1, 0.5])[1]

    yield soft_clip, function
    for table in (registry._declared, registry._complete):
        for name in [name for name in table if name.startswith("custom_op.")]:
            del table[name]
    registry.has_custom_ops = False


def built_in(x):
    return (3 * paddle.tanh(x * 2 / 3)).max(-1) * 0.5


@pytest.mark.parametrize("rows", [2, 5000])
@pytest.mark.parametrize("captured", [False, True])
def test_values_and_gradients(declared, rows, captured):
    function = paddle.jit.to_static(declared[1], full_graph=True) if captured else declared[1]
    data, results = np.random.default_rng(0).standard_normal((rows, 4), np.float32), []
    for each in (function, function, function, built_in):
        x = paddle.to_tensor(data, stop_gradient=False)
        (out := each(x)).sum().backward()
        results.append(np.column_stack([out.numpy(), x.grad.numpy()]))
    np.testing.assert_allclose(results[:3], results[3:] * 3, atol=1e-5)


def test_the_predictor_runs_the_compiled_kernel(declared, tmp_path):
    paddle.jit.save(declared[1], str(tmp_path / "model"), [InputSpec([None, 4])])
    predictor = paddle.inference.create_predictor(paddle.inference.Config(str(tmp_path)))
    calls.clear()
    for x in (paddle.randn([3, 4]), paddle.randn([70, 4])):
        np.testing.assert_allclose(predictor.run([x])[0], built_in(x), atol=1e-5)
    assert not calls
    with pytest.raises(NotImplementedError, match="soft_clip"):
        paddle.jit.save(declared[1], str(tmp_path / "old"), [InputSpec([None, 4])], format="pdmodel")
    elsewhere = subprocess.run(
        [sys.executable, "-m", "yuloh", "run", tmp_path, "--random"], capture_output=True
    )
    assert b"custom_op.soft_clip. Declare" in elsewhere.stderr


def test_mistakes_are_named(declared):
    x = paddle.ones([2, 3])
    with pytest.raises(TypeError, match="limit must be float"):
        declared[0](x, "wide")
    with pytest.raises(ValueError, match=r"gave results of shapes \[\(3,\)\]"):
        custom_op(name="shrinks")(lambda x: x[0])(x)
    with pytest.raises(ValueError, match="read-only"):
        custom_op(name="writes")(lambda x: np.negative(x, out=x))(x)
    with pytest.raises(ValueError, match="already been declared"):
        custom_op(name="writes")(lambda x: x)
    with pytest.raises(TypeError, match="its gradient names result"):
        declared[0].gradient("x")(lambda result: result)
    x.stop_gradient = False
    with pytest.raises(NotImplementedError, match="copies"):
        custom_op(name="copies")(lambda x: x)(x).sum().backward()


FORMULAS = {
    "powers": lambda m, x, k, on: abs(x) ** 1.5 + x**2 + 2**x + k**2,
    "signs_of_remainders": lambda m, x, k, on: x % 3 + x // -0.75,
    "integer_remainders": lambda m, x, k, on: k % 4 + k // 2,
    "integers_become_floats": lambda m, x, k, on: k / 2 + m.sqrt(abs(k)) * m.exp(0.5) + m.maximum(k, 0.5),
    "masks": lambda m, x, k, on: m.where(~on & (x > 0), 0.25, 1) + on * x + m.where(k, x, k) + (on + 1),
    "nan_passes": lambda m, x, k, on: m.maximum(0, m.where(on, x, np.nan)) + m.minimum(k, x),
    "bools_add_as_or": lambda m, x, k, on: on + (x >= 0),
    "number": lambda m, x, k, on: 3 + 0 * x if m is np else 3,
}


@pytest.mark.parametrize("name", FORMULAS)
def test_a_kernel_computes_what_numpy_does(declared, name):
    formula, rng = FORMULAS[name], np.random.default_rng(0)
    arrays = rng.uniform(-5, 5, 20000).astype("float32"), rng.integers(-9, 9, 20000), rng.random(20000) > 0.5
    op = custom_op(name=name)(lambda x, k, on: (calls.append(name), formula(np, x, k, on))[1])
    op.per_element(lambda x, k, on: formula(lang, x, k, on))
    np.testing.assert_allclose(op(*map(paddle.to_tensor, arrays)), formula(np, *arrays), 1e-5, 1e-5)
    assert (name in calls) == (name in ("integer_remainders", "bools_add_as_or"))
