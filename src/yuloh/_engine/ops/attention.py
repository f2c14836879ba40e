"""Scaled dot-product attention in the forms that Paddle fuses, written out in plain ops.

Queries, keys and values are [batch, length, heads, size]. Keys and values may have fewer heads, each shared
by a run of query heads. Results that only Paddle's own backward kernels read are left out.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from ..base.dtypes import BOOL, FLOAT32, FLOATS, HALVES, INT32, at_least_float32
from ..eager import is_recording
from .declare import Op, Scalar, Tensor, TensorType, composite, ops
from .indices import checked_lengths
from .rules import differ, known, require_rank, same_as
from .sampling import Make, Sample, Samples


def _out_type(op: Op, q: TensorType, k: TensorType, v: TensorType, rank: int = 4) -> TensorType:
    for name, type in zip(op.inputs, (q, k, v), strict=False):
        require_rank(op, name, type, rank)
    if (
        any(map(differ, (*q.shape[:-3], q.shape[-1]), (*k.shape[:-3], k.shape[-1])))
        or any(map(differ, k.shape[:-1], v.shape[:-1]))
        or (known(k.shape[-2]) and (not k.shape[-2] or differ(q.shape[-2] % k.shape[-2], 0)))
    ):
        raise ValueError(
            f"{op.name}: queries {list(q.shape)}, keys {list(k.shape)} and values {list(v.shape)} do not "
            "fit. Keys need the queries' batch and head size, the values' length, and a number of heads that "
            "divides the queries'."
        )
    return TensorType((*q.shape[:-1], v.shape[-1]), q.dtype)


def _by_head(x: Tensor, heads: int) -> Tensor:
    x = ops.transpose(ops.cast(x, at_least_float32(x.dtype)), (0, 2, 1, 3))
    return (
        x
        if x.shape[1] == heads
        else ops.gather(x, np.arange(heads, dtype=np.int64) // (heads // x.shape[1]), 1)
    )


def _masked_softmax(scores: Tensor, visible: Tensor | None) -> Tensor:
    """A row in which nothing is visible gets zeros."""
    if visible is None:
        return ops.softmax(scores, -1)
    lowest = ops.full((), float(np.finfo(scores.dtype).min), scores.dtype)
    return ops.softmax(ops.where(visible, scores, lowest), -1) * ops.cast(visible, scores.dtype)


def _attend(
    q: Tensor, k: Tensor, v: Tensor, scale: float, mask: Tensor | None, visible: Tensor | None, dropout: float
) -> tuple[Tensor, Tensor]:
    """Return the result and the weights. `mask` is added to the scores or, if it is bool, hides some."""
    heads = q.shape[2]
    scores = ops.matmul(_by_head(q, heads), _by_head(k, heads), transpose_y=True) * scale
    if mask is not None and mask.dtype == BOOL:
        visible = mask if visible is None else visible & mask
    elif mask is not None:
        scores = scores + mask
    weights = _masked_softmax(scores, visible)
    if dropout:
        weights = ops.dropout(weights, None, dropout, False, "upscale_in_train")[0]
    return ops.cast(ops.transpose(weights @ _by_head(v, heads), (0, 2, 1, 3)), q.dtype), weights


def _causal(queries: int, keys: int, offset: int) -> Tensor:
    """Query i sees the keys up to i + offset."""
    if not known(queries, keys):
        rows, columns = (ops.arange(0, size, 1, np.int64) for size in (queries, keys))
        return columns <= ops.unsqueeze(rows + offset, 1)
    return ops.less_equal(
        np.arange(keys, dtype=np.int64), np.arange(queries, dtype=np.int64)[:, None] + offset
    )


# Half-precision attention with no mask and no dropout is one op, so that a GPU can give it to cuDNN. These
# two are in no file and no public namespace. With `causal`, there are as many queries as keys.


def _scores(q: Tensor, k: Tensor, scale: float, causal: bool) -> Tensor:
    scores = ops.matmul(_by_head(q, q.shape[2]), _by_head(k, q.shape[2]), transpose_y=True) * scale
    return ops.where(_causal(q.shape[1], k.shape[1], 0), scores, -np.inf) if causal else scores


def _whole(q: Tensor, k: Tensor, v: Tensor, scale: float, causal: bool) -> tuple[Tensor, Tensor]:
    scores = _scores(q, k, scale, causal)
    out = ops.transpose(ops.softmax(scores, -1) @ _by_head(v, q.shape[2]), (0, 2, 1, 3))
    return ops.cast(out, q.dtype), ops.logsumexp(scores, [3], True)


def _whole_rule(op: Op, q: TensorType, k: TensorType, v: TensorType) -> tuple[TensorType, TensorType]:
    return _out_type(op, q, k, v), TensorType((q.shape[0], q.shape[2], q.shape[1], 1), FLOAT32)


def _whole_grad(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    out: Tensor,
    out_grad: Tensor,
    logsumexp: Tensor,
    scale: float,
    causal: bool,
) -> tuple[Tensor, ...]:
    """`out` and `logsumexp` are for cuDNN. The weights are made again here, for a second derivative."""
    heads, weights = q.shape[2], ops.softmax(_scores(q, k, scale, causal), -1)
    grad = _by_head(out_grad, heads)
    weights_grad = ops.matmul(grad, _by_head(v, heads), transpose_y=True)
    scores_grad = weights * (weights_grad - ops.sum(weights_grad * weights, [3], keepdim=True)) * scale

    def like(x: Tensor, share: Tensor) -> Tensor:
        if x.shape[2] != heads:
            share = ops.sum(ops.reshape(share, (0, x.shape[2], -1, *share.shape[2:])), [2])
        return ops.cast(ops.transpose(share, (0, 2, 1, 3)), x.dtype)

    return (
        like(q, scores_grad @ _by_head(k, heads)),
        like(k, ops.matmul(scores_grad, _by_head(q, heads), transpose_x=True)),
        like(v, ops.matmul(weights, grad, transpose_x=True)),
    )


ATTENTION = Op("attention", _whole, _whole_rule, ("out", "logsumexp"), is_composite=True)
ATTENTION_GRAD = Op(
    "attention_grad", _whole_grad, lambda q, k, v: (q, k, v), ("dq", "dk", "dv"), is_composite=True
)
ATTENTION_GRAD.no_gradient()


@ATTENTION.gradient("q", "k", "v")
def attention_gradient(out: Tensor, out_grad: Tensor, logsumexp: Tensor, **args: Any) -> Any:
    function = _whole_grad if is_recording() else ATTENTION_GRAD
    return function(out=out, out_grad=out_grad, logsumexp=logsumexp, **args)


def _can_be_whole(q: Tensor, k: Tensor, v: Tensor, causal: bool) -> bool:
    if q.dtype not in HALVES or not q.dtype == k.dtype == v.dtype or not known(*q.shape, *k.shape, *v.shape):
        return False
    return 0 not in (q.size, k.size, v.size) and (not causal or q.shape[1] == k.shape[1])


def _locate(count: int, bounds: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """For each of `count` packed tokens, return its sequence, and its place from the start and end."""
    tokens, bounds = (
        np.arange(count, dtype=np.int64),
        checked_lengths("attention", bounds, count, "cu_seqlens"),
    )
    starts, ends = ops.slice(bounds, [0], [0], [-1]), ops.slice(bounds, [0], [1], [bounds.shape[0]])
    ends = starts + checked_lengths("attention", ends - starts, count, "the step in cu_seqlens")
    passed = ops.greater_equal(tokens[:, None], ends)
    sequence = ops.sum(ops.cast(passed, INT32), [1])
    within = ops.minimum(sequence, bounds.shape[0] - 2)
    return (
        sequence,
        ops.subtract(tokens, ops.gather(starts, within)),
        ops.subtract(tokens, ops.gather(ends, within)),
    )


def _packed(q: Tensor, k: Tensor, q_bounds: Tensor, k_bounds: Tensor, causal: bool, from_end: bool) -> Tensor:
    """Which keys each query sees, where sequences lie end to end along axis 1."""
    rows = [ops.unsqueeze(part, [1]) for part in _locate(q.shape[1], q_bounds)]
    columns = _locate(k.shape[1], k_bounds)
    visible = ops.equal(rows[0], columns[0])
    return visible & (columns[1 + from_end] <= rows[1 + from_end]) if causal else visible


def _dropout_rate(
    op: Op, dropout: float, is_test: bool, fixed_seed_offset: Tensor | None, rng_name: str
) -> float:
    if dropout and not is_test and (fixed_seed_offset is not None or rng_name):
        raise NotImplementedError(f"{op.name}: dropout uses the global generator. Pass no seed or rng_name.")
    return 0.0 if is_test else dropout


_FLASH_OUTPUTS = ("out", "softmax", "softmax_lse", "seed_offset")


def _flash_rule(op: Op, q: TensorType, k: TensorType, v: TensorType, return_softmax: bool) -> tuple[Any, ...]:
    out = _out_type(op, q, k, v, 4 if op is flash_attn else 3)
    batch = q.shape[0] if q.ndim == 4 else 1
    weights = TensorType((batch, q.shape[-2], q.shape[-3], k.shape[-3]), q.dtype)
    return out, weights if return_softmax else None, None, None


@composite(infer=_flash_rule, dtypes=FLOATS, outputs=_FLASH_OUTPUTS, random=True)
def flash_attn(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    fixed_seed_offset: Tensor | None = None,
    attn_mask: Tensor | None = None,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    is_test: bool = False,
    rng_name: str = "",
) -> tuple[Tensor | None, ...]:
    """With `causal`, the last query lines up with the last key."""
    rate = _dropout_rate(flash_attn, dropout, is_test, fixed_seed_offset, rng_name)
    if attn_mask is None and not rate and not return_softmax and _can_be_whole(q, k, v, causal):
        return ATTENTION(q, k, v, float(q.shape[3]) ** -0.5, causal)[0], None, None, None
    visible = _causal(q.shape[1], k.shape[1], k.shape[1] - q.shape[1]) if causal else None
    out, weights = _attend(q, k, v, float(q.shape[3]) ** -0.5, attn_mask, visible, rate)
    return out, ops.cast(weights, q.dtype) if return_softmax else None, None, None


@flash_attn.samples
def flash_attn_samples(make: Make) -> Samples:
    q, k, v = make([2, 3, 4, 4]), make([2, 5, 4, 4]), make([2, 5, 4, 4])
    yield Sample("plain", q, k, v, return_softmax=True)
    yield Sample("causal", q, k, v, causal=True)
    yield Sample("more_queries", k, q, q, causal=True)
    yield Sample("added_mask", q, k, v, attn_mask=make([2, 1, 3, 5]))
    yield Sample("bool_mask", q, k, v, attn_mask=make.bools([2, 1, 3, 5]), causal=True)
    yield Sample("shared_heads", q, make([2, 5, 2, 4]), make([2, 5, 2, 3]), dropout=0.5, is_test=True)
    yield Sample("all_dropped", q, k, v, dropout=1.0)
    yield Sample("float16", *(part.astype(np.float16) for part in (q, k, v)))
    yield Sample("heads", q, k[:, :, :3], v[:, :, :3]).raises(ValueError, "do not fit")
    yield Sample("seed", q, k, v, dropout=0.5, rng_name="local").raises(
        NotImplementedError, "global generator"
    )


@composite(infer=_flash_rule, dtypes=FLOATS, outputs=_FLASH_OUTPUTS, random=True)
def flash_attn_unpadded(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    cu_seqlens_q: Tensor,
    cu_seqlens_k: Tensor,
    fixed_seed_offset: Tensor | None,
    attn_mask: Tensor | None,
    max_seqlen_q: Scalar,
    max_seqlen_k: Scalar,
    scale: float,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    is_test: bool = False,
    rng_name: str = "",
) -> tuple[Tensor | None, ...]:
    """The sequences lie end to end, as [tokens, heads, size], with their bounds in `cu_seqlens_*`."""
    if attn_mask is not None or return_softmax:
        raise NotImplementedError("flash_attn_unpadded supports neither attn_mask nor return_softmax.")
    rate = _dropout_rate(flash_attn_unpadded, dropout, is_test, fixed_seed_offset, rng_name)
    q, k, v = (ops.unsqueeze(part, [0]) for part in (q, k, v))
    out, _ = _attend(q, k, v, scale, None, _packed(q, k, cu_seqlens_q, cu_seqlens_k, causal, True), rate)
    return ops.flatten(out, 0, 1), None, None, None


@flash_attn_unpadded.samples
def flash_attn_unpadded_samples(make: Make) -> Samples:
    bounds = make.values([0, 2, 5], "int32"), make.values([0, 3, 7], "int32")
    call = make([5, 2, 4]), make([7, 2, 4]), make([7, 2, 4]), *bounds, None, None, 3, 4, 0.4
    yield Sample("plain", *call)
    yield Sample("causal", *call, causal=True)
    yield Sample("weights", *call, return_softmax=True).raises(NotImplementedError, "return_softmax")


@composite(
    infer=lambda op, query, key, value: (_out_type(op, query, key, value), None, None),
    dtypes=FLOATS,
    outputs=["output", "logsumexp", "seed_and_offset"],
    random=True,
)
def memory_efficient_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    bias: Tensor | None = None,
    cu_seqlens_q: Tensor | None = None,
    cu_seqlens_k: Tensor | None = None,
    causal_diagonal: Tensor | None = None,
    seqlen_k: Tensor | None = None,
    max_seqlen_q: Scalar = -1,
    max_seqlen_k: Scalar = -1,
    causal: bool = False,
    dropout_p: float = 0.0,
    scale: float = -1.0,
    is_test: bool = False,
) -> tuple[Tensor, None, None]:
    """With `causal`, the first query lines up with the first key. A negative scale means 1 / sqrt(size)."""
    if causal_diagonal is not None or seqlen_k is not None:
        raise NotImplementedError("memory_efficient_attention supports neither causal_diagonal nor seqlen_k.")
    if (cu_seqlens_q is None) != (cu_seqlens_k is None):
        raise ValueError("memory_efficient_attention: give both cu_seqlens_q and cu_seqlens_k, or neither.")
    factor, rate = float(query.shape[3]) ** -0.5 if scale < 0 else scale, 0.0 if is_test else dropout_p
    if bias is None and cu_seqlens_q is None and not rate and _can_be_whole(query, key, value, causal):
        return ATTENTION(query, key, value, factor, causal)[0], None, None
    visible: Tensor | None
    if cu_seqlens_q is not None and cu_seqlens_k is not None:
        visible = _packed(query, key, cu_seqlens_q, cu_seqlens_k, causal, False)
    else:
        visible = _causal(query.shape[1], key.shape[1], 0) if causal else None
    return _attend(query, key, value, factor, bias, visible, rate)[0], None, None


@memory_efficient_attention.samples
def memory_efficient_attention_samples(make: Make) -> Samples:
    tensors = make([1, 4, 2, 4]), make([1, 5, 2, 4]), make([1, 5, 2, 3])
    bounds = make.values([0, 1, 4], "int32"), make.values([0, 3, 5], "int32")
    yield Sample("bias", *tensors, make([1, 2, 4, 5]))
    yield Sample("causal", *tensors, causal=True, scale=0.3)
    yield Sample("packed", *tensors, None, *bounds, causal=True)
    yield Sample("lengths", *tensors, seqlen_k=bounds[0]).raises(NotImplementedError, "seqlen_k")


@composite(dtypes=FLOATS)
def fused_softmax_mask(x: Tensor, mask: Tensor) -> Tensor:
    return ops.cast(ops.softmax(x + mask, -1), x.dtype)


@fused_softmax_mask.samples
def fused_softmax_mask_samples(make: Make) -> Samples:
    yield Sample("plain", make([2, 2, 3, 4]), make([2, 1, 3, 4]))


@composite(infer=same_as("X"), dtypes=FLOATS, outputs=["Out"])
def fused_softmax_mask_upper_triangle(X: Tensor) -> Tensor:
    require_rank(fused_softmax_mask_upper_triangle, "X", X.tensor_type, 4)
    scores = ops.cast(X, at_least_float32(X.dtype))
    return ops.cast(_masked_softmax(scores, _causal(X.shape[2], X.shape[3], 0)), X.dtype)


@fused_softmax_mask_upper_triangle.samples
def fused_softmax_mask_upper_triangle_samples(make: Make) -> Samples:
    yield Sample("plain", make([1, 2, 4, 4]))
