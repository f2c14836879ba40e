"""The kernels that draw random numbers give the reference's, and leave the generator where it does."""

import numpy as np

import yuloh as paddle
from tests.support.programs import trace
from yuloh._engine.base import generator
from yuloh._engine.ops import ops
from yuloh._engine.runtime import Session


def test_random_draws_are_the_reference_ones(draw, monkeypatch):
    shape, seed = (draw.size(32, 90), draw.size(32, 300)), draw.pick(0, 0, 5, -3)
    p, (low, high) = draw.pick(0.0, 0.1, 0.5, 1.0), draw.pick((-1, 1), (0.3, 7.7), (1.0, 1.0000002))
    start = generator.State(draw.size(0, 2**31 - 2) ** 2, draw.pick(0, 12345, 2**64 - 77, 2**128 - 77))
    inputs = np.empty(shape, "float32"), np.array([draw.pick(0, 9)], "int32")

    def sample(x, seed_tensor):
        masks = ops.dropout_mask(x, None, p, seed), ops.dropout_mask(x, seed_tensor, p)
        return *masks, ops.uniform(shape, "float32", low, high, seed)

    results, graph = [], trace(sample, *inputs)
    for session in (Session(graph, reference=True), Session(graph, backend=draw.backend)):
        monkeypatch.setattr(generator.default_generator, "state", start)
        results.append([*session.run(inputs), *session.run(inputs), generator.default_generator.state])
    np.testing.assert_equal(*results)


def test_normal_draws_are_the_reference_ones_up_to_rounding(draw, monkeypatch):
    shape, seed = (4 * draw.size(300, 9000) + draw.turn,), draw.pick(0, 0, 5)
    mean, std = draw.pick((0.0, 1.0), (0.0, 0.02), (0.5, 3.0))
    a, b = draw.pick((-2.0, 2.0), (mean + std, np.inf), (-np.inf, -0.01), (-0.04, 0.04))

    def sample():
        truncated = ops.truncated_gaussian_random(shape, mean, std, seed, a, b)
        return ops.gaussian(shape, mean, std, seed, "float32"), truncated

    results, states, graph = [], [], trace(sample)
    for session in (Session(graph, reference=True), Session(graph, backend=draw.backend)):
        monkeypatch.setattr(generator.default_generator, "state", generator.State(3, 2**64 - 77))
        results.append([*session.run([]), *session.run([])])
        states.append(generator.default_generator.state)
    np.testing.assert_allclose(*results, rtol=1e-6, atol=1e-6 * mean)
    assert states[0] == states[1]


def test_eager_draws_follow_the_stream():
    paddle.seed(11)
    drawn = [paddle.rand([200, 100]).numpy() for _ in range(2)]
    kept = [paddle.nn.functional.dropout(paddle.ones([200, 100]), 0.25).numpy() != 0 for _ in range(2)]
    fractions = ((generator.words(generator.State(11), 80_000) >> np.uint64(12)) + 0.5) * 2.0**-52
    np.testing.assert_array_equal(np.ravel(drawn), fractions[:40_000].astype("float32"))
    np.testing.assert_array_equal(np.ravel(kept), fractions[40_000:] >= 0.25)
