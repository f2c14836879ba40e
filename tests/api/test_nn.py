"""What recorded Paddle cannot judge in nn: random draws, and the places where we differ on purpose."""

import math

import numpy as np
import pytest

import yuloh as paddle
from yuloh import nn

F, init = nn.functional, nn.initializer


@pytest.fixture(autouse=True)
def seeded():
    paddle.seed(0)


def drawn(initializer, shape):
    return paddle.create_parameter(shape, "float32", default_initializer=initializer).numpy()


@pytest.mark.parametrize(
    ("make", "std", "is_uniform"),
    [
        (lambda: drawn(init.Normal(0, 3), [9000]), 3, False),
        (lambda: drawn(init.Uniform(-2, 2), [9000]), 2 / math.sqrt(3), True),
        (lambda: drawn(init.XavierNormal(gain=2), [30, 20, 4, 4]), 2 * math.sqrt(2 / 800), False),
        (lambda: drawn(init.XavierUniform(fan_in=10), [100, 90]), math.sqrt(2 / 100), True),
        (lambda: drawn(init.KaimingNormal(), [50, 200]), math.sqrt(2 / 50), False),
        (lambda: drawn(init.KaimingUniform(mode="fan_out"), [30, 20, 16]), math.sqrt(2 / 480), True),
        (lambda: drawn(init.KaimingNormal(None, 1.0, "leaky_relu"), [50, 200]), math.sqrt(1 / 50), False),
        (lambda: nn.Linear(50, 200).weight.numpy(), math.sqrt(2 / 250), True),
        (lambda: nn.Embedding(50, 200).weight.numpy(), math.sqrt(2 / 250), True),
        (lambda: nn.Conv2D(32, 64, 3, groups=2).weight.numpy(), math.sqrt(2 / 288), False),
        (lambda: nn.Conv2DTranspose(32, 32, 3).weight.numpy(), math.sqrt(2 / 576), True),
    ],
)
def test_first_values_have_the_stated_spread(make, std, is_uniform):
    values = make() / std
    assert abs(values.mean()) < 0.04 and values.std() == pytest.approx(1, abs=0.03)
    assert (np.abs(values).max() < 1.7321) == is_uniform


def test_truncation_is_by_value():
    values = drawn(init.TruncatedNormal(1, 2, -1, 2), [2000])
    assert -1 <= values.min() < -0.9 and 1.9 < values.max() <= 2


@pytest.mark.parametrize("shape", [[5, 3], [3, 2, 4]])
def test_orthogonal(shape):
    matrix = drawn(init.Orthogonal(2), shape).reshape(shape[0], -1)
    np.testing.assert_allclose(np.linalg.svd(matrix, compute_uv=False), 2, rtol=1e-5)


def test_a_seed_repeats_the_first_values():
    first, second = nn.Linear(3, 3).weight.numpy(), nn.Linear(3, 3).weight.numpy()
    paddle.seed(0)
    assert (nn.Linear(3, 3).weight.numpy() == first).all() and (first != second).all()


def test_the_bilinear_initializer_interpolates():
    layer = nn.Conv2DTranspose(1, 1, 4, 2, 1, weight_attr=init.Bilinear())
    x = paddle.rand([1, 1, 3, 3])
    expected = F.interpolate(x, scale_factor=2, mode="bilinear").numpy()
    np.testing.assert_allclose(layer(x).numpy()[..., 1:-1, 1:-1], expected[..., 1:-1, 1:-1], rtol=1e-5)


@pytest.mark.parametrize(
    ("layer", "shared"),
    [
        (lambda: nn.Dropout(0.25), ()),
        (lambda: nn.Dropout(0.25, axis=[0, 2]), (1, 3)),
        (lambda: nn.Dropout2D(0.25), (2, 3)),
        (lambda: nn.Dropout2D(0.25, "NHWC"), (1, 2)),
    ],
)
def test_dropout_shares_draws_and_keeps_the_mean(layer, shared):
    x = paddle.to_tensor(np.ones([400, 4, 4, 4], "float32"), stop_gradient=False)
    y = layer()(x)
    y.backward()
    values = y.numpy()
    np.testing.assert_allclose(np.unique(values), [0, 4 / 3])
    assert values.mean() == pytest.approx(1, abs=0.05) and (x.grad.numpy() == values).all()
    assert [axis for axis in range(4) if not np.ptp(values, axis).any()] == list(shared)


def test_dropout_in_place():
    x = paddle.ones([50])
    assert F.dropout(x, inplace=True) is x and set(x.tolist()) == {0, 2}


@pytest.mark.parametrize("function", [F.alpha_dropout, F.feature_alpha_dropout])
def test_alpha_dropout_keeps_mean_and_variance(function):
    x = paddle.randn([100, 100, 2])
    values = function(x, 0.3).numpy()
    assert abs(values.mean()) < 0.04 and values.std() == pytest.approx(1, abs=0.03)
    assert (values == np.median(values[np.isclose(values, -1.0595, atol=1e-3)])).mean() == pytest.approx(
        0.3, abs=0.02
    )


def test_gumbel_softmax_draws_by_probability():
    logits = paddle.to_tensor(np.log(np.tile([0.2, 0.8], (3000, 1))), stop_gradient=False)
    hard = F.gumbel_softmax(logits, hard=True)
    hard[:, 0].backward()
    assert set(hard.numpy().ravel()) == {0, 1} and (logits.grad.numpy()[:, 0] > 0).all()
    np.testing.assert_allclose(hard.numpy().mean(0), [0.2, 0.8], atol=0.03)


