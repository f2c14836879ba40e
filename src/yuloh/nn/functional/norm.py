"""Normalisation."""

from __future__ import annotations

import math
from typing import Any

from ..._engine import eager
from ..._engine.ir.schema import capturing
from ..._engine.ir.sizes import differ, known, same, shapes_differ
from ...tensor._arguments import integers, ndim_of, shape_of, sizes
from ...tensor._declare import aliases, other_form
from ...tensor._ops import C, store
from ...tensor._tensor import Tensor
from ._arguments import to_channels_first, to_channels_last, two_way_layout

__all__ = [
    "batch_norm",
    "group_norm",
    "instance_norm",
    "layer_norm",
    "local_response_norm",
    "normalize",
    "rms_norm",
]


def batch_norm(
    x: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: float = 0.9,
    epsilon: float = 1e-5,
    data_format: str = "NCHW",
    use_global_stats: bool | None = None,
    name: str | None = None,
) -> Tensor:
    """Give each channel mean 0 and variance 1, then scale and shift it.

    In training the batch's own statistics are used, and the running ones move towards them in place, keeping
    a share `momentum`. Otherwise the running ones are used. `use_global_stats`, unless None, decides instead.
    """
    layout = two_way_layout("batch_norm", data_format)
    is_fixed = not training if use_global_stats is None else bool(use_global_stats)
    results = C.batch_norm(
        x, running_mean, running_var, weight, bias, is_fixed, momentum, epsilon, layout, is_fixed
    )
    if is_fixed:
        return results[0]
    if same(x._value.size, running_mean._value.size):
        # One value for each channel has no statistics. Paddle lets it through, and learns nothing.
        return C.add(x, C.scale(results[0], 0.0))
    if not known(x._value.size) and not any(differ(size, 1) for size in _spread(x, layout)):
        is_single = C.equal(C.numel(x), running_mean._value.size)
        olds = C.add(x, C.scale(results[0], 0.0)), running_mean, running_var
        results = [C.where(is_single, old, new) for old, new in zip(olds, results, strict=False)]
    eager.overwrite(running_mean._value, results[1]._value.data)
    eager.overwrite(running_var._value, results[2]._value.data)
    return results[0]


def _spread(x: Tensor, layout: str) -> list[int]:
    """Return the sizes of all axes but the channels'."""
    shape = shape_of(x)
    return shape[:-1] if layout == "NHWC" else shape[:1] + shape[2:]


@aliases(input="x", eps="epsilon")
def layer_norm(
    x: Tensor,
    normalized_shape: Any,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    epsilon: float = 1e-5,
    name: str | None = None,
) -> Tensor:
    """Give the last axes, of `normalized_shape`, mean 0 and variance 1, then scale and shift each element."""
    shape, tail = shape_of(x), integers(normalized_shape) if capturing() else sizes(normalized_shape)
    if not tail or shapes_differ(shape[-len(tail) :], tail):
        raise ValueError(f"layer_norm: x has shape {shape}, which does not end in normalized_shape {tail}.")
    return C.layer_norm(x, _flat(weight), _flat(bias), epsilon, len(shape) - len(tail))[0]


def _flat(x: Tensor | None) -> Tensor | None:
    return x if x is None or ndim_of(x) == 1 else C.reshape(x, [-1])


def rms_norm(
    input: Tensor,
    normalized_shape: Any,
    weight: Tensor | None = None,
    eps: float = 1e-5,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """Divide by the root mean square over the last axes, and scale. Also returns 1 / that root."""
    return C.rms_norm(input, weight, integers(normalized_shape), eps)


def _group_norm_weight_first(
    x: Tensor, num_groups: int, weight: Tensor | None, bias: Tensor | None = None, eps: float = 1e-5
) -> Tensor:
    return group_norm(x, num_groups, epsilon=eps, weight=weight, bias=bias)


@other_form(_group_norm_weight_first, lambda args, _: len(args) > 2 and isinstance(args[2], Tensor | None))
@aliases(input="x", eps="epsilon")
def group_norm(
    x: Tensor,
    num_groups: int,
    epsilon: float = 1e-5,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """Give each sample's groups of channels mean 0 and variance 1, then scale and shift each channel.

    The order `(x, num_groups, weight, bias, eps)` works too.
    """
    return C.group_norm(x, weight, bias, epsilon, num_groups, two_way_layout("group_norm", data_format))[0]


def instance_norm(
    x: Tensor,
    running_mean: Tensor | None = None,
    running_var: Tensor | None = None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    use_input_stats: bool = True,
    momentum: float = 0.9,
    eps: float = 1e-5,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """Give each channel of each sample mean 0 and variance 1, then scale and shift it.

    Without `use_input_stats`, the running statistics are used instead. They are never updated.
    """
    if not use_input_stats:
        if running_mean is None or running_var is None:
            raise ValueError(
                "instance_norm: without use_input_stats, running_mean and running_var are needed."
            )
        return batch_norm(x, running_mean, running_var, weight, bias, False, momentum, eps, data_format)
    if two_way_layout("instance_norm", data_format) == "NHWC":
        return to_channels_last(C.instance_norm(to_channels_first(x), weight, bias, eps)[0])
    return C.instance_norm(x, weight, bias, eps)[0]


def local_response_norm(
    x: Tensor,
    size: int,
    alpha: float = 1e-4,
    beta: float = 0.75,
    k: float = 1.0,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """Divide by `(k + alpha * m) ** beta`, where `m` is the mean square of `size` neighbouring channels."""
    shape = shape_of(x)
    if len(shape) < 3:
        raise ValueError(f"local_response_norm: x has shape {shape}, but must have at least 3 axes.")
    axis = len(shape) - 1 if two_way_layout("local_response_norm", data_format) == "NHWC" else 1
    squares = C.reshape(C.square(x), [math.prod(shape[:axis]), 1, shape[axis], math.prod(shape[axis + 1 :])])
    means = C.pool2d(
        squares, [size, 1], [1, 1], [size // 2, (size - 1) // 2, 0, 0], exclusive=False, pooling_type="avg"
    )
    return C.divide(x, C.pow(C.scale(C.reshape(means, shape), alpha, k), beta))


@aliases(input="x", dim="axis", eps="epsilon")
def normalize(
    x: Tensor,
    p: float = 2,
    axis: int = 1,
    epsilon: float = 1e-12,
    out: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """Divide by the `p`-norm along `axis`, or by `epsilon` where that is larger."""
    norms = C.p_norm(x, float(p), axis, epsilon, True)
    return store(out, C.divide(x, C.clip(norms, epsilon, math.inf)))
