"""The fused functions that Paddle runs only on a GPU, against their formulas."""

import numpy as np
import pytest

import yuloh
from yuloh import incubate, nn
from yuloh.incubate.nn import attn_bias
from yuloh.incubate.nn import functional as fused
from yuloh.incubate.nn.memory_efficient_attention import memory_efficient_attention
from yuloh.nn import functional as F


@pytest.fixture(autouse=True)
def seeded():
    yuloh.seed(0)


def draw(*shape):
    return yuloh.randn(shape)


def assert_close(got, expected, tolerance=2e-5):
    assert got.shape == expected.shape
    np.testing.assert_allclose(
        got.astype("float32").numpy(), expected.astype("float32").numpy(), tolerance, tolerance
    )


def attention(q, k, v, causal=False):
    """On [..., heads, length, size]. The last query lines up with the last key."""
    k, v = (part.repeat_interleave(q.shape[-3] // k.shape[-3], -3) for part in (k, v))
    scores = q.matmul(k, transpose_y=True) / q.shape[-1] ** 0.5
    hidden = yuloh.full(scores.shape[-2:], -1e9).triu(1 + k.shape[-2] - q.shape[-2])
    return F.softmax(scores + hidden if causal else scores) @ v


def turned(x, angles, by_halves):
    """Rotary embedding as a product of complex numbers."""
    data, out = x.numpy(), x.numpy().copy()
    half = data.shape[-1] // 2
    real, imaginary = (
        (slice(half), slice(half, None)) if by_halves else (slice(0, None, 2), slice(1, None, 2))
    )
    product = (data[..., real] + 1j * data[..., imaginary]) * np.exp(1j * angles.numpy())
    out[..., real], out[..., imaginary] = product.real, product.imag
    return yuloh.to_tensor(out)


def test_products_and_activations():
    x, weight, bias = draw(2, 3, 4), draw(4, 6), draw(6)
    linear = x @ weight + bias
    assert_close(fused.fused_linear(x, weight.T, bias, True), linear)
    assert_close(fused.fused_linear_activation(x, weight, bias, activation="relu"), F.relu(linear))
    gated = F.gelu(linear[..., :3]) * linear[..., 3:]
    assert_close(fused.fused_bias_act(x @ weight, bias, act_method="geglu"), gated)
    levels = fused.fused_bias_act(
        yuloh.to_tensor([[-8, 3, 900]], "int32"),
        None,
        yuloh.full([3], 0.5),
        yuloh.ones([3]),
        yuloh.full([3], 2.0),
        "relu",
        "fp32",
        0.01,
        0,
        100,
        -100,
    )
    assert (levels.dtype, levels.tolist()) == (yuloh.int8, [[2, 5, 100]])


def test_norms():
    x, residual, bias, scale, shift = draw(3, 4), draw(3, 4), draw(4), draw(4), draw(4)
    total = x + bias + residual
    out, summed = fused.fused_rms_norm(x, scale, shift, 1e-5, bias=bias, residual=residual)
    assert_close(summed, total)
    assert_close(out, total * (total.square().mean(-1, keepdim=True) + 1e-5).rsqrt() * scale + shift)
    normal, variance = F.layer_norm(total, [4], scale, shift), total.var(-1, unbiased=False)
    results = fused.fused_layer_norm(x, scale, shift, 1e-5, 0.5, bias=bias, residual=2 * residual)
    statistics = total.mean(-1), (variance + 1e-5).rsqrt()
    expected = normal, total, *statistics, normal, *statistics
    for pair in zip(results + fused.fast_ln(total, scale, shift), expected, strict=True):
        assert_close(*pair)
    assert_close(
        fused.fused_bias_dropout_residual_layer_norm(x, residual, bias, scale, shift, training=False), normal
    )


@pytest.mark.parametrize("before", [False, True])
def test_encoder_layers_match_the_plain_one(before):
    plain = nn.TransformerEncoderLayer(8, 2, 12, 0.0, "gelu", normalize_before=before)
    for parameter in plain.parameters():
        parameter.set_value(draw(*parameter.shape) / 2)
    own = plain.self_attn
    parts = own.q_proj, own.k_proj, own.v_proj
    weight = yuloh.stack([part.weight.T for part in parts]).reshape([3, 2, 4, 8])
    bias = yuloh.stack([part.bias for part in parts]).reshape([3, 2, 4])
    attending = [weight, bias, *own.out_proj.parameters()]
    feeding = [*plain.linear1.parameters(), *plain.linear2.parameters()]
    first, second = plain.norm1.parameters(), plain.norm2.parameters()
    layer = incubate.nn.FusedTransformerEncoderLayer(8, 2, 12, 0.0, "gelu", normalize_before=before)
    for parameter, value in zip(layer.parameters(), attending + first + feeding + second, strict=True):
        parameter.set_value(value)
    x, mask = draw(2, 3, 8), draw(2, 1, 3, 3)
    x.stop_gradient = False
    expected = plain(x, mask)
    assert_close(layer(x, mask), expected)
    assert_close(yuloh.jit.to_static(layer)(x, mask), expected)
    assert_close(*(yuloh.grad(out.sin().sum(), x)[0] for out in (layer(x, mask), plain(x, mask))), 1e-4)
    lists = ([value] for value in first + attending + second + feeding)
    assert_close(fused.fused_multi_transformer(x, *lists, before, attn_mask=mask), expected)
    _, cache = layer(x[:, :2], cache=yuloh.zeros([2, 2, 2, 0, 4]))
    assert_close(layer(x[:, 2:], cache=cache)[0], plain(x)[:, 2:])


def test_a_stack_decodes_as_it_reads_a_prompt():
    model = incubate.nn.FusedMultiTransformer(
        8, 2, 6, 0.0, "swiglu", num_layers=2, norm_type="rmsnorm", gqa_group_size=1
    )
    x, mask, angles = (
        draw(2, 4, 8),
        yuloh.full([2, 1, 4, 4], -1e9).triu(1),
        draw(2, 1, 4, 2).repeat_interleave(2, -1),
    )
    table, caches = (
        yuloh.stack([angles.cos(), angles.sin()]),
        [yuloh.zeros([2, 2, 1, 6, 4]) for _ in range(2)],
    )
    model(x[:, :3], mask, caches, None, table[..., :3, :], 1)
    last, _ = model(x[:, 3:], None, caches, None, table[..., 3:, :], 1, time_step=yuloh.to_tensor([3]))
    assert_close(last, model(x, mask, None, None, table, 1)[:, 3:])


@pytest.mark.parametrize("by_halves", [False, True])
def test_masked_attention_appends_to_its_cache(by_halves):
    x, cache, angles, places = draw(2, 4, 4), draw(2, 2, 1, 5, 4), draw(2, 1, 2), [3, 1]
    spread = angles.tile([2]) if by_halves else angles.repeat_interleave(2, -1)
    table, expected = yuloh.stack([spread.cos(), spread.sin()]).unsqueeze(2), cache.clone()
    out, _ = fused.masked_multihead_attention(
        x.flatten(1),
        cache,
        sequence_lengths=yuloh.to_tensor(places),
        rotary_tensor=table,
        rotary_emb_dims=1,
        use_neox_rotary_style=by_halves,
    )
    rotated = turned(x, angles, by_halves)
    for row, place in enumerate(places):
        expected[0, row, 0, place], expected[1, row, 0, place] = rotated[row, 2], x[row, 3]
        assert_close(out[row], attention(rotated[row, :2, None], *expected[:, row, :, : place + 1]).flatten())
    assert_close(cache, expected)
    with pytest.raises(ValueError, match="holds 5 tokens"):
        fused.masked_multihead_attention(x.flatten(1), cache, sequence_lengths=yuloh.to_tensor([5, 0]))
    with pytest.raises(NotImplementedError, match="out_scale"):
        fused.masked_multihead_attention(x.flatten(1), cache, out_scale=1.0)


def test_block_attention_mixes_prompts_and_steps():
    first, second, angles = draw(4, 4, 4), draw(3, 4, 4), draw(4, 1, 2)
    caches, blocks = [yuloh.zeros([4, 1, 2, 4]) for _ in range(2)], yuloh.to_tensor([[3, 0], [1, 2]], "int32")
    table = yuloh.stack([angles.cos(), angles.sin()]).unsqueeze(1)

    def run(tokens, encoder, decoder, counts):
        lengths = [yuloh.to_tensor(numbers, "int32") for numbers in (encoder, decoder, counts)]
        bounds = yuloh.to_tensor(np.cumsum([0, *counts]))
        inputs = tokens.flatten(1), *caches, *lengths, None, None, bounds, bounds, blocks
        return fused.block_multihead_attention(*inputs, rope_emb=table, block_size=2)[0]

    def whole(tokens):
        rotated, plain = (
            part.transpose([1, 0, 2]) for part in (turned(tokens, angles[: len(tokens)], False), tokens)
        )
        return attention(rotated[:2], rotated[2:3], plain[3:], True).transpose([1, 0, 2]).flatten(1)

    assert_close(run(first[:3], [3, 0], [0, 0], [3, 0]), whole(first)[:3])
    mixed = run(yuloh.concat([first[3:], second]), [0, 3], [3, 0], [1, 3])
    assert_close(mixed, yuloh.concat([whole(first)[3:], whole(second)]))
    lengths = yuloh.to_tensor([[1], [4], [9]], "int32")
    assert [item.tolist() for item in fused.blha_get_max_len(lengths, -lengths, blocks)] == [[4], [-1]]


def test_attention_over_padded_and_packed_sequences():
    q, k, v = draw(2, 2, 3, 4), draw(2, 1, 3, 4), draw(2, 1, 3, 4)
    lengths = yuloh.to_tensor([[3], [2]], "int32")
    for causal in (False, True):
        out = fused.variable_length_memory_efficient_attention(
            q, k, v, lengths, lengths, yuloh.zeros([2, 1, 5, 5]), causal=causal
        )
        assert_close(out[0], attention(q[0], k[0], v[0], causal))
        assert_close(out[1, :, :2], attention(q[1, :, :2], k[1, :, :2], v[1, :, :2], causal))
        assert not out[1, :, 2].any()
    batches = [draw(2, 3, 2, 4), draw(1, 2, 2, 4)]
    mask, packed = attn_bias.BlockDiagonalMask.from_tensor_list(batches)
    outs = mask.split(memory_efficient_attention(packed, packed, packed, mask.make_causal()))
    for out, x in zip(outs, batches, strict=True):
        assert_close(out, attention(*[x.transpose([0, 2, 1, 3])] * 3, True).transpose([0, 2, 1, 3]))
        assert_close(out, memory_efficient_attention(x, x, x, attn_bias.LowerTriangularMask()))
        assert_close(out, fused.cudnn_flash_attention(x, x, x, scaling_factor=0.5, mask_type="causal"))


def test_partial_rotary_embedding():
    x, angles = draw(1, 3, 2, 6), draw(1, 3, 1, 2)
    out, tail = (
        fused.fused_partial_rope(x, angles.tile([2]).cos(), angles.tile([2]).sin()),
        turned(x[..., 2:], angles, False),
    )
    assert_close(out, yuloh.concat([x[..., :2], tail[..., ::2], tail[..., 1::2]], -1))


def test_parts_of_a_mixture_of_experts():
    x, weights, ids = draw(5, 4), draw(2, 4, 3), yuloh.to_tensor([[4, 0], [1, 1]], "int32")
    assert_close(
        fused.batched_gemm(x, weights, [2, 3]), yuloh.concat([x[:2] @ weights[0], x[2:] @ weights[1]])
    )
    assert_close(fused.batched_gemm(x, x, [2, 3], True)[1], x[2:].T @ x[2:])
    assert_close(
        fused.moe_combine(x, yuloh.to_tensor([[1.0, 2], [3, 4]]), ids),
        yuloh.stack([x[4] + 2 * x[0], 7 * x[1]]),
    )
    assert fused.int_bincount(ids, 1, 4).tolist() == [2, 0, 0]
    found = fused.build_src_rank_and_local_expert_id(None, [1, 2, 0, 1], 2)
    assert [item.tolist() for item in found] == [[0, 0, 0, 1], [0, 1, 1, 1]]
    probabilities, counts = yuloh.to_tensor([[0.75, 0.25]] * 4), yuloh.to_tensor([3, 1])
    balance = fused.cal_aux_loss(probabilities, counts, None, None, 2, False, 1, 1e-6)
    assert [item.tolist() for item in balance] == [1.25, 4, [0.75, 0.25]]


def test_hand_written_gradients_match_backward():
    x, probabilities, grad, labels = draw(3, 4), draw(3, 1), draw(3, 2), yuloh.to_tensor([[1], [0], [1]])
    x.stop_gradient = probabilities.stop_gradient = False
    out = F.swiglu(x) * probabilities
    of_x, of_probabilities = yuloh.grad(out, [x, probabilities], grad)
    for pair in zip(
        fused.fused_swiglu_weighted_bwd(x, grad, probabilities),
        (of_x, of_probabilities[:, 0], out),
        strict=True,
    ):
        assert_close(*pair)
    (expected,) = yuloh.grad(F.cross_entropy(x, labels, reduction="none"), x, grad[:, :1])
    assert_close(
        fused.cross_entropy_with_softmax_bwd_w_downcast(labels, F.softmax(x), grad[:, :1]), expected, 1e-2
    )
    table = yuloh.ones([2, 2])
    fused.embedding_grad_add_to_(labels, table, grad)
    assert_close(table, 1 + yuloh.stack([grad[1], grad[0] + grad[2]]))
