"""Losses over classes, whose labels are class numbers or distributions."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..base.dtypes import BOOL, FLOAT32, FLOATS, INDICES, INT32, INT64, REALS
from ..base.errors import IndexRangeError
from ..eager import is_recording
from ..ir.sizes import known
from .casts import cast_like, widened
from .declare import Array, DType, Op, Scalar, Tensor, TensorType, composite, op, ops
from .ranges import counting_to
from .rules import differ, normalize_axis, require_choice, require_rank, same_as
from .sampling import Make, Sample, Samples

# The op table differentiates the first result by every float input. `test_loss_gradients.py` has the rest.
PARTLY_CONSTANT = "only the loss takes a gradient, and gives none to the labels"


def _labels_type(label: TensorType) -> tuple[TensorType, TensorType]:
    return TensorType(label.shape, INT64), TensorType(label.shape, BOOL)


@op(infer=_labels_type, outputs=["ids", "counted"], dtypes=REALS)
def check_labels(
    label: Array, classes: Scalar, ignore_index: int | None, op_name: str
) -> tuple[Array, Array]:
    """Check class numbers for `op_name`. Return them, with 0 for those ignored, and which are not ignored."""
    if label.dtype.kind == "f" and (fractions := np.extract(label != np.floor(label), label)).size:
        raise ValueError(f"{op_name}: label {fractions[0]:g} is not a class number.")
    label = label.astype(INT64)
    counted = np.ones(label.shape, bool) if ignore_index is None else label != ignore_index
    ids = label * counted
    outside = (ids < 0) | (ids >= classes)
    if outside.any():
        other = "" if ignore_index is None else f", or equal ignore_index, which is {ignore_index}"
        raise IndexRangeError(
            f"{op_name}: label {np.extract(outside, ids)[0]} is out of range. It must be in "
            f"[0, {classes}){other}."
        )
    return ids, counted


check_labels.no_gradient()


@check_labels.samples
def check_labels_samples(make: Make) -> Samples:
    label = make.values([2, -1, 1], "int32")
    yield Sample("ignored", label, 3, -1, "loss").expecting(
        (make.values([2, 0, 1], "int64"), make.values([1, 0, 1], "bool")), "not an op of Paddle's"
    )
    yield Sample("too_big", label, 2, -1, "loss").raises(ValueError, r"loss: label 2 .*\[0, 2\)")
    yield Sample("negative", label, 3, None, "loss").raises(ValueError, r"loss: label -1 .*\[0, 3\)")
    yield Sample("floats", make.values([1, 0.5]), 3, None, "loss").raises(ValueError, "0.5 is not a class")


def _cross_entropy_type(
    op: Op, input: TensorType, label: TensorType, soft_label: bool, axis: int
) -> tuple[TensorType, TensorType]:
    if not input.ndim:
        raise ValueError(f"{op.name}: input needs an axis of classes, but is 0-D.")
    axis = normalize_axis(op, axis, input.ndim)
    reduced = (*input.shape[:axis], 1, *input.shape[axis + 1 :])
    wanted = input.shape if soft_label else reduced
    if label.ndim != input.ndim or any(map(differ, label.shape, wanted)):
        raise ValueError(
            f"{op.name}: for input of shape {list(input.shape)} with classes on axis {axis}, "
            f"{'soft' if soft_label else 'integer'} labels must have shape {list(wanted)}, but have "
            f"{list(label.shape)}."
        )
    return input, TensorType(reduced, input.dtype)


def class_numbers(count: int, axis: int, ndim: int, dtype: DType) -> Any:
    if not known(count):
        return ops.cast(ops.reshape(counting_to(count), [count, *[1] * (ndim - axis - 1)]), dtype)
    return np.arange(count, dtype=dtype).reshape(count, *[1] * (ndim - axis - 1))


@composite(infer=_cross_entropy_type, dtypes=FLOATS, outputs=["softmax", "loss"])
def cross_entropy_with_softmax(
    input: Tensor,
    label: Tensor,
    soft_label: bool = False,
    use_softmax: bool = True,
    numeric_stable_mode: bool = True,
    ignore_index: int = -100,
    axis: int = -1,
) -> tuple[Tensor, Tensor]:
    """Without `use_softmax`, `input` holds probabilities. As in Paddle, only `loss` takes a gradient."""
    x = widened(input)
    logs = ops.log_softmax(x, axis) if use_softmax else ops.clip(ops.log(x), -1e20, 1e20)
    if soft_label:
        # A class of no weight adds nothing, even if its logit is masked with -inf.
        terms = ops.where(ops.equal(label, 0), 0.0, logs * cast_like(label, x))
        loss = -ops.sum(terms, [axis], keepdim=True)
    else:
        ids, counted = check_labels(label, x.shape[axis], ignore_index, "cross_entropy")
        loss = ops.where(counted, -ops.take_along_axis(logs, ids, axis), 0.0)
    return cast_like(ops.exp(logs), input) if use_softmax else input, cast_like(loss, input)


@cross_entropy_with_softmax.gradient("input")
def cross_entropy_with_softmax_grad(loss_grad: Tensor, input: Tensor, label: Tensor, **call: Any) -> Tensor:
    # Computing the softmax again keeps no more memory than saving it, and can be differentiated again.
    x, axis = widened(input), call["axis"] % input.ndim
    if call["soft_label"]:
        target, grad = cast_like(label, x), cast_like(loss_grad, x)
    else:
        label = label if label.dtype in INDICES else ops.cast(label, INT64)
        target = ops.cast(ops.equal(label, class_numbers(x.shape[axis], axis, x.ndim, label.dtype)), x.dtype)
        grad = ops.where(ops.equal(label, call["ignore_index"]), 0.0, cast_like(loss_grad, x))
    if not call["use_softmax"]:
        return -grad * target / ops.where(ops.equal(target * grad, 0), 1.0, x)
    if call["soft_label"]:
        return (ops.softmax(x, axis) * ops.sum(target, [axis], keepdim=True) - target) * grad
    return (ops.softmax(x, axis) - target) * grad


@cross_entropy_with_softmax.samples
def cross_entropy_with_softmax_samples(make: Make) -> Samples:
    x, labels = make([2, 3, 4]), make.values([[2], [1], [0]], "int64")
    shares = make.values([[0.2, 0.8, 0], [0.5, 0.25, 0.25]])
    for sample in (
        Sample("rows", make([3, 5]), labels),
        Sample("ignored", make([3, 5]), labels.astype(INT32), ignore_index=1),
        Sample("middle_axis", x, make.integers([2, 1, 4], 0, 3), axis=1),
        Sample("soft", make([2, 3]), shares, True),
        Sample("soft_first_axis", make([3, 2]), shares.T.copy(), True, axis=0),
        Sample("probabilities", make([3, 3], 0.1, 1), labels, False, False, ignore_index=2),
        Sample("soft_probabilities", make([2, 3], 0.1, 1), shares, True, False),
        Sample("float64", make([3, 3], dtype="float64"), labels),
    ):
        yield sample.without_gradient(PARTLY_CONSTANT)
    yield Sample("too_big", make([3, 2]), labels).raises(IndexError, r"label 2 .*\[0, 2\)")
    yield Sample("shape", x, labels).raises(ValueError, r"must have shape \[2, 3, 1\]")


def _mean_cross_entropy_type(op: Op, input: TensorType, label: TensorType) -> TensorType:
    require_rank(op, "input", input, 2)
    if label.dtype not in INDICES or label.ndim != 1 or differ(label.shape[0], input.shape[0]):
        raise ValueError(
            f"{op.name}: input of shape {list(input.shape)} needs a class number a row, not {label}."
        )
    return TensorType((), input.dtype)


def _counted_rows(input: Array, label: Array, ignore_index: int) -> tuple[Array, Array]:
    """Return the rows whose labels count, and those labels."""
    classes, unsigned = input.shape[1], f"u{label.itemsize}"
    if not 0 <= ignore_index < classes and np.maximum.reduce(label.view(unsigned), initial=0) < classes:
        return np.arange(len(label)), label
    rows = (label != ignore_index).nonzero()[0]
    ids = label[rows]
    if ids.size and ids.view(unsigned).max() >= classes:
        check_labels.function(label, classes, ignore_index, "cross_entropy")
    return rows, ids


def _shifted(input: Array) -> Array:
    """Return the logits less each row's largest, laid out so that NumPy's inner loops are the long ones."""
    input = np.asfortranarray(input) if input.shape[1] < min(len(input), 32) else input
    return input - np.maximum.reduce(input, 1, keepdims=True, initial=-np.inf)


@op(infer=_mean_cross_entropy_type, dtypes=FLOATS)
def mean_cross_entropy(input: Array, label: Array, ignore_index: int = -100) -> Array:
    """The usual classification loss as one op, which is not Paddle's. It is 0 if every label is ignored.

    As in Paddle 3, labels equal to a negative `ignore_index` add no loss, but still count in the mean.
    """
    (rows, ids), shifted = _counted_rows(input, label, ignore_index), _shifted(input)
    totals = np.add.reduce(np.exp(shifted), 1)
    losses = np.log(totals if ids is label else totals[rows]) - shifted[rows, ids]
    return np.add.reduce(losses) / max(len(label if ignore_index < 0 else rows), 1)


@op(infer=same_as("input"), dtypes=FLOATS, outputs=["result"])
def mean_cross_entropy_grad(input: Array, label: Array, out_grad: Array, ignore_index: int) -> Array:
    (rows, ids), slopes = _counted_rows(input, label, ignore_index), np.exp(_shifted(input))
    slopes /= np.add.reduce(slopes, 1, keepdims=True)
    slopes[rows, ids] -= 1
    slopes = np.multiply(
        slopes, float(out_grad) / max(len(label if ignore_index < 0 else rows), 1), order="C"
    )
    if ids is not label:
        slopes[label == ignore_index] = 0
    return slopes


@mean_cross_entropy_grad.samples
def mean_cross_entropy_grad_samples(make: Make) -> Samples:
    sample = Sample("even", make.values([[1, 1], [3, 3]]), make.values([1, 7], "int64"), make.values(2), 7)
    yield sample.expecting(make.values([[1, -1], [0, 0]]), "not an op of Paddle's")


def count_of(counted: Tensor, dtype: DType, ignore_index: int) -> Any:
    """Return what `mean_cross_entropy` divides by, which is at least 1."""
    if ignore_index < 0 and known(counted.size):
        return float(max(counted.size, 1))
    ones = ops.full_like(counted, 1, dtype) if ignore_index < 0 else ops.cast(counted, dtype)
    return ops.maximum(ops.sum(ones), 1.0)


@mean_cross_entropy.gradient("input")
def mean_cross_entropy_gradient(out_grad: Tensor, input: Tensor, label: Tensor, ignore_index: int) -> Tensor:
    if not is_recording():
        return mean_cross_entropy_grad(input, label, out_grad, ignore_index)
    # A second derivative needs the same in ops that have gradients.
    x, label = widened(input), ops.unsqueeze(label, [1])
    counted = ops.not_equal(label, ignore_index)
    target = ops.cast(ops.equal(label, class_numbers(x.shape[1], 1, 2, label.dtype)), x.dtype)
    share = cast_like(out_grad, x) / count_of(counted, x.dtype, ignore_index)
    return ops.where(counted, (ops.softmax(x, 1) - target) * share, 0.0)


@mean_cross_entropy.samples
def mean_cross_entropy_samples(make: Make) -> Samples:
    labels = make.values([2, 1, 0], "int64")
    yield Sample("rows", make([3, 5]), labels)
    yield Sample("ignored", make([3, 5], dtype="float64"), labels, 1)
    yield Sample("all_ignored", make([1, 4]), labels[:1], 2)
    yield Sample("ignored_but_counted", make([3, 5]), make.values([2, -100, 0], "int64"))
    yield Sample("too_big", make([3, 2]), labels).raises(IndexError, r"label 2 .*\[0, 2\)")


def _nll_type(
    op: Op, input: TensorType, label: TensorType, weight: TensorType | None, reduction: str
) -> tuple[TensorType, TensorType]:
    require_choice(op, "reduction", reduction, "mean", "sum", "none")
    wanted = (*input.shape[:1], *input.shape[2:])
    if input.ndim < 2 or label.ndim != len(wanted) or any(map(differ, label.shape, wanted)):
        raise ValueError(
            f"nll_loss: input of shape {list(input.shape)} and labels of shape {list(label.shape)} must be "
            "[batch, classes, ...] and [batch, ...]."
        )
    if weight is not None and (weight.ndim != 1 or differ(weight.shape[0], input.shape[1])):
        raise ValueError(
            f"nll_loss: weight has shape {list(weight.shape)}, but there are {input.shape[1]} classes."
        )
    return TensorType(wanted if reduction == "none" else (), input.dtype), TensorType((), input.dtype)


def label_weights(ids: Tensor, counted: Tensor, weight: Tensor | None, like: Tensor) -> Tensor:
    """Take the results of `check_labels`, and return each label's weight in the dtype of `like`."""
    if weight is None:
        return ops.cast(counted, like.dtype)
    chosen = ops.reshape(ops.gather(cast_like(weight, like), ops.flatten(ids, 0, -1)), ids.shape)
    return ops.where(counted, chosen, 0.0)


