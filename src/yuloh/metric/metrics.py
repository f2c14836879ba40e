"""The metrics. They count in NumPy, on the host."""

from __future__ import annotations

import abc
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._engine.base.dtypes import Array
from .._engine.eager.device_array import on_host
from ..tensor._arguments import shape_of
from ..tensor._ops import C, store
from ..tensor._tensor import Tensor


def _array(name: str, values: Any) -> Array:
    if isinstance(values, Tensor):
        return on_host(values._value.data)
    if not isinstance(values, np.ndarray):
        raise ValueError(f"{name} must be a Tensor or a NumPy array, not {type(values).__name__}.")
    return values


def _paired(scores: Array, labels: Any) -> tuple[Array, Array]:
    labels = _array("labels", labels)
    if scores.size != labels.size:
        raise ValueError(f"There are {scores.size} predictions, but {labels.size} labels.")
    return scores.ravel(), labels.ravel()


class Metric(metaclass=abc.ABCMeta):
    """For each batch, `update` takes what `compute` returns. `accumulate` gives the result so far."""

    def __init__(self) -> None:  # noqa: B027
        pass

    @abc.abstractmethod
    def reset(self) -> None:
        """Forget all batches."""

    @abc.abstractmethod
    def update(self, *args: Any) -> Any:
        """Count a batch."""

    @abc.abstractmethod
    def accumulate(self) -> Any:
        """Return the result over the batches since the last reset."""

    @abc.abstractmethod
    def name(self) -> Any:
        """Return the result's name, or a list of names."""

    def compute(self, *args: Any) -> Any:
        """Turn a model's outputs and the labels into the arguments of `update`."""
        return args


class Accuracy(Metric):
    """The share of samples whose label is among their k best scores, for each k in `topk`."""

    def __init__(
        self, topk: Sequence[int] = (1,), name: str | None = None, *args: Any, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self.topk, self.maxk = topk, max(topk)
        self._init_name(name)
        self.reset()

    def _init_name(self, name: str | None) -> None:
        name = name or "acc"
        self._name = [name] if self.maxk == 1 else [f"{name}_top{k}" for k in self.topk]

    def compute(self, pred: Tensor, label: Tensor, *args: Any) -> Tensor:
        """Return, for each sample's best classes in order, 1.0 at the label. Labels may be one-hot."""
        shape, given = shape_of(pred), shape_of(label)
        best = C.topk(pred, min(self.maxk, shape[-1]))[1]
        if len(given) < len(shape):
            label = C.reshape(label, [*shape[:-1], 1])
        elif given[-1] != 1:
            label = C.argmax(label, -1, True)
        return C.cast(C.equal(best, C.cast(label, "int64")), "float32")

    def update(self, correct: Any, *args: Any) -> Any:
        """Count what `compute` returned, and return this batch's own accuracy."""
        correct = _array("correct", correct)
        samples, shares = np.prod(correct.shape[:-1], dtype=np.int64), []
        for index, k in enumerate(self.topk):
            hits = float(correct[..., :k].sum(dtype=np.float64))
            self.total[index] += hits
            self.count[index] += samples
            shares.append(hits / np.maximum(samples, 1))
        return shares[0] if len(shares) == 1 else shares

    def reset(self) -> None:
        self.total = [0.0] * len(self.topk)
        self.count: list[Any] = [0] * len(self.topk)

    def accumulate(self) -> Any:
        shares = [hits / count if count else 0.0 for hits, count in zip(self.total, self.count, strict=True)]
        return shares[0] if len(shares) == 1 else shares

    def name(self) -> list[str]:
        return self._name


class Precision(Metric):
    """Of the samples whose score rounds to 1, the share whose label is 1."""

    def __init__(self, name: str = "precision", *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.tp = self.fp = 0
        self._name = name

    def update(self, preds: Any, labels: Any) -> None:
        scores, labels = _paired(_array("preds", preds), labels)
        chosen = np.floor(scores + 0.5) == 1
        self.tp += int(np.count_nonzero(chosen & (labels == 1)))
        self.fp += int(np.count_nonzero(chosen & (labels != 1)))

    def reset(self) -> None:
        self.tp = self.fp = 0

    def accumulate(self) -> float:
        return self.tp / max(self.tp + self.fp, 1)

    def name(self) -> str:
        return self._name


class Recall(Metric):
    """Of the samples whose label is 1, the share whose score rounds to 1. Here, 0.5 rounds to 0."""

    def __init__(self, name: str = "recall", *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.tp = self.fn = 0
        self._name = name

    def update(self, preds: Any, labels: Any) -> None:
        scores, labels = _paired(_array("preds", preds), labels)
        chosen = np.rint(scores) == 1
        self.tp += int(np.count_nonzero(chosen & (labels == 1)))
        self.fn += int(np.count_nonzero(~chosen & (labels == 1)))

    def reset(self) -> None:
        self.tp = self.fn = 0

    def accumulate(self) -> float:
        return self.tp / max(self.tp + self.fn, 1)

    def name(self) -> str:
        return self._name


class Auc(Metric):
    """The area under the ROC curve, or the precision-recall curve 'PR', from scores counted in even bins."""

    def __init__(
        self, curve: str = "ROC", num_thresholds: int = 4095, name: str = "auc", *args: Any, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        if curve not in ("ROC", "PR"):
            raise ValueError(f"Auc: curve is {curve!r}, but must be 'ROC' or 'PR'.")
        self._curve, self._num_thresholds, self._name = curve, num_thresholds, name
        self._stat_pos, self._stat_neg = np.zeros((2, num_thresholds + 1))

    def update(self, preds: Any, labels: Any) -> None:
        """Count a batch. Column 1 of `preds` is the probability of a label of 1."""
        scores, labels = _paired(_array("preds", preds)[:, 1], labels)
        if (outside := scores[~((scores >= 0) & (scores <= 1))]).size:
            raise AssertionError(f"Auc: a probability is {outside[0]}, but must be in [0, 1].")
        bins = (scores * self._num_thresholds).astype(np.int64)
        self._stat_pos += np.bincount(bins[labels != 0], minlength=len(self._stat_pos))
        self._stat_neg += np.bincount(bins[labels == 0], minlength=len(self._stat_neg))

    @staticmethod
    def trapezoid_area(x1: Any, x2: Any, y1: Any, y2: Any) -> Any:
        """Return the area under the line from (x1, y1) to (x2, y2)."""
        return abs(x1 - x2) * (y1 + y2) / 2.0

    def accumulate(self) -> float:
        # The samples above each threshold, from the highest down.
        true, false = (np.append(0, np.cumsum(counts[::-1])) for counts in (self._stat_pos, self._stat_neg))
        if not true[-1] or (self._curve == "ROC" and not false[-1]):
            return 0.0
        if self._curve == "ROC":
            x, y = false / false[-1], true / true[-1]
        else:
            x, y = true / true[-1], np.where(true + false > 0, true / np.maximum(true + false, 1), 1)
        return self.trapezoid_area(x[1:], x[:-1], y[1:], y[:-1]).sum()

    def reset(self) -> None:
        self._stat_pos, self._stat_neg = np.zeros((2, self._num_thresholds + 1))

    def name(self) -> str:
        return self._name


def accuracy(
    input: Tensor,
    label: Tensor,
    k: int = 1,
    correct: Tensor | None = None,
    total: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """The share of rows whose label is among their k best scores. `correct` and `total` get counts."""
    share, hits, count = C.accuracy(*C.topk(input, k), label)
    store(correct, hits)
    store(total, count)
    return share
