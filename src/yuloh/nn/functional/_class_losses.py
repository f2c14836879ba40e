"""Losses that score a prediction over classes against a class number or a distribution."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

from ..._engine.base import dtypes
from ..._engine.ir import Operand, ops
from ..._engine.ir.schema import capturing
from ..._engine.ir.sizes import differ, known, larger, same, shapes_differ
from ..._engine.ops.casts import cast_like, widened
from ..._engine.ops.losses import class_numbers, label_weights, or_one
from ..._engine.ops.ranges import counting_to
from ...tensor._arguments import axis_of
from ...tensor._declare import aliases
from ...tensor._ops import C
from ...tensor._tensor import Tensor, wrap
from ._reduction import check_reduction, operands, reduced, require_rank, require_same_shape


def _check_weight(name: str, weight: Operand | None, classes: int) -> None:
    if weight is not None and shapes_differ(weight.shape, (classes,)):
        raise ValueError(f"{name}: weight has shape {list(weight.shape)}, but there are {classes} classes.")


def _is_label(ids: Operand, x: Operand, axis: int) -> Operand:
    """Return `ids`, which has size 1 on the axis of x's classes, as one-hot bools."""
    return ops.equal(ids, class_numbers(x.shape[axis], axis, x.ndim, ids.dtype))


@aliases(target="label")
def cross_entropy(
    input: Tensor,
    label: Tensor,
    weight: Tensor | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    soft_label: bool = False,
    axis: int = -1,
    use_softmax: bool = True,
    label_smoothing: float = 0.0,
    name: str | None = None,
) -> Tensor:
    """-sum(label * log(softmax(input))) along `axis`, where a class number stands for its one-hot vector.

    `weight` has an entry per class. The mean is over the weights of the labels that are not `ignore_index`.
    Without `weight`, labels equal to a negative `ignore_index` still count in the mean, as in Paddle 3.
    """
    check_reduction("cross_entropy", reduction)
    x, y, weights = operands("cross_entropy", input, label, weight)
    if not x.ndim or y.ndim not in (x.ndim, x.ndim - 1):
        raise ValueError(
            f"cross_entropy: labels of shape {list(y.shape)} do not suit input of shape {list(x.shape)}. "
            "They need its axes, with or without that of the classes."
        )
    if soft_label and ignore_index >= 0:
        raise ValueError(f"cross_entropy: ignore_index is {ignore_index}, but soft labels cannot be ignored.")
    axis, lacks_axis = axis_of("cross_entropy", input, axis), y.ndim < x.ndim
    classes, shares = x.shape[axis], None  # what each loss counts for in the mean, unless all count the same
    _check_weight("cross_entropy", weights, classes)
    is_plain = (
        use_softmax and not (soft_label or label_smoothing > 0) and weights is None and reduction == "mean"
    )
    if (
        is_plain
        and axis == x.ndim - 1
        and not same(x.size, 0)
        and y.dtype in dtypes.INDICES
        and not shapes_differ(y.shape, (*x.shape[:-1], *[1] * (not lacks_axis)))
    ):
        x = x if x.ndim == 2 else ops.reshape(x, [-1, classes])
        return _nan_if_empty(
            ops.mean_cross_entropy(x, y if y.ndim == 1 else ops.reshape(y, [-1]), ignore_index), x.size
        )
    y = ops.unsqueeze(y, [axis]) if lacks_axis else y
    if label_smoothing > 0:
        if y.shape[axis] == 1 and (y.dtype not in dtypes.FLOATS or classes > 1):
            ids, shares = ops.check_labels(y, classes, ignore_index, "cross_entropy")
            y = _is_label(ids, x, axis)
        y = ops.scale(cast_like(y, x), 1 - label_smoothing, label_smoothing / classes)
        y = y if shares is None else ops.where(shares, y, 0.0)
        soft_label, lacks_axis = True, False  # Paddle's smoothed losses keep the axis of the classes
    losses = ops.cross_entropy_with_softmax(x, y, soft_label, use_softmax, True, ignore_index, axis)[1]
    if weights is not None:
        if soft_label:
            weights = ops.reshape(cast_like(weights, x), [classes, *[1] * (x.ndim - axis - 1)])
            shares = ops.sum(cast_like(y, x) * weights, [axis], keepdim=True)
        else:
            ids, counted = ops.check_labels(y, classes, ignore_index, "cross_entropy")
            shares = label_weights(ids, counted, weights, x)
        losses = losses * shares
    if reduction != "mean" or same(losses.size, 0) or (shares is None and (soft_label or ignore_index < 0)):
        return reduced("cross_entropy", ops.squeeze(losses, [axis]) if lacks_axis else losses, reduction)
    if shares is None:
        shares = ops.not_equal(y if y.dtype in dtypes.INDICES else ops.cast(y, dtypes.INT64), ignore_index)
    total = ops.sum(widened(losses))
    return _nan_if_empty(cast_like(total / or_one(ops.sum(shares, [], total.dtype)), x), losses.size)


