"""Sharing, storing and drawing tensors, where recorded Paddle cannot judge."""

import base64
import copy
import pickle

import numpy as np
import pytest
from scipy import stats

import yuloh as paddle
from yuloh._engine.eager import EagerTensor
from yuloh.tensor._tensor import wrap

DTYPES = ["bool", "uint8", "int64", "float16", "bfloat16", "float32", "complex128"]

# A bfloat16 tensor and a parameter, as the first release pickled them.
STORED = (
    "gASVyQEAAAAAAACMBXl1bG9olIwGVGVuc29ylJOUKYGUKIwWbnVtcHkuX2NvcmUubXVsdGlhcnJheZSMDF9yZWNvbnN0cnVjdJST"
    "lIwFbnVtcHmUjAduZGFycmF5lJOUSwCFlEMBYpSHlFKUKEsBSwGFlGgHjAVkdHlwZZSTlIwCdTKUiYiHlFKUKEsDjAE8lE5OTkr/"
    "////Sv////9LAHSUYolDAsA/lHSUYowIYmZsb2F0MTaUiX2UdJRijBd5dWxvaC50ZW5zb3IuX3BhcmFtZXRlcpSMDkVhZ2VyUGFy"
    "YW1CYXNllJOUKYGUKGgGaAlLAIWUaAuHlFKUKEsBSwGFlGgQjAJmNJSJiIeUUpQoSwNoFE5OTkr/////Sv////9LAHSUYolDBAAA"
    "AACUdJRijAdmbG9hdDMylIh9lCiMBG5hbWWUjAZ3ZWlnaHSUjA1vcHRpbWl6ZV9hdHRylH2UjA1sZWFybmluZ19yYXRllEc/4AAA"
    "AAAAAHOMC3JlZ3VsYXJpemVylE6MCW5lZWRfY2xpcJSIjBBkb19tb2RlbF9hdmVyYWdllE6MDmlzX2Rpc3RyaWJ1dGVklImMC3Bl"
    "cnNpc3RhYmxllIh1dJRihpQu"
)


@pytest.mark.parametrize("shape", [[], [0, 2], [2, 3]], ids=str)
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    "convey",
    [
        copy.copy,
        copy.deepcopy,
        lambda x: pickle.loads(pickle.dumps(x)),
        lambda x: paddle.to_tensor(x.numpy()),
        lambda x: paddle.from_dlpack(x),
        lambda x: paddle.utils.dlpack.from_dlpack(paddle.utils.dlpack.to_dlpack(x)),
    ],
)
def test_round_trips(convey, dtype, shape):
    x = paddle.to_tensor(np.arange(np.prod(shape)).reshape(shape) + 1, dtype)
    assert str(convey(x)) == str(x)


def test_stored_pickles_open():
    tensor, parameter = pickle.loads(base64.b64decode(STORED))
    assert (tensor.dtype, tensor.tolist(), tensor.stop_gradient) == (paddle.bfloat16, [1.5], True)
    assert (parameter.name, parameter.tolist(), parameter.trainable) == ("weight", [0.0], True)
    assert parameter.optimize_attr == {"learning_rate": 0.5}


def test_dlpack_shares_memory_both_ways():
    array = np.zeros((2, 3), np.float32)
    x = paddle.from_dlpack(array.T.__dlpack__())
    exported = np.from_dlpack(x)
    x[2, 0] = 1
    array[1, 1] = 2
    assert x.strides == [1, 3]
    assert x.tolist() == exported.tolist() == array.T.tolist() == [[0, 0], [0, 2], [1, 0]]


def test_dlpack_refusals():
    paddle.from_dlpack(capsule := paddle.to_dlpack(paddle.ones([1])))
    with pytest.raises(ValueError, match="unused capsule"):
        paddle.from_dlpack(capsule)
    with pytest.raises(BufferError, match="needs a gradient"):
        np.from_dlpack(paddle.ones([1], requires_grad=True))
    frozen = np.broadcast_to(1.0, [2])
    assert paddle.from_dlpack(frozen).zero_().tolist() == [0, 0]
    with pytest.raises(BufferError, match="read-only"):
        paddle.from_dlpack(frozen, copy=False)