def or_one(total: Tensor) -> Tensor:
    return ops.where(ops.equal(total, 0), 1.0, total)


@composite(infer=_nll_type, dtypes=FLOATS, outputs=["out", "total_weight"])
def nll_loss(
    input: Tensor, label: Tensor, weight: Tensor | None, ignore_index: int = -100, reduction: str = "mean"
) -> tuple[Tensor, Tensor]:
    x = widened(input)
    ids, counted = check_labels(label, x.shape[1], ignore_index, "nll_loss")
    shares = label_weights(ids, counted, weight, x)
    taken = ops.squeeze(ops.take_along_axis(x, ops.unsqueeze(ids, [1]), 1), [1])
    losses = ops.where(counted, -taken * shares, 0.0)
    if reduction == "none":
        return cast_like(losses, input), ops.full((), 0, input.dtype)
    total = ops.sum(shares)
    out = ops.sum(losses) / or_one(total) if reduction == "mean" else ops.sum(losses)
    return cast_like(out, input), cast_like(total, input)


@nll_loss.gradient("input")
def nll_loss_grad(
    out_grad: Tensor,
    input_type: TensorType,
    label: Tensor,
    weight: Tensor | None,
    ignore_index: int,
    reduction: str,
) -> Tensor:
    grad, classes = widened(out_grad), input_type.shape[1]
    ids, counted = check_labels(label, classes, ignore_index, "nll_loss")
    shares = label_weights(ids, counted, weight, grad)
    grad = grad * shares / or_one(ops.sum(shares)) if reduction == "mean" else grad * shares
    is_label = ops.equal(ops.unsqueeze(ids, [1]), class_numbers(classes, 1, input_type.ndim, INT64))
    return ops.where(is_label, -ops.unsqueeze(grad, [1]), 0.0)