def _nan_if_empty(mean: Any, size: int) -> Tensor:
    """The mean of no losses is NaN, though that of ignored ones is 0. An open size may turn out to be 0."""
    if known(size):
        return wrap(mean)
    is_empty = ops.equal(capturing().size_as_tensor(size), 0)
    return wrap(ops.where(is_empty, float("nan"), mean))


def softmax_with_cross_entropy(
    logits: Tensor,
    label: Tensor,
    soft_label: bool = False,
    ignore_index: int = -100,
    numeric_stable_mode: bool = True,
    return_softmax: bool = False,
    axis: int = -1,
) -> Any:
    """`cross_entropy` without reduction, where labels and losses both have the axis of the classes."""
    loss = C.cross_entropy_with_softmax(logits, label, soft_label, True, True, ignore_index, axis)[1]
    return (loss, C.softmax(logits, axis)) if return_softmax else loss


def margin_cross_entropy(
    logits: Tensor,
    label: Tensor,
    margin1: float = 1.0,
    margin2: float = 0.5,
    margin3: float = 0.0,
    scale: float = 64.0,
    group: Any = None,
    return_softmax: bool = False,
    reduction: str | None = "mean",
) -> Any:
    """Cross-entropy of scaled cosines, the label's replaced by cos(margin1 * angle + margin2) - margin3."""
    if group and getattr(group, "nranks", None) != 1:
        raise NotImplementedError("margin_cross_entropy cannot share classes among processes. Pass no group.")
    x, y = operands("margin_cross_entropy", logits, label)
    require_rank("margin_cross_entropy", "logits", x, 2)
    ids = ops.check_labels(ops.reshape(y, [x.shape[0], 1]), x.shape[1], None, "margin_cross_entropy")[0]
    cosine = ops.take_along_axis(x, ids, 1)
    if margin1 != 1 or margin2:
        cosine = ops.cos(ops.acos(cosine) * margin1 + margin2)
    x = ops.where(_is_label(ids, x, 1), cosine - margin3, x) * scale
    loss = reduced("margin_cross_entropy", ops.cross_entropy_with_softmax(x, ids)[1], reduction or "none")
    return (loss, wrap(ops.softmax(x, 1))) if return_softmax else loss


