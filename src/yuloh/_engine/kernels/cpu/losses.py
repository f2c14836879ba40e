"""Softmax with cross-entropy, a row an item. Neither kernel stores the softmax."""

from __future__ import annotations

from ...base.dtypes import BOOL
from .. import lang
from ..lang import Expr
from .kernel import Call, Floats, Indices, Kernel, Size, vector_starts
from .reductions import fold_row, widths


def _largest_and_total(logits: Expr, classes: Expr, lanes: int) -> tuple[Expr, Expr]:
    largest = fold_row("max", classes, lanes, lambda at: lang.load(logits + at, lanes))
    return largest, fold_row(
        "sum", classes, lanes, lambda at: lang.exp(lang.load(logits + at, lanes) - largest), chains=2
    )


@Kernel
def cross_entropy(call: Call, x: Floats, labels: Indices, losses: Floats, classes: Size) -> None:
    """The last word points to a bool for each row, which is false if its label is ignored."""
    counted = call.pointer(BOOL)
    for lanes in widths(call, classes):
        for row in call.items():
            logits = x + row * classes
            largest, total = _largest_and_total(logits, classes, lanes)
            loss = lang.log(total) - (lang.load(logits + lang.load(labels + row)) - largest)
            lang.store(losses + row, lang.where(lang.load(counted + row), loss, 0.0))


@Kernel
def cross_entropy_grad(
    call: Call, x: Floats, labels: Indices, scale: Floats, out: Floats, classes: Size
) -> None:
    """Write (softmax - one-hot) times the one number at `scale`. The last word is as for `cross_entropy`."""
    counted, factor = call.pointer(BOOL), lang.load(scale)
    for lanes in widths(call, classes):
        for row in call.items():
            logits, slopes, is_counted = x + row * classes, out + row * classes, lang.load(counted + row)
            largest, total = _largest_and_total(logits, classes, lanes)
            for at in vector_starts(classes, lanes):
                share = lang.exp(lang.load(logits + at, lanes) - largest) * (factor / total)
                lang.store(slopes + at, lang.where(is_counted, share, 0.0))
            with lang.when(is_counted):
                label = lang.load(labels + row)
                lang.store(
                    slopes + label, (lang.exp(lang.load(logits + label) - largest) / total - 1) * factor
                )


@cross_entropy.flops
def _cross_entropy_flops(elements: int) -> int:
    return 26 * elements  # of which `exp` is 23


@cross_entropy_grad.flops
def _cross_entropy_grad_flops(elements: int) -> int:
    return (26 + 25) * elements