@nll_loss.samples
def nll_loss_samples(make: Make) -> Samples:
    labels = make.values([2, 0, 1, 2], "int64")
    for reduction in ("mean", "sum", "none"):
        plain = Sample(reduction, make([4, 3]), labels, None, 1, reduction)
        yield plain.loosened(1e-4, "its terms nearly cancel") if reduction == "sum" else plain
        weighted = Sample(f"weighted_{reduction}", make([4, 3]), labels, make([3], 0.5), 0, reduction)
        yield weighted.without_gradient(PARTLY_CONSTANT)
    yield Sample("images", make([2, 3, 2, 2]), make.integers([2, 2, 2], 0, 3), None)
    yield Sample("all_ignored", make([1, 3]), labels[:1], None, 2)
    yield Sample("too_big", make([4, 2]), labels, None).raises(ValueError, r"label 2 .*\[0, 2\)")
    yield Sample("weights", make([4, 3]), labels, make([2])).raises(ValueError, "3 classes")


@composite(infer=same_as("label"), dtypes=FLOATS)
def label_smooth(label: Tensor, prior_dist: Tensor | None, epsilon: float = 0.0) -> Tensor:
    """Mix distributions on the last axis with `prior_dist`, or with the uniform one."""
    if prior_dist is None:
        return ops.scale(label, 1 - epsilon, epsilon / max(label.shape[-1], 1))
    return label * (1 - epsilon) + ops.reshape(cast_like(prior_dist, label), [label.shape[-1]]) * epsilon


