"""Metrics that a program accumulates from run to run."""

from __future__ import annotations

from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ..tensor._writing import assign
from ._variables import create_training_state


def _area(positives: Tensor, negatives: Tensor) -> Tensor:
    """Return the chance that a positive is in a higher bucket than a negative. A tie counts as half."""
    positives, negatives = (counts.sum(0).astype("float64") for counts in (positives, negatives))
    pairs = positives.sum() * negatives.sum()
    return (positives * (negatives.cumsum() - negatives / 2)).sum() / pairs.clip(1)


def auc(
    input: Tensor,
    label: Tensor,
    curve: str = "ROC",
    num_thresholds: int = 4095,
    topk: int = 1,
    slide_steps: int = 1,
    ins_tag_weight: Tensor | None = None,
) -> tuple[Tensor, Tensor, list[Tensor]]:
    """Return the area under the ROC curve over all runs, that over the last `slide_steps`, and their state.

    The last column of `input` is the chance that `label` is 1. The state counts positives and negatives by
    bucket, first for the recent runs and then for all. Setting it to zeros starts afresh.
    """
    if curve != "ROC" or topk != 1 or ins_tag_weight is not None:
        raise NotImplementedError("auc supports only the ROC curve, a topk of 1, and no ins_tag_weight.")
    buckets = (input[:, -1].detach() * num_thresholds).astype("int64")
    is_positive, size = (label.flatten() > 0).astype("int64"), num_thresholds + 1
    recent = [create_training_state("auc_recent", [max(slide_steps, 1), size], "int64") for _ in range(2)]
    totals = [create_training_state("auc_total", [1, size], "int64") for _ in range(2)]
    for window, total, weights in zip(recent, totals, (is_positive, 1 - is_positive), strict=True):
        counts = C.full([size], 0, "int64").index_add(buckets, 0, weights).unsqueeze(0)
        assign(C.concat([window[1:], counts]) if slide_steps else window + counts, window)
        assign(total + counts, total)
    return _area(*totals), _area(*recent), [*recent, *totals]


def ctr_metric_bundle(
    input: Tensor, label: Tensor, ins_tag_weight: Tensor | None = None
) -> tuple[Tensor, ...]:
    """Return running sums: squared and absolute error, `input`, its sigmoid, positives, and examples."""
    if ins_tag_weight is not None:
        raise NotImplementedError("ctr_metric_bundle does not support ins_tag_weight.")
    input, label = input.detach().astype("float32"), label.astype("float32")
    terms = (input - label).square(), (input - label).abs(), input, input.sigmoid(), label, C.ones_like(label)
    totals = [create_training_state("ctr_metric", [1], "float32") for _ in terms]
    for total, term in zip(totals, terms, strict=True):
        assign(total + term.sum(), total)
    return tuple(totals)