def test_class_center_sample_adds_other_classes():
    positions, classes = F.class_center_sample(paddle.to_tensor([5, 1, 5]), 8, 6)
    assert classes[positions].tolist() == [5, 1, 5] and len(set(classes.tolist())) == 6


def test_rms_norm():
    x, weight = paddle.randn([2, 3]), paddle.randn([3])
    expected = x.numpy() / np.sqrt(np.square(x.numpy()).mean(1, keepdims=True) + 0.5) * weight.numpy()
    np.testing.assert_allclose(F.rms_norm(x, [3], weight, 0.5)[0].numpy(), expected, rtol=1e-5)


@pytest.mark.parametrize(
    "function", [F.instance_norm, lambda x, **named: F.interpolate(x, [2, 2], mode="area", **named)]
)
def test_channels_last_is_honoured(function):
    x = paddle.randn([1, 2, 3, 4])
    last = function(x.transpose([0, 2, 3, 1]), data_format="NHWC").transpose([0, 3, 1, 2])
    np.testing.assert_allclose(last.numpy(), function(x).numpy(), atol=1e-6)


def test_instance_norm_can_use_running_statistics():
    x, mean, variance = paddle.full([1, 1, 2], 7.0), paddle.ones([1]), paddle.full([1], 4.0)
    assert F.instance_norm(x, mean, variance, use_input_stats=False, eps=0).tolist() == [[[3, 3]]]


def test_uneven_padding_in_another_mode():
    layer, x = nn.Conv2D(1, 1, 2, padding=[1, 0, 0, 2], padding_mode="reflect"), paddle.randn([1, 1, 3, 3])
    padded = paddle.to_tensor(np.pad(x.numpy(), [(0, 0), (0, 0), (1, 0), (0, 2)], "reflect"))
    np.testing.assert_allclose(layer(x).numpy(), F.conv2d(padded, layer.weight).numpy(), rtol=1e-5)


def test_a_mask_is_refused_with_same_padding():
    with pytest.raises(ValueError, match="return_mask needs"):
        F.max_pool2d(paddle.ones([1, 1, 3, 3]), 2, padding="SAME", return_mask=True)


def test_a_refused_load_changes_nothing():
    layer = nn.Linear(2, 2)
    before = layer.weight.numpy()
    with pytest.raises(AssertionError, match="bias is float64"):
        layer.set_state_dict({"weight": np.ones([2, 2], "float32"), "bias": np.ones(2)})
    assert (layer.weight.numpy() == before).all()


def test_astype_converts_and_bfloat16_loads_from_its_bits():
    source, target = nn.Linear(2, 2).astype("bfloat16"), nn.Linear(2, 2).astype("bfloat16")
    target.set_state_dict({key: tensor.numpy() for key, tensor in source.state_dict().items()})
    assert target.weight.dtype == paddle.bfloat16 and (target.weight.numpy() == source.weight.numpy()).all()


def test_a_failing_property_reports_its_own_error():
    class Broken(nn.Layer):
        width = property(lambda self: self.misspelt)

    with pytest.raises(AttributeError, match="misspelt"):
        Broken().width  # noqa: B018


def test_bad_ids_and_devices_are_value_errors():
    layer = nn.Embedding(3, 2)
    with pytest.raises(ValueError, match=r"7.*3"):
        layer(paddle.to_tensor([7]))
    with pytest.raises(ValueError, match="'gpu:0' is not available"):
        layer.to("gpu")


def test_a_batch_norm_without_a_scale_trains_its_bias():
    layer = nn.BatchNorm1D(2, weight_attr=False)
    layer(paddle.randn([3, 2])).backward()
    assert layer.bias.grad.tolist() == [3, 3]


def test_a_group_norm_without_a_scale_has_the_gradient_of_one_with():
    x, weights = paddle.to_tensor(paddle.randn([2, 4, 3]), stop_gradient=False), paddle.randn([2, 4, 3])
    plain, scaled = (
        paddle.grad(nn.GroupNorm(2, 4, affine=flag)(x) * weights, x)[0] for flag in (False, True)
    )
    np.testing.assert_allclose(plain.numpy(), scaled.numpy(), atol=1e-5)


def test_spectral_norm_has_no_gradient_along_its_input():
    weight = paddle.to_tensor(paddle.randn([3, 4]), stop_gradient=False)
    (nn.SpectralNorm([3, 4])(weight) * paddle.randn([3, 4])).backward()
    along = weight.grad.numpy() * weight.numpy()
    assert abs(along.sum()) < 1e-5 < np.abs(along).max()  # scaling the input changes nothing


def test_a_sublayers_hook_edits_the_whole_state_dict():
    net = nn.Sequential(nn.Linear(1, 1), nn.Sequential(nn.Linear(1, 1)), nn.Linear(1, 1, bias_attr=False))
    seen = []

    def drop_bias(state):
        seen.append([*state])
        del state["1.0.bias"]
        return {}

    net[1][0].register_state_dict_hook(drop_bias)
    assert [*net.state_dict()] == ["0.weight", "0.bias", "1.0.weight", "2.weight"]
    assert "1.0.bias" in net.state_dict(use_hook=False)
    assert seen == [["0.weight", "0.bias", "1.0.weight", "1.0.bias"]]


def test_old_and_new_keywords_both_work():
    x, layers = paddle.ones([1, 1, 2, 2]), nn.Sequential()
    assert nn.Dropout(0.0)(x=x).equal_all(nn.Dropout(0.0)(input=x))
    assert len(layers.append(module=nn.ReLU()).append(sublayer=nn.ReLU()).extend(sublayers=[nn.ReLU()])) == 3
    assert F.interpolate(input=x, size=[3, 3]).shape == [1, 1, 3, 3]
