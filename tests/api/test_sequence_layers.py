"""Recurrent layers and attention where Paddle's CPU build fails, is wrong, or lacks the function."""

import numpy as np
import pytest

import yuloh as paddle
from tests.api.gradients import differentiated, flat
from tests.api.layers import seeded
from yuloh import nn
from yuloh._engine.ops.sampling import Make
from yuloh.nn import functional as F
from yuloh.nn.functional.flash_attention import flash_attention, flash_attn_unpadded


@pytest.fixture
def make():
    return Make("sequences")


def assert_close(got, expected):
    for one, other in zip(flat(got), flat(expected), strict=True):
        if one is not None or other is not None:
            np.testing.assert_allclose(
                np.array(one), np.array(other), atol=3e-5 * np.abs(np.array(other)).max()
            )


@pytest.mark.parametrize("kind", [nn.LSTM, nn.GRU, nn.SimpleRNN])
def test_the_op_agrees_with_stepping_the_cells(kind):
    """The tensors are large enough for backward to run as generated code."""
    make, results = Make("stepping"), []
    layer, x, lengths = kind(4, 64, 1, "bidirect"), make([32, 9, 4]), make.integers([32], 1, 10)
    states = [paddle.to_tensor(make([2, 32, 64])) for _ in range(layer.state_components)]
    running = paddle.to_tensor((np.arange(9) < lengths[:, None])[..., None].astype("float32"))
    for uses_op in (True, False):
        layer.could_use_cudnn = uses_op

        def run(x):
            out, last = layer(x, states, paddle.to_tensor(lengths))
            return out * running, last

        layer.clear_gradients(False)
        results.append([differentiated(paddle, Make("same"), run, x), [p.grad for p in layer.parameters()]])
    assert_close(*results)


def test_a_stack_without_biases_has_frozen_zeros(make):
    layer = nn.GRU(2, 3, 2, bias_ih_attr=False, bias_hh_attr=False)
    assert layer.weight_ih_l1 is layer[1].cell.weight_ih and not hasattr(layer, "bias_ih_l0")
    out, _ = layer(paddle.zeros([1, 2, 2]))
    assert not out.numpy().any() and layer[0].cell.bias_ih.stop_gradient


def test_dropout_acts_between_layers_only_in_training(make):
    layer, x = seeded(nn.LSTM(2, 8, 2, dropout=0.5), make), paddle.to_tensor(make([4, 3, 2]))
    trained = layer(x)[1][0].numpy()
    layer.eval()
    evaluated = layer(x)[1][0].numpy()
    assert np.array_equal(trained[0], evaluated[0]) and not np.allclose(trained[1], evaluated[1])


def attend(q, k, v, visible=True, scale=None):
    scores = np.einsum("bqhd,bkhd->bhqk", q, k) * (q.shape[-1] ** -0.5 if scale is None else scale)
    weights = np.exp(scores) * visible
    return np.einsum("bhqk,bkhd->bqhd", weights / np.maximum(weights.sum(-1, keepdims=True), 1e-30), v)


@pytest.fixture
def qkv(make):
    return make([3, 1, 4, 2, 3])


def test_a_mask_applies_together_with_causality(make, qkv):
    visible = make.bools([4, 4])
    visible[0] = False
    out = F.scaled_dot_product_attention(*map(paddle.to_tensor, [*qkv, visible]), is_causal=True, scale=-0.4)
    assert_close(out, attend(*qkv, np.tril(visible), -0.4))


def test_a_causal_query_after_a_cache_sees_all_keys(qkv):
    q, k, v = qkv[0][:, :1], *qkv[1:]
    out, _ = flash_attention(*map(paddle.to_tensor, (q, k, v)), causal=True, softmax_scale=0.2)
    assert_close(out, attend(q, k, v, scale=0.2))


def test_packed_forms(qkv):
    q, k, v = map(paddle.to_tensor, qkv)
    bounds, packed = paddle.to_tensor([0, 1, 4], "int32"), paddle.stack([q, k, v], 2)
    first = np.arange(4) < 1
    expected = attend(*qkv, first[:, None] == first, 0.3)[0]
    assert_close(flash_attn_unpadded(q[0], k[0], v[0], bounds, bounds, 3, 3, 0.3)[0], expected)
    assert_close(
        F.flash_attn_varlen_qkvpacked(packed[0], bounds, bounds, 3, 3, 0.3, varlen_padded=False)[0], expected
    )
    assert_close(F.flash_attn_qkvpacked(packed)[0], attend(*qkv))


ROWS, KEYS = np.arange(4)[:, None], np.arange(4)


@pytest.mark.parametrize(
    ("bounds", "options", "visible"),
    [
        ([[2], [2], [4], [4]], {"causal": True}, (KEYS <= ROWS) & (KEYS // 2 == ROWS // 2)),
        ([[1, 3]] * 4, {"causal": True}, (KEYS <= ROWS) & (ROWS % 3 == 0)),
        ([[2, 0], [2, 0], [4, 2], [4, 2]], {}, KEYS // 2 == ROWS // 2),
        ([[3, 4, 0, 1]] * 4, {}, ROWS % 3 != 0),
        (None, {"window_size": (1, 0)}, (KEYS == ROWS) | (KEYS == ROWS - 1)),
    ],
)
def test_flashmask_hides_ranges_of_queries(qkv, bounds, options, visible):
    indices = bounds and paddle.to_tensor([[bounds]], "int32")
    assert_close(
        F.flashmask_attention(*map(paddle.to_tensor, qkv), indices, **options), attend(*qkv, visible)
    )


def test_attention_weights_are_dropped_only_in_training(make):
    layer, x = nn.MultiHeadAttention(4, 2, 0.5, need_weights=True), paddle.to_tensor(make([2, 8, 4]))
    dropped = layer(x)[1].numpy()
    layer.eval()
    weights = layer(x)[1].numpy()
    assert 0.3 < (dropped == 0).mean() < 0.7
    assert_close(dropped, 2 * weights * (dropped != 0))


def test_sparse_and_packed_attention_match_the_dense_form():
    x = paddle.randn([1, 1, 3, 4])
    offsets, columns = (
        paddle.to_tensor([[[0, 1, 3, 6]]], "int32"),
        paddle.to_tensor([[[0, 0, 1, 0, 1, 2]]], "int32"),
    )
    rows, bounds = x.transpose([0, 2, 1, 3]), paddle.to_tensor([0, 3], "int32")
    with nn.attention.sdpa_kernel(nn.attention.SDPBackend.MATH):
        expected = F.scaled_dot_product_attention(rows, rows, rows, is_causal=True).numpy().ravel()
    packed, _ = F.flash_attention_v3_varlen(*[rows[0]] * 3, bounds, bounds, 3, 3, causal=True)
    for out in (F.sparse_attention(x, x, x, offsets, columns, paddle.ones([1, 3])), packed):
        np.testing.assert_allclose(out.numpy().ravel(), expected, atol=1e-5)
