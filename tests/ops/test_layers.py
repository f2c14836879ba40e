"""What the op table cannot say about the network layers."""

import numpy as np
import pytest

from tests.ops.cases import all_cases, is_differentiable, output_grad
from yuloh._engine.eager import EagerTensor, gradients
from yuloh._engine.ir import Builder, TensorType, known, ops, unknown

FAMILIES = ("convolution", "pooling", "normalization", "resize", "patches", "recurrent")
VALID = [case for case in all_cases() if case.family in FAMILIES and not case.sample.error]


def assert_slope_matches(case, loss_of):
    """Compare the gradient of `loss_of(first result, inputs)` with a finite difference."""

    def run(step):
        leaves, directions = [], []

        def tensor(data):
            if not is_differentiable(data):
                return EagerTensor(data)
            directions.append(output_grad(len(leaves), data.shape, np.float64))
            leaves.append(EagerTensor(data + step * directions[-1], needs_grad=True))
            return leaves[-1]

        out = case.op.pack(case.op(**case.op.map_inputs(tensor, case.args)))[0]
        return loss_of(out, leaves), leaves, directions

    loss, leaves, directions = run(0.0)
    pairs = zip(gradients([loss], leaves, [EagerTensor(np.ones(()))]), directions, strict=True)
    slope = sum(np.vdot(grad.data, direction) for grad, direction in pairs if grad is not None)
    assert slope == pytest.approx((run(1e-6)[0].data - run(-1e-6)[0].data) / 2e-6, rel=1e-5, abs=1e-6)


@pytest.mark.parametrize("case", [case for case in VALID if case.op.name == "rnn"], ids=str)
def test_rnn_gradients_match_finite_differences(case):
    """The table skips them, since dropout makes the op random. Paddle's are wrong with sequence_length."""
    assert_slope_matches(case, lambda out, _: ops.sum(out * out))


@pytest.mark.parametrize(
    ("layer", "channels"),
    [
        (lambda x: ops.conv2d(x, np.ones((5, 4, 3, 3), np.float32), (2, 2), padding_algorithm="SAME"), 5),
        (lambda x: ops.conv2d_transpose(x, np.ones((4, 3, 2, 2), np.float32), (2, 2), groups=2), 6),
        (lambda x: ops.pool2d(x, (3, 3), (2, 2), ceil_mode=True), 4),
        (lambda x: ops.bilinear_interp(x, scale=(2.0, 2.0)), 4),
        (lambda x: ops.group_norm(x, groups=2)[0], 4),
        (lambda x: ops.instance_norm(x)[0], 4),
    ],
)
def test_channels_are_known_when_batch_and_size_are_not(layer, channels):
    with Builder().active() as builder:
        out = layer(builder.argument(TensorType((unknown(), 4, unknown(), unknown()), np.dtype("float32"))))
    assert [size if known(size) else None for size in out.shape] == [None, channels, None, None]


@pytest.mark.parametrize("axis", [1, -1])
@pytest.mark.parametrize("sizes", [(3, 2, 4), (0, 2, 4), (3, 0, 4), (3, 2, 0)], ids=str)
def test_maxout_of_many_groups_follows_that_of_few(sizes, axis, monkeypatch):
    shape = (sizes[0], 6, *sizes[1:]) if axis == 1 else (*sizes, 6)
    data = np.random.default_rng(0).choice([-np.inf, 0, 1, np.inf, np.nan], shape)

    def results():
        out = ops.maxout(x := EagerTensor(data, needs_grad=True), 3, axis)
        return out.data, gradients([out], [x], [EagerTensor(output_grad(0, out.shape, np.float64))])[0].data

    chained = results()
    monkeypatch.setattr("yuloh._engine.ops.activations._MOST_FUSED_GROUPS", 2)
    for got, expected in zip(results(), chained, strict=True):
        np.testing.assert_array_equal(got, expected, strict=True)