def test_asarray_shares_or_fails_when_told_not_to_copy():
    array = np.zeros(2)
    paddle.asarray(array, copy=False).fill_(1)
    assert array.tolist() == [1, 1]
    with pytest.raises(ValueError, match="copy=False"):
        paddle.asarray(array, dtype="float32", copy=False)


def test_device_overrides_place():
    data = np.ones(2, "float32")
    assert paddle.Tensor(data, place="nowhere", device="cpu").place.is_cpu_place()
    assert paddle.Tensor(data, "nowhere", True, device="cpu").persistable
    with pytest.raises(ValueError, match="nowhere"):
        paddle.Tensor(data, paddle.CPUPlace(), device="nowhere")


def test_a_kernels_layout_is_invisible():
    data = np.arange(24.0).reshape(1, 2, 3, 4)
    x, y = (wrap(EagerTensor(data.transpose(0, 2, 3, 1).copy().transpose(0, 3, 1, 2))) for _ in range(2))
    assert (x.strides, x.is_contiguous(), x.numpy().flags.c_contiguous) == ([24, 12, 4, 1], True, True)
    assert x[0, 1].data_ptr() - x.data_ptr() == 12 * 8
    assert np.from_dlpack(y).strides == data.strides


def test_replaced_methods_do_not_reach_other_functions(monkeypatch):
    x = paddle.ones([2], requires_grad=True)
    for name in ("numpy", "numel", "astype", "detach", "clone", "item"):
        monkeypatch.setattr(paddle.Tensor, name, None)
    copy.deepcopy(x)[[0]].backward()
    assert np.array(pickle.loads(pickle.dumps(x))).tolist() == [1, 1]
    assert "[1., 1.]" in str(x)


def test_random_state_repeats_also_after_pickling():
    paddle.seed(7)
    first = paddle.rand([3]).tolist()
    state = pickle.dumps(paddle.get_rng_state())
    assert b"yuloh" not in state
    second = paddle.poisson(paddle.full([9], 50.0)).tolist()
    paddle.set_rng_state(pickle.loads(state))
    assert paddle.poisson(paddle.full([9], 50.0)).tolist() == second
    assert paddle.seed(7).initial_seed() == 7
    assert paddle.rand([3]).tolist() == first
    with pytest.raises(ValueError, match="not a state"):
        paddle.set_rng_state(["7"])


@pytest.mark.parametrize(
    ("draw", "distribution"),
    [
        (lambda x: paddle.uniform(x.shape), stats.uniform()),
        (lambda x: x.uniform_(-1, 3), stats.uniform(-1, 4)),
        (lambda x: x.normal_(2, 3), stats.norm(2, 3)),
        (lambda x: paddle.normal(x + 2, x + 3), stats.norm(2, 3)),
        (lambda x: x.log_normal_(0, 0.5), stats.lognorm(0.5)),
        (lambda x: x.exponential_(4), stats.expon(scale=0.25)),
        (lambda x: x.cauchy_(1, 2), stats.cauchy(1, 2)),
        (lambda x: x.geometric_(0.3), stats.expon(scale=-1 / np.log(0.7))),
        (lambda x: paddle.standard_gamma(x + 2.5), stats.gamma(2.5)),
        (lambda x: x.bernoulli_(0.2), stats.bernoulli(0.2)),
        (lambda x: x.random_(2, 7), stats.randint(2, 7)),
        (lambda x: paddle.poisson(x + 3), stats.poisson(3)),
        (lambda x: paddle.binomial(x + 9, x + 0.25), stats.binom(9, 0.25)),
    ],
)
def test_distributions(draw, distribution):
    paddle.seed(0)
    drawn = draw(paddle.zeros([4000])).numpy()
    points = distribution.ppf([0.1, 0.3, 0.5, 0.7, 0.9])
    np.testing.assert_allclose((drawn[:, None] <= points).mean(0), distribution.cdf(points), atol=0.03)
