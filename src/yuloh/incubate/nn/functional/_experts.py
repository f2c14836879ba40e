"""Parts of a mixture of experts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ....nn import functional as F
from ....tensor._conversions import to_tensor
from ....tensor._ops import C
from ....tensor._tensor import Tensor


def batched_gemm(
    lhs: Tensor, rhs: Tensor, batch_sizes: Sequence[int], trans_lhs: bool = False, trans_rhs: bool = False
) -> Tensor:
    """Multiply each run of `batch_sizes` rows of `lhs` by its own matrix in `rhs`.

    With `trans_lhs`, `rhs` has such runs too, and the result stacks each run's `lhs.T @ rhs`.
    """
    if trans_lhs and trans_rhs:
        raise ValueError("batched_gemm: only one of trans_lhs and trans_rhs may be set.")
    sizes = list(batch_sizes)
    pairs = zip(lhs.split(sizes), rhs.split(sizes) if trans_lhs else rhs.unbind(), strict=True)
    return (C.stack if trans_lhs else C.concat)([C.matmul(*pair, trans_lhs, trans_rhs) for pair in pairs], 0)


def moe_combine(x: Tensor, combine_weights: Tensor, scatter_index: Tensor, name: str | None = None) -> Tensor:
    """Sum the rows of `x` that each token's `scatter_index` names, with its `combine_weights`."""
    rows = C.wrap_index(scatter_index.reshape(combine_weights.shape), x.shape[0], "moe_combine", False)
    return (x[rows] * combine_weights.unsqueeze(-1).astype(x.dtype)).sum(1)


def int_bincount(x: Tensor, low: int, high: int, dtype: Any = None, name: str | None = None) -> Tensor:
    """Count how often each of `range(low, high)` occurs."""
    inside = x[(x >= low) & (x < high)] - low
    return inside.bincount(minlength=high - low).astype(dtype or x.dtype)


def build_src_rank_and_local_expert_id(
    expert_num_global_tensor: Tensor,
    expert_num_global: Sequence[int],
    num_local_experts: int,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """Given how many tokens each of all ranks' experts has, return each token's rank and expert within it."""
    experts = np.repeat(np.arange(len(expert_num_global), dtype=np.int32), expert_num_global)
    return to_tensor(experts // num_local_experts), to_tensor(experts % num_local_experts)


def cal_aux_loss(
    gate_prob: Tensor,
    dispatch_mask: Tensor,
    tokens_mask: Tensor | None,
    dispatch_tokens_mask: Tensor | None,
    num_experts: int,
    use_group: bool,
    moe_k: int,
    clip_min: float,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """Return the loss that balances experts, the number of tokens, and the share that each expert got.

    The loss is `num_experts` times the sum of each expert's share times its mean probability.
    """

    def total(values: Tensor) -> Tensor:
        return values.detach().astype(gate_prob.dtype).sum().clip(clip_min)

    counted = tokens_mask if dispatch_tokens_mask is None else dispatch_tokens_mask
    tokens = total(to_tensor(gate_prob.size / num_experts) if counted is None else counted)
    shares = dispatch_mask.detach().astype(gate_prob.dtype).reshape([-1, gate_prob.shape[-1]]).sum(0) / tokens
    loss = (gate_prob.sum(0) / tokens * shares).sum() * (num_experts / moe_k if use_group else num_experts)
    if tokens_mask is not None and counted is not None and counted.shape[0] != gate_prob.shape[0]:
        # The probabilities are those of this rank's tokens alone. That scales the value, not the gradient.
        loss = loss + (tokens / total(tokens_mask) - 1) * loss.detach()
    return loss, tokens, shares


def fused_swiglu_weighted_bwd(
    o1: Tensor, do2_s: Tensor, unzipped_probs: Tensor, name: str | None = None
) -> tuple[Tensor, Tensor, Tensor]:
    """For `swiglu(o1) * probs` with the gradient `do2_s`, return the gradients of both, and its value."""
    (gate, value), grad = o1.astype("float32").chunk(2, -1), do2_s.astype("float32")
    probs, opening = unzipped_probs.astype("float32").reshape([*o1.shape[:-1], 1]), F.sigmoid(gate)
    out, slope = gate * opening * value, opening * (1 + gate * (1 - opening))
    of_o1 = C.concat([value * slope * grad, gate * opening * grad], -1) * probs
    return of_o1.astype(o1.dtype), (out * grad).sum(-1).flatten(), (out * probs).astype(o1.dtype)