@label_smooth.gradient("label")
def label_smooth_grad(out_grad: Tensor, epsilon: float) -> Tensor:
    return out_grad * (1 - epsilon)


@label_smooth.samples
def label_smooth_samples(make: Make) -> Samples:
    yield Sample("uniform", make([2, 3], 0, 1), None, 0.1)
    yield Sample("prior", make([2, 3], 0, 1), make([1, 3], 0, 1), 0.2).without_gradient(PARTLY_CONSTANT)


@composite(dtypes=FLOATS, outputs=["out", "pre_out", "w_out"])
def hsigmoid_loss(
    x: Tensor,
    label: Tensor,
    w: Tensor,
    bias: Tensor | None,
    path: Tensor | None,
    code: Tensor | None,
    num_classes: int,
    is_sparse: bool,
) -> tuple[Tensor, None, None]:
    """Sum the logistic losses of the turns that lead down a binary tree to each row's class.

    `path` has the rows of `w` on the way, padded with -1, and `code` the turns. Without them the tree is
    complete. As in Paddle, each step of padding adds log(2).
    """
    require_rank(hsigmoid_loss, "x", x.tensor_type, 2)
    if (path is None) != (code is None):
        raise ValueError("hsigmoid_loss: give both a table of paths and one of their codes, or neither.")
    if path is None or code is None:
        leaf = ops.reshape(check_labels(label, num_classes, None, "hsigmoid_loss")[0], [x.shape[0], 1])
        nodes = ops.bitwise_right_shift(
            leaf + num_classes, np.arange((num_classes - 1).bit_length(), dtype=np.int64)
        )
        path, code = ops.floor_divide(nodes, 2) - 1, ops.remainder(nodes, 2)
    on_path = ops.cumsum(ops.cast(path < 0, INT32), 1) < 1
    rows = ops.flatten(ops.where(on_path, path, 0), 0, -1)
    scores = ops.sum(ops.reshape(ops.gather(w, rows), (*path.shape, x.shape[1])) * ops.unsqueeze(x, [1]), [2])
    if bias is not None:
        scores = scores + ops.reshape(ops.gather(bias, rows), path.shape)
    scores = ops.where(on_path, scores, 0.0)
    return ops.sum(ops.softplus(scores) - scores * ops.cast(code, x.dtype), [1], keepdim=True), None, None