def nll_loss(
    input: Tensor,
    label: Tensor,
    weight: Tensor | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """-weight[label] * input[label], for log-probabilities of shape [batch, classes, ...]."""
    x, y, weights = operands("nll_loss", input, label, weight)
    if x.ndim == 2 and not shapes_differ(y.shape[1:], (1,)):
        y = ops.reshape(y, y.shape[:1])
    return wrap(ops.nll_loss(x, y, weights, ignore_index, reduction)[0])


def dice_loss(input: Tensor, label: Tensor, epsilon: float = 1e-5, name: str | None = None) -> Tensor:
    """The mean of 1 - 2 * overlap / (sum(input) + number of labels), with classes on the last axis."""
    x, y = operands("dice_loss", input, label)
    if x.ndim < 2 or shapes_differ(y.shape, (*x.shape[:-1], 1)):
        raise AssertionError(
            f"dice_loss: input of shape {list(x.shape)} and labels of shape {list(y.shape)} must be "
            "[batch, ..., classes] and [batch, ..., 1]."
        )
    axes, ids = range(1, x.ndim), ops.check_labels(y, x.shape[-1], None, "dice_loss")[0]
    overlap = ops.sum(ops.take_along_axis(x, ids, -1), [*axes])
    return wrap(
        ops.mean(1 - 2 * overlap / (ops.sum(x, [*axes]) + (y.size // larger(y.shape[0], 1) + epsilon)))
    )


def multi_margin_loss(
    input: Tensor,
    label: Tensor,
    p: int = 1,
    margin: float = 1.0,
    weight: Tensor | None = None,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """weight[label] * sum(max(0, margin - input[label] + input[other]) ** p) / classes, for each row."""
    x, y, weights = operands("multi_margin_loss", input, label, weight)
    require_rank("multi_margin_loss", "input", x, 2)
    if differ(y.size, x.shape[0]):
        raise ValueError(f"multi_margin_loss: input has {x.shape[0]} rows, but there are {y.size} labels.")
    _check_weight("multi_margin_loss", weights, x.shape[1])
    ids, counted = ops.check_labels(ops.reshape(y, [y.size, 1]), x.shape[1], None, "multi_margin_loss")
    excess = ops.pow(ops.relu(x - ops.take_along_axis(x, ids, 1) + margin), p)
    losses = ops.where(_is_label(ids, x, 1), 0.0, excess * label_weights(ids, counted, weights, x))
    return reduced("multi_margin_loss", ops.mean(losses, [1]), reduction)


def multi_label_margin_loss(
    input: Tensor, label: Tensor, reduction: str = "mean", name: str | None = None
) -> Tensor:
    """sum(max(0, 1 - input[label] + input[other])) / classes. A row's labels end at its first -1."""
    x, y = operands("multi_label_margin_loss", input, label)
    require_rank("multi_label_margin_loss", "input", x, 2)
    require_same_shape("multi_label_margin_loss", input=x, label=y)
    ids, counted = ops.check_labels(y, x.shape[1], -1, "multi_label_margin_loss")
    listed = ops.unsqueeze(ops.cumsum(ops.cast(~counted, dtypes.INT32), 1) < 1, [2])
    is_label = ops.any(ops.equal(ops.unsqueeze(ids, [2]), counting_to(x.shape[1])) & listed, [1], True)
    excess = ops.relu(1 - ops.unsqueeze(ops.take_along_axis(x, ids, 1), [2]) + ops.unsqueeze(x, [1]))
    losses = ops.sum(ops.where(listed & ~is_label, excess, 0.0), [1, 2]) / x.shape[1]
    return reduced("multi_label_margin_loss", losses, reduction)


def hsigmoid_loss(
    input: Tensor,
    label: Tensor,
    num_classes: int,
    weight: Tensor,
    bias: Tensor | None = None,
    path_table: Tensor | None = None,
    path_code: Tensor | None = None,
    is_sparse: bool = False,
    name: str | None = None,
) -> Tensor:
    """The logistic losses of the turns down a binary tree to each row's class, summed to [batch, 1]."""
    if num_classes < 2:
        raise ValueError(f"hsigmoid_loss: num_classes is {num_classes}, but must be at least 2.")
    return C.hsigmoid_loss(input, label, weight, bias, path_table, path_code, num_classes, is_sparse)[0]


def head_logs(x: Operand, weight: Operand, bias: Operand | None) -> Operand:
    """Return the log-probabilities of an adaptive softmax's common classes, and then of its clusters."""
    return ops.log_softmax(x @ weight if bias is None else x @ weight + bias, -1)


def tail_logs(x: Operand, weights: Sequence[Tensor]) -> Operand:
    """Return the log-probabilities of the classes within one cluster."""
    return ops.log_softmax(x @ weights[0]._value @ weights[1]._value, -1)


def adaptive_log_softmax_with_loss(
    input: Tensor,
    label: Tensor,
    head_weight: Tensor,
    tail_weights: Sequence[Sequence[Tensor]],
    cutoffs: Sequence[int],
    head_bias: Tensor | None = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """Return each label's log-probability under a two-level softmax, and the mean of their negatives.

    Classes below `cutoffs[0]` are in the head. Each further cutoff ends a cluster; the last ends all.
    """
    name = "adaptive_log_softmax_with_loss"
    x, y, weight, bias = operands(name, input, label, head_weight, head_bias)
    if y.ndim > 1 or shapes_differ(x.shape[:-1], y.shape) or not x.ndim:
        raise ValueError(f"{name}: input of shape {list(x.shape)} needs a label a row, not {list(y.shape)}.")
    ids = ops.check_labels(ops.reshape(y, [y.size]), cutoffs[-1], None, name)[0]
    x = ops.reshape(x, [y.size, x.shape[-1]])
    in_head, logs = ids, ops.full([y.size], 0, x.dtype)
    for cluster, (low, high) in enumerate(itertools.pairwise(cutoffs)):
        inside = (ids >= low) & (ids < high)
        rows = ops.flatten(ops.nonzero(inside), 0, -1)
        if not same(rows.size, 0):
            within = tail_logs(ops.gather(x, rows), tail_weights[cluster])
            chosen = ops.take_along_axis(within, ops.unsqueeze(ops.gather(ids, rows) - low, [1]), 1)
            logs = ops.index_add(logs, rows, ops.squeeze(chosen, [1]), 0)
            in_head = ops.where(inside, cutoffs[0] + cluster, in_head)
    logs = logs + ops.squeeze(
        ops.take_along_axis(head_logs(x, weight, bias), ops.unsqueeze(in_head, [1]), 1), [1]
    )
    return wrap(ops.reshape(logs, y.shape)), wrap(ops.mean(-logs))


def ctc_loss(
    log_probs: Tensor,
    labels: Tensor,
    input_lengths: Tensor,
    label_lengths: Tensor,
    blank: int = 0,
    reduction: str = "mean",
    norm_by_times: bool = False,
    zero_infinity: bool = False,
) -> Tensor:
    """Connectionist temporal classification. `log_probs` is logits, of shape [time, batch, classes].

    The mean divides each loss by its number of labels first. `norm_by_times` scales only the gradient.
    """
    if reduction not in ("mean", "sum", "none"):
        raise AssertionError(f"ctc_loss: reduction is {reduction!r}, but must be 'mean', 'sum' or 'none'.")
    x, y, steps, counts = operands("ctc_loss", log_probs, labels, input_lengths, label_lengths)
    steps, counts = ops.flatten(steps, 0, -1), ops.flatten(counts, 0, -1)
    losses = ops.squeeze(ops.warpctc(x, y, steps, counts, blank, norm_by_times)[0], [1])
    if zero_infinity:
        losses = ops.where(ops.isinf(losses), 0.0, losses)
    if reduction == "mean":
        losses = losses / cast_like(ops.maximum(counts, 1), losses)
    return reduced("ctc_loss", losses, reduction)


def rnnt_loss(
    input: Tensor,
    label: Tensor,
    input_lengths: Tensor,
    label_lengths: Tensor,
    blank: int = 0,
    fastemit_lambda: float = 0.001,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """The transducer's loss, on log-probabilities of shape [batch, time, labels + 1, classes]."""
    tensors = operands("rnnt_loss", input, label, input_lengths, label_lengths)
    return reduced("rnnt_loss", ops.warprnnt(*tensors, blank, fastemit_lambda)[0], reduction)
