"""Simulated quantisation, in floats. A scale is the magnitude that maps to the highest level.

These are composites, so that they fuse with their neighbours and fold on weights. The order of their
arithmetic is deliberate: another order moves values across rounding boundaries.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..base.dtypes import FLOATS, INT8, INT16, REALS
from ..kernels import lang
from .casts import cast_like
from .declare import Array, Tensor, composite, op, ops
from .pieces import round_away
from .rules import differ, same_as
from .sampling import Make, Sample, Samples

_MOVING_OUTPUTS = ("out", "out_scale", "out_state", "out_accum")
_LINEAR_OUTPUTS = ("y", "out_state", "out_accum", "out_scale")


@op(infer=same_as("x"), dtypes=FLOATS)
def round_half_away(x: Array) -> Array:
    return round_away(x)


@round_half_away.per_element
def round_half_away_element(x: lang.Expr) -> lang.Expr:
    return lang.round_half_away(x)


@round_half_away.samples
def round_half_away_samples(make: Make) -> Samples:
    x = make.values([0.5, 1.5, 2.5, -0.5, -2.5, 0.49999997, -1.2, 126.7, np.inf, np.nan])
    rounded = make.values([1, 2, 3, -1, -3, 0, -1, 127, np.inf, np.nan])
    yield Sample("halves", x).expecting(rounded, "Paddle has no such op")


def _highest_level(bit_length: int) -> int:
    if not 1 <= bit_length <= 16:
        raise ValueError(f"Quantisation takes a bit_length from 1 to 16, but got {bit_length}.")
    return 2 ** (bit_length - 1) - 1


def _quantize(x: Tensor, scale: Tensor, highest: int, round_type: int) -> Tensor:
    """Round type 0 rounds halves to even and has one more level below zero. Type 1 rounds them outwards."""
    if round_type not in (0, 1):
        raise ValueError(f"Quantisation takes a round_type of 0 or 1, but got {round_type}.")
    step = highest * (1 / ops.where(scale <= 1e-30, scale + 1e-6, scale))
    if round_type == 0:
        return ops.minimum(ops.maximum(ops.round(x * step), -highest - 1), highest)
    return ops.round_half_away(ops.minimum(ops.maximum(x, -scale), scale) * step)


def _round_trip(x: Tensor, scale: Tensor, bit_length: int, round_type: int) -> Tensor:
    highest = _highest_level(bit_length)
    return _quantize(x, scale, highest, round_type) * scale / highest


def _check_axis(x: Tensor, axis: int) -> None:
    if not 0 <= axis < x.ndim:
        raise ValueError(f"quant_axis is {axis}, but the quantised tensor has shape {list(x.shape)}.")


def _whole(scale: Tensor, x: Tensor) -> Tensor:
    """Shape one scale to apply to all of `x`."""
    if differ(scale.size, 1):
        raise ValueError(f"A whole tensor is quantised with one scale, but got shape {list(scale.shape)}.")
    return cast_like(ops.reshape(scale, ()), x)


def _along(scale: Tensor, x: Tensor, axis: int) -> Tensor:
    """Shape a scale per channel to apply along an axis of `x`."""
    _check_axis(x, axis)
    if differ(scale.size, x.shape[axis]):
        raise ValueError(f"Axis {axis} of shape {list(x.shape)} needs a scale per channel, not {scale.size}.")
    return cast_like(ops.reshape(scale, (-1,) + (1,) * (x.ndim - axis - 1)), x)


def _abs_max(x: Tensor) -> Tensor:
    return ops.reshape(ops.max(ops.abs(x), (), False), (1,))


def _channel_abs_max(x: Tensor, axis: int) -> Tensor:
    _check_axis(x, axis)
    others = tuple(other for other in range(x.ndim) if other != axis)
    return ops.max(ops.abs(x), others, False) if others else ops.abs(x)


def _moving_scale(
    x: Tensor, in_accum: Tensor | None, in_state: Tensor | None, rate: float
) -> tuple[Tensor, Tensor, Tensor]:
    """Return the next scale, state and accumulator: the scale is a decaying mean of the largest magnitude."""
    if in_accum is None or in_state is None:
        raise ValueError("Updating a moving scale needs in_accum and in_state. For inference, set is_test.")
    state, accum = rate * in_state + 1, rate * in_accum + _abs_max(x)
    return accum / state, state, accum


def _sample(label: str, /, *positional: Any, **named: Any) -> Sample:
    return Sample(label, *positional, **named).without_gradient("rounding has no slope")


def _halves(make: Make) -> Array:
    """With a scale of 127, these fall on rounding boundaries."""
    return make.values([[0.5, 1.5, 2.5, 127.0], [-0.5, -1.5, -2.5, -127.0]])


def _abs_max_samples(make: Make) -> Samples:
    yield _sample("plain", make([2, 3, 4]))
    yield _sample("four_bits", make([3, 4]), bit_length=4)
    yield _sample("halves_away", _halves(make))
    yield _sample("halves_to_even", _halves(make), round_type=0)
    yield _sample("zeros", make.values([[0, 0]]))
    yield _sample("no_bits", make([2, 2]), bit_length=0).raises(ValueError, "bit_length from 1 to 16")


def _channel_samples(make: Make) -> Samples:
    yield from _abs_max_samples(make)
    yield _sample("axis_1", make([2, 3, 2, 2]), quant_axis=1)
    yield _sample("no_such_axis", make([3]), quant_axis=1).raises(ValueError, "quant_axis is 1")


def _moving_samples(make: Make) -> Samples:
    x, scale = make([3, 4]), make.values([1.5])
    yield _sample("inference", x, scale, None, None, is_test=True)
    yield _sample("to_even", x, scale, None, None, bit_length=4, is_test=True, round_type=0)
    yield _sample("halves", _halves(make), make.values([127]), None, None, is_test=True)
    yield _sample("training", x, scale, make.values([2.0]), make.values([1.5]), moving_rate=0.8)
    yield _sample("no_state", x, scale, None, None).raises(ValueError, "needs in_accum and in_state")
    yield _sample("many_scales", x, make([4]), None, None, is_test=True).raises(ValueError, "one scale")


@composite(outputs=("out", "out_scale"), dtypes=FLOATS)
def fake_quantize_abs_max(x: Tensor, bit_length: int = 8, round_type: int = 1) -> tuple[Tensor, Tensor]:
    scale = _abs_max(x)
    return _quantize(x, _whole(scale, x), _highest_level(bit_length), round_type), scale


@composite(outputs=("out", "out_scale"), dtypes=FLOATS)
def fake_quantize_dequantize_abs_max(
    x: Tensor, bit_length: int = 8, round_type: int = 1
) -> tuple[Tensor, Tensor]:
    scale = _abs_max(x)
    return _round_trip(x, _whole(scale, x), bit_length, round_type), scale


@composite(outputs=("out", "out_scale"), dtypes=FLOATS)
def fake_channel_wise_quantize_abs_max(
    x: Tensor, bit_length: int = 8, round_type: int = 1, quant_axis: int = 0, is_test: bool = False
) -> tuple[Tensor, Tensor]:
    scale = _channel_abs_max(x, quant_axis)
    return _quantize(x, _along(scale, x, quant_axis), _highest_level(bit_length), round_type), scale


@composite(outputs=("out", "out_scale"), dtypes=FLOATS)
def fake_channel_wise_quantize_dequantize_abs_max(
    x: Tensor, bit_length: int = 8, round_type: int = 1, quant_axis: int = 0
) -> tuple[Tensor, Tensor]:
    scale = _channel_abs_max(x, quant_axis)
    return _round_trip(x, _along(scale, x, quant_axis), bit_length, round_type), scale


@composite(outputs=_MOVING_OUTPUTS, dtypes=FLOATS)
def fake_quantize_moving_average_abs_max(
    x: Tensor,
    in_scale: Tensor,
    in_accum: Tensor | None = None,
    in_state: Tensor | None = None,
    moving_rate: float = 0.9,
    bit_length: int = 8,
    is_test: bool = False,
    round_type: int = 1,
) -> tuple[Tensor | None, ...]:
    scale, *state = (in_scale, None, None) if is_test else _moving_scale(x, in_accum, in_state, moving_rate)
    return _quantize(x, _whole(scale, x), _highest_level(bit_length), round_type), scale, *state


@composite(outputs=_MOVING_OUTPUTS, dtypes=FLOATS)
def fake_quantize_dequantize_moving_average_abs_max(
    x: Tensor,
    in_scale: Tensor,
    in_accum: Tensor | None = None,
    in_state: Tensor | None = None,
    moving_rate: float = 0.9,
    bit_length: int = 8,
    is_test: bool = False,
    round_type: int = 1,
) -> tuple[Tensor | None, ...]:
    scale, *state = (in_scale, None, None) if is_test else _moving_scale(x, in_accum, in_state, moving_rate)
    return _round_trip(x, _whole(scale, x), bit_length, round_type), scale, *state


@fake_quantize_dequantize_abs_max.gradient("x")
@fake_channel_wise_quantize_dequantize_abs_max.gradient("x")
@fake_quantize_dequantize_moving_average_abs_max.gradient("x")
def straight_through_grad(out_grad: Tensor) -> Tensor:
    """Training treats the round trip as the identity, even where it clips, as Paddle does."""
    return out_grad


fake_quantize_abs_max.samples(_abs_max_samples)
fake_quantize_dequantize_abs_max.samples(_abs_max_samples)
fake_channel_wise_quantize_abs_max.samples(_channel_samples)
fake_channel_wise_quantize_dequantize_abs_max.samples(_channel_samples)
fake_quantize_moving_average_abs_max.samples(_moving_samples)
fake_quantize_dequantize_moving_average_abs_max.samples(_moving_samples)


@composite(outputs=("out", "out_scale", "out_scales"), dtypes=FLOATS)
def fake_quantize_range_abs_max(
    x: Tensor,
    in_scale: Tensor,
    iter: Tensor | None = None,
    window_size: int = 10000,
    bit_length: int = 8,
    is_test: bool = False,
    round_type: int = 1,
) -> tuple[Tensor, Tensor, None]:
    if not is_test:
        raise NotImplementedError(
            "fake_quantize_range_abs_max runs only with is_test. To train, use the moving-average form."
        )
    return _quantize(x, _whole(in_scale, x), _highest_level(bit_length), round_type), in_scale, None


@fake_quantize_range_abs_max.samples
def fake_quantize_range_abs_max_samples(make: Make) -> Samples:
    yield _sample("inference", make([3, 4]), make.values([1.5]), is_test=True)
    yield _sample("training", make([3, 4]), make.values([1.5])).raises(
        NotImplementedError, "only with is_test"
    )


@composite(outputs=_MOVING_OUTPUTS, dtypes=FLOATS)
def moving_average_abs_max_scale(
    x: Tensor,
    in_accum: Tensor | None = None,
    in_state: Tensor | None = None,
    moving_rate: float = 0.9,
    is_test: bool = False,
) -> tuple[Tensor | None, ...]:
    """Watch the scale of `x`, which passes through."""
    return x, *((None, None, None) if is_test else _moving_scale(x, in_accum, in_state, moving_rate))


@moving_average_abs_max_scale.samples
def moving_average_abs_max_scale_samples(make: Make) -> Samples:
    x, reason = make.values([1, -3]), "Paddle 3 cannot run this op eagerly"
    yield _sample("inference", x, is_test=True).expecting((x, None, None, None), reason)
    yield _sample("training", x, make.values([4]), make.values([2]), 0.5).expecting(
        (x, make.values([2.5]), make.values([2]), make.values([5])), reason
    )


@composite(dtypes=FLOATS)
def fake_dequantize_max_abs(x: Tensor, scale: Tensor, max_range: float) -> Tensor:
    return x * _whole(scale, x) / float(max_range)


@fake_dequantize_max_abs.samples
def fake_dequantize_max_abs_samples(make: Make) -> Samples:
    yield _sample("plain", make.integers([2, 3], -127, 128, "float32"), make.values([1.5]), 127.0)


@composite(dtypes=frozenset({INT8, INT16}))
def dequantize_abs_max(x: Tensor, scale: Tensor, max_range: float) -> Tensor:
    return ops.fake_dequantize_max_abs(ops.cast(x, "float32"), scale, max_range)


@dequantize_abs_max.samples
def dequantize_abs_max_samples(make: Make) -> Samples:
    yield _sample("plain", make.integers([2, 3], -127, 128, "int8"), make.values([1.5]), 127.0)


@composite(dtypes=FLOATS)
def fake_channel_wise_dequantize_max_abs(
    x: Tensor,
    scales: list[Tensor],
    quant_bits: Sequence[int] = (8,),
    quant_axis: int = 0,
    x_num_col_dims: int = 1,
) -> Tensor:
    """One scale is a weight's, per channel. With a second, its input's, `x` is the result of the layer."""
    if len(scales) not in (1, 2) or len(quant_bits) < len(scales):
        raise ValueError(
            f"fake_channel_wise_dequantize_max_abs takes one or two scales and quant_bits for each, but got "
            f"{len(scales)} and {list(quant_bits)}."
        )
    if len(scales) == 1:
        return x * _along(scales[0], x, quant_axis) / _highest_level(quant_bits[0])
    levels = _highest_level(quant_bits[0]) * _highest_level(quant_bits[1])
    return x * _along(scales[0], x, x_num_col_dims) * _whole(scales[1], x) / levels


@fake_channel_wise_dequantize_max_abs.samples
def fake_channel_wise_dequantize_max_abs_samples(make: Make) -> Samples:
    x, scales = make.integers([3, 3, 3], -127, 128, "float32"), [make([3], low=0.1), make.values([1.5])]
    yield _sample("weight", x, scales[:1])
    yield _sample("weight_axis_1", x, scales[:1], [4], 1)
    yield _sample("weight_last_axis", x, scales[:1], [8], 1, 2)
    yield _sample("layer", x, scales, [8, 4])
    yield _sample("layer_last_axis", x, scales, [8, 8], 1, 2)
    yield _sample("few_bits", x, scales).raises(ValueError, "quant_bits for each")


def _check_integer_levels(qmin: int, qmax: int) -> None:
    if qmax in (448, 57344) and qmin == -qmax:
        raise NotImplementedError("Linear quantisation to float8 is not supported. Quantise to integers.")
    if qmax <= 0:
        raise ValueError(f"Linear quantisation needs a positive qmax, but got {qmax}.")


@composite(outputs=_LINEAR_OUTPUTS, dtypes=FLOATS)
def quantize_linear(
    x: Tensor,
    scale: Tensor,
    zero_point: Tensor | None,
    in_accum: Tensor | None = None,
    in_state: Tensor | None = None,
    quant_axis: int = 0,
    bit_length: int = 8,
    qmin: int = -128,
    qmax: int = 127,
    round_type: int = 0,
    is_test: bool = True,
    only_observer: bool = False,
) -> tuple[Tensor | None, ...]:
    """A negative `quant_axis` means one scale. As in Paddle, levels are symmetric and set by `qmax` alone."""
    _check_integer_levels(qmin, qmax)
    state = accum = None
    if not is_test and quant_axis < 0:
        scale, state, accum = _moving_scale(x, in_accum, in_state, 0.9)
    elif not is_test:
        scale = _channel_abs_max(x, quant_axis)
    if not only_observer:
        x = _quantize(
            x, _whole(scale, x) if quant_axis < 0 else _along(scale, x, quant_axis), qmax, round_type
        )
    return x, state, accum, scale


@composite(outputs=_LINEAR_OUTPUTS, dtypes=REALS)
def dequantize_linear(
    x: Tensor,
    scale: Tensor,
    zero_point: Tensor | None,
    in_accum: Tensor | None = None,
    in_state: Tensor | None = None,
    quant_axis: int = 0,
    bit_length: int = 8,
    qmin: int = -128,
    qmax: int = 127,
    round_type: int = 0,
    is_test: bool = True,
    only_observer: bool = False,
) -> tuple[Tensor | None, ...]:
    _check_integer_levels(qmin, qmax)
    x = cast_like(x, scale)
    if not only_observer:
        x = x * (_whole(scale, x) if quant_axis < 0 else _along(scale, x, quant_axis)) / qmax
    return x, None, None, None


@quantize_linear.samples
def quantize_linear_samples(make: Make) -> Samples:
    x, one, zero = make([2, 3, 2]), make.values([1.5]), make.values([0])
    many = make([3], low=0.5), make.values([0, 0, 0])
    yield _sample("whole", x, one, zero, quant_axis=-1)
    yield _sample("channels", x, *many, quant_axis=1, round_type=1)
    yield _sample("four_bits", x, *many, quant_axis=1, bit_length=4, qmin=-8, qmax=7)
    yield _sample("zero_point", x, one, zero + 5, quant_axis=-1, bit_length=4, qmin=-20)
    yield _sample("observer", x, one, zero, quant_axis=-1, only_observer=True)
    yield _sample("training", x, one, zero, make.values([2]), make.values([3]), -1, is_test=False)
    yield _sample("training_channels", x, make([2]), make.values([0, 0]), one, one, is_test=False)
    yield _sample("few_scales", x, *many).raises(ValueError, "a scale per channel, not 3")
    yield _sample("float8", x, one, zero, qmin=-448, qmax=448).raises(NotImplementedError, "float8")


@dequantize_linear.samples
def dequantize_linear_samples(make: Make) -> Samples:
    reason = "outside a ProgramDesc, Paddle 3.3.1 runs the kernel of quantize_linear for this op"
    yield _sample("channels", make.values([127, -127], "int8"), make.values([2, 3]), None).expecting(
        (make.values([2, -3]), None, None, None), reason
    )
    yield _sample("whole", make.values([7, -1]), make.values([14]), None, quant_axis=-1, qmax=7).expecting(
        (make.values([14, -2]), None, None, None), reason
    )
