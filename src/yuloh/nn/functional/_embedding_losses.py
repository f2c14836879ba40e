"""Losses on the distances between embeddings, which lie along the last axis."""

from __future__ import annotations

import math
from collections.abc import Callable

from ..._engine.ir import Operand, ops
from ..._engine.ir.sizes import same
from ..._engine.ops.casts import cast_like
from ...tensor._tensor import Tensor, wrap
from ._reduction import operands, reduced, require_rank, require_same_shape


def cosine_embedding_loss(
    input1: Tensor,
    input2: Tensor,
    label: Tensor,
    margin: float = 0,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """1 - cosine where the label is 1, max(0, cosine - margin) where it is -1, and 0 elsewhere."""
    a, b, y = operands("cosine_embedding_loss", input1, input2, label)
    require_rank("cosine_embedding_loss", "label", y, 1)
    require_rank("cosine_embedding_loss", "input1", a, 1, 2)
    require_same_shape("cosine_embedding_loss", input1=a, input2=b)
    sizes = (ops.sum(a * a, [-1]) + 1e-12) * (ops.sum(b * b, [-1]) + 1e-12)
    cosine = ops.sum(a * b, [-1]) / ops.sqrt(sizes)
    losses = ops.where(
        ops.equal(y, 1), 1 - cosine, ops.where(ops.equal(y, -1), ops.relu(cosine - margin), 0.0)
    )
    return reduced("cosine_embedding_loss", losses, reduction)


def npair_loss(anchor: Tensor, positive: Tensor, labels: Tensor, l2_reg: float = 0.002) -> Tensor:
    """Cross-entropy of anchor @ positive.T against the pairs of equal label, plus a penalty on size."""
    a, b, y = operands("npair_loss", anchor, positive, labels)
    if same(a.size, 0) or same(b.size, 0):
        raise ValueError("npair_loss: anchor and positive must not be empty.")
    y = ops.reshape(y, [a.shape[0], 1])
    alike = cast_like(ops.equal(y, ops.transpose(y, [1, 0])), a)
    scores = ops.matmul(a, b, False, True)
    losses = ops.cross_entropy_with_softmax(scores, alike / ops.sum(alike, [1], keepdim=True), True)[1]
    return wrap(ops.mean(losses) + (ops.sum(a * a) + ops.sum(b * b)) * (0.25 * l2_reg / a.shape[0]))


def _triplet(
    name: str,
    distance: Callable[[Tensor, Tensor], Operand],
    triple: tuple[Tensor, Tensor, Tensor],
    margin: float,
    swap: bool,
) -> Operand:
    if margin < 0:
        raise ValueError(f"{name}: margin is {margin}, but must not be negative.")
    require_same_shape(
        name, **dict(zip(("input", "positive", "negative"), operands(name, *triple), strict=True))
    )
    anchor, positive, negative = triple
    near, far = distance(anchor, positive), distance(anchor, negative)
    return ops.relu(near - (ops.minimum(far, distance(positive, negative)) if swap else far) + margin)


def _norm_distance(p: float, epsilon: float) -> Callable[[Tensor, Tensor], Operand]:
    return lambda a, b: ops.p_norm(a._value - b._value + epsilon, float(p), -1)


def triplet_margin_loss(
    input: Tensor,
    positive: Tensor,
    negative: Tensor,
    margin: float = 1.0,
    p: float = 2,
    epsilon: float = 1e-6,
    swap: bool = False,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """max(0, d(input, positive) - d(input, negative) + margin), where d is the p-norm of the difference.

    With `swap`, the negative's distance is to the nearer of the other two.
    """
    losses = _triplet(
        "triplet_margin_loss", _norm_distance(p, epsilon), (input, positive, negative), margin, swap
    )
    return reduced("triplet_margin_loss", losses, reduction)


def triplet_margin_with_distance_loss(
    input: Tensor,
    positive: Tensor,
    negative: Tensor,
    distance_function: Callable[[Tensor, Tensor], Tensor] | None = None,
    margin: float = 1.0,
    swap: bool = False,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """`triplet_margin_loss` with any distance that is never negative."""
    name = "triplet_margin_with_distance_loss"

    def distance(a: Tensor, b: Tensor) -> Operand:
        if distance_function is None:
            return _norm_distance(2, 1e-6)(a, b)
        return ops.check_bounds(*operands(name, distance_function(a, b)), 0, math.inf, f"{name}: a distance")

    return reduced(name, _triplet(name, distance, (input, positive, negative), margin, swap), reduction)
