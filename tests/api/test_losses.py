"""Losses and metrics where Paddle's CPU build fails, or is wrong."""

import math

import numpy as np
import pytest

import yuloh as paddle
from tests.api.gradients import differentiated
from yuloh import nn
from yuloh._engine.ops.sampling import Make
from yuloh.nn import functional as F


@pytest.fixture
def make():
    return Make("losses")


def tensors(*arrays):
    return [*map(paddle.to_tensor, arrays)]


def log_softmax(x):
    return x - np.logaddexp.reduce(x, -1, keepdims=True)


@pytest.mark.parametrize("shape", [[4], [4, 1]])
@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_smoothing_takes_any_integer_labels_and_ignores_some(make, shape, dtype):
    x, label = make([4, 3]), make.values([2, -100, 0, 1], dtype)
    targets = (label[:, None] == np.arange(3)) * 0.7 + 0.1
    expected = -(log_softmax(x) * targets).sum(1)[label >= 0].mean()
    loss = F.cross_entropy(*tensors(x, label.reshape(shape)), label_smoothing=0.3)
    assert loss.item() == pytest.approx(expected)


@pytest.mark.parametrize("classes", [3, 5000])
@pytest.mark.parametrize("ignored", [-100, -1, 7])
def test_the_mean_counts_ignored_labels_only_if_they_are_negative(make, ignored, classes):
    x, label = make([4, classes]), make.values([0, ignored, 2, ignored], "int64")
    loss, (grad,) = differentiated(paddle, make, F.cross_entropy, x, label, ignore_index=ignored)
    assert loss.item() == pytest.approx(-log_softmax(x)[[0, 2], [0, 2]].sum() / (4 if ignored < 0 else 2))
    assert not grad[[1, 3]].any()


def test_masked_logits_leave_cross_entropy_finite(make):
    x = make.values([[1, -np.inf, 1]])
    for label, soft in ((np.array([0]), False), (make.values([[0.5, 0, 0.5]]), True)):
        loss, (grad,) = differentiated(paddle, make, F.cross_entropy, x, label, soft_label=soft)
        assert loss.item() == pytest.approx(math.log(2)) and np.isfinite(grad).all()


def test_soft_labels_need_not_sum_to_one(make):
    x, label = make([1, 3]), make.values([[2, 0, 1]])
    leaf = paddle.to_tensor(x, stop_gradient=False)
    F.cross_entropy(leaf, paddle.to_tensor(label), soft_label=True).backward()
    np.testing.assert_allclose(leaf.grad.numpy(), np.exp(log_softmax(x)) * 3 - label, atol=1e-6)


def test_cross_entropy_has_a_second_derivative(make):
    x = make([1, 3])
    leaf, chance = paddle.to_tensor(x, stop_gradient=False), np.exp(log_softmax(x))
    (grad,) = paddle.grad(F.cross_entropy(leaf, paddle.to_tensor([1])), leaf, create_graph=True)
    (second,) = paddle.grad(grad[0, 0], leaf)
    np.testing.assert_allclose(second.numpy(), chance[0, 0] * (np.eye(3)[:1] - chance), atol=1e-6)


def test_half_precision_mean_does_not_overflow():
    loss = F.cross_entropy(paddle.zeros([70000, 4], "float16"), paddle.zeros([70000], "int64"))
    assert loss.dtype == paddle.float16 and loss.item() == pytest.approx(math.log(4), rel=1e-3)


@pytest.mark.parametrize(
    "loss",
    [
        F.cross_entropy,
        F.nll_loss,
        F.multi_margin_loss,
        F.margin_cross_entropy,
        lambda x, y: F.cross_entropy(x, y, label_smoothing=0.1),
        lambda x, y: F.dice_loss(x, y[:, None]),
        lambda x, y: F.multi_label_margin_loss(x, y[:, None].tile([1, 3])),
        lambda x, y: F.hsigmoid_loss(x, y, 3, x),
        lambda x, y: F.ctc_loss(x[None], y[:, None], y * 0 + 1, y * 0 + 1),
        lambda x, y: nn.AdaptiveLogSoftmaxWithLoss(3, 3, [1], div_value=1.0)(x, y),
    ],
)
@pytest.mark.parametrize("label", [3, -2])
def test_a_label_out_of_range_is_named_with_the_bound(make, loss, label):
    with pytest.raises(IndexError, match=rf"label {label} is out of range.*\[0, 3\)"):
        loss(*tensors(make([2, 3], -1, 1), [1, label]))


def test_margin_cross_entropy_moves_only_the_label(make):
    x, label = make([3, 4], -0.9, 0.9), np.array([0, 3, 1])
    hit = label[:, None] == np.arange(4)
    logs = log_softmax(8 * np.where(hit, np.cos(1.1 * np.arccos(x) + 0.3) - 0.2, x))
    loss, softmax = F.margin_cross_entropy(*tensors(x, label), 1.1, 0.3, 0.2, 8.0, None, True, None)
    np.testing.assert_allclose(loss.numpy(), -logs[hit][:, None], rtol=1e-5)
    np.testing.assert_allclose(softmax.numpy(), np.exp(logs), atol=1e-6)


def test_the_variance_of_a_gaussian_is_learned():
    variance = paddle.to_tensor([2.0], stop_gradient=False)
    F.gaussian_nll_loss(*tensors([3.0], [1.0]), variance).backward()
    assert variance.grad.item() == pytest.approx(0.5 * (1 / 2 - 4 / 4))


def test_the_triplet_layer_uses_its_distance():
    layer = nn.TripletMarginWithDistanceLoss(lambda a, b: (a - b).abs().sum(-1))
    assert layer(*tensors([[0.0, 0]], [[3.0, 4]], [[1.0, 1]])).item() == 6


def test_ctc_mean_is_finite_without_labels():
    loss = F.ctc_loss(paddle.zeros([3, 1, 2]), *tensors([[1]], [3], [0]))
    assert loss.item() == pytest.approx(3 * math.log(2))


def test_smooth_l1_without_a_curve_is_l1():
    assert F.smooth_l1_loss(*tensors([1.0, 0], [-2.0, 0]), "sum", 0.0, False).item() == 3


def test_area_under_precision_and_recall():
    metric, chance = paddle.metric.Auc("PR"), np.array([[0.9], [0.6], [0.3]])
    metric.update(np.hstack([1 - chance, chance]), np.array([1, 0, 1]))
    assert metric.accumulate() == pytest.approx(0.5 * 1 + 0.5 * (1 / 2 + 2 / 3) / 2)


def test_accuracy_fills_in_its_counts():
    correct, total = paddle.zeros([], "int32"), paddle.zeros([], "int32")
    paddle.metric.accuracy(*tensors([[0.0, 1], [1, 0], [0, 1]], [[1], [1], [1]]), 1, correct, total)
    assert (correct.item(), total.item()) == (2, 3)