@hsigmoid_loss.samples
def hsigmoid_loss_samples(make: Make) -> Samples:
    x, labels, w = make([3, 2]), make.values([0, 4, 2], "int64"), make([4, 2])
    yield Sample("complete", x, labels, w, make([4, 1]), None, None, 5, False)
    path = make.values([[0, 1, -1], [0, 2, 3], [0, -1, -1]], "int64")
    yield Sample("custom", x, labels, w, None, path, make.integers([3, 3], 0, 2), 4, False)
    yield Sample("too_big", x, labels, w, None, None, None, 4, False).raises(ValueError, "label 4")


def _accuracy_type(op: Op, indices: TensorType, label: TensorType) -> tuple[TensorType, ...]:
    require_rank(op, "indices", indices, 2)
    if label.ndim != 2 or any(map(differ, label.shape, (indices.shape[0], 1))):
        raise ValueError(
            f"accuracy: label has shape {list(label.shape)}, but must have {[indices.shape[0], 1]}."
        )
    return TensorType((), FLOAT32), TensorType((), INT32), TensorType((), INT32)


@op(infer=_accuracy_type, outputs=["accuracy", "correct", "total"])
def accuracy(x: Array, indices: Array, label: Array) -> tuple[Any, ...]:
    """Count the rows of `indices`, the best classes of each sample, that hold its label."""
    correct = np.count_nonzero((indices == label).any(1))
    return correct / max(len(label), 1), correct, len(label)


accuracy.no_gradient()


@accuracy.samples
def accuracy_samples(make: Make) -> Samples:
    best = make.values([[1, 0], [2, 1], [0, 2]], "int64")
    yield Sample("top_two", make([3, 2]), best, make.values([[0], [0], [0]], "int64"))
    yield Sample("shape", make([3, 2]), best, best).raises(ValueError, r"must have \[3, 1\]")
