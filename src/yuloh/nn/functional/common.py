"""Linear maps, patches, label smoothing, and the dropout, padding and resizing functions."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..._engine.eager import placement
from ..._engine.ir.sizes import same
from ...tensor._arguments import dtype_of, ndim_of, shape_of
from ...tensor._declare import aliases
from ...tensor._ops import C, from_numpy
from ...tensor._tensor import Tensor
from ._arguments import per_axis, require_rank
from ._dropout import alpha_dropout, dropout, dropout1d, dropout2d, dropout3d, feature_alpha_dropout
from ._padding import pad, zeropad2d
from ._resizing import interpolate, upsample
from .distance import cosine_similarity

__all__ = [
    "alpha_dropout",
    "bilinear",
    "class_center_sample",
    "cosine_similarity",
    "dropout",
    "dropout1d",
    "dropout2d",
    "dropout3d",
    "feature_alpha_dropout",
    "fold",
    "interpolate",
    "label_smooth",
    "linear",
    "pad",
    "unfold",
    "upsample",
    "zeropad2d",
]


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None, name: str | None = None) -> Tensor:
    """Return `x @ weight + bias`. The weight's shape is [in features, out features]."""
    if bias is None:
        return C.matmul(x, weight)
    if ndim_of(weight) == 2 and bias._value.ndim == 1 and same(bias._value.shape[0], weight._value.shape[1]):
        return C.linear_v2(x, weight, bias)
    return C.add(C.matmul(x, weight), bias)


def bilinear(
    x1: Tensor, x2: Tensor, weight: Tensor, bias: Tensor | None = None, name: str | None = None
) -> Tensor:
    """Return `x1[n] @ weight[k] @ x2[n] + bias[0, k]` for each row `n` and output feature `k`."""
    return C.bilinear(x1, x2, weight, bias)


def _patch_window(kernel_sizes: Any, strides: Any, paddings: Any, dilations: Any) -> list[list[int]]:
    has_all_sides = isinstance(paddings, list | tuple) and len(paddings) == 4
    borders = per_axis(paddings, 4, "paddings") if has_all_sides else per_axis(paddings, 2, "paddings") * 2
    return [
        per_axis(kernel_sizes, 2, "kernel_sizes"),
        per_axis(strides, 2, "strides"),
        borders,
        per_axis(dilations, 2, "dilations"),
    ]


def unfold(
    x: Tensor,
    kernel_sizes: Any,
    strides: Any = 1,
    paddings: Any = 0,
    dilations: Any = 1,
    name: str | None = None,
) -> Tensor:
    """Return the windows of images as columns: [batch, channels * window size, windows].

    Four `paddings` are top, left, bottom and right.
    """
    if ndim_of(x) != 4:
        raise AssertionError(f"unfold: x has shape {shape_of(x)}, but must have 4 axes.")
    return C.unfold(x, *_patch_window(kernel_sizes, strides, paddings, dilations))


@aliases(
    input="x",
    output_size="output_sizes",
    kernel_size="kernel_sizes",
    stride="strides",
    padding="paddings",
    dilation="dilations",
)
def fold(
    x: Tensor,
    output_sizes: Any,
    kernel_sizes: Any,
    strides: Any = 1,
    paddings: Any = 0,
    dilations: Any = 1,
    name: str | None = None,
) -> Tensor:
    """Put the columns that `unfold` makes back into images, adding where windows overlap."""
    if ndim_of(x) != 3:
        raise AssertionError(f"fold: x has shape {shape_of(x)}, but must have 3 axes.")
    window = _patch_window(kernel_sizes, strides, paddings, dilations)
    return C.fold(x, per_axis(output_sizes, 2, "output_sizes"), *window)


def label_smooth(
    label: Tensor, prior_dist: Tensor | None = None, epsilon: float = 0.1, name: str | None = None
) -> Tensor:
    """Mix one-hot labels with a share `epsilon` of `prior_dist`, or of the even distribution."""
    if not 0 <= epsilon <= 1:
        raise ValueError(f"label_smooth: epsilon is {epsilon}, but must be between 0 and 1.")
    if prior_dist is None:
        return C.scale(label, 1 - epsilon, epsilon / shape_of(label)[-1])
    return C.add(C.scale(label, 1 - epsilon), C.scale(C.reshape(prior_dist, [-1]), epsilon))


def class_center_sample(
    label: Tensor, num_classes: int, num_samples: int, group: Any = None
) -> tuple[Tensor, Tensor]:
    """Choose every class in `label`, and random others up to `num_samples` in all.

    Returns each label's position among the chosen classes, and those classes.
    """
    if group not in (None, False):
        raise ValueError("class_center_sample cannot share classes among processes. Pass no group.")
    require_rank("class_center_sample", label, 1)
    if num_samples > num_classes:
        raise ValueError(
            f"class_center_sample: {num_samples} samples cannot come from {num_classes} classes."
        )
    labels = np.asarray(C.wrap_index(label, num_classes, "class_center_sample", False)._value.data)
    present, positions = np.unique(labels, return_inverse=True)
    shuffled = np.asarray(C.randperm(num_classes, labels.dtype)._value.data)
    others = shuffled[~np.isin(shuffled, present)][: max(num_samples - len(present), 0)]
    device, centers = placement.device_of(label._value.data), np.concatenate([present, others])
    remapped, sampled = (
        placement.placed(data.astype(dtype_of(label)), device) for data in (positions, centers)
    )
    return from_numpy(remapped), from_numpy(sampled)
