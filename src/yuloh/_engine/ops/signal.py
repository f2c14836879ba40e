"""Framing and Fourier transforms."""

from __future__ import annotations

import numpy as np

from ..base import dtypes
from ..ir.sizes import same
from .declare import Array, Op, Tensor, TensorType, composite, op, ops
from .matrix_rules import resized
from .rules import known, normalize_axes, require_choice, require_rank
from .sampling import Make, Sample, Samples

_Axes = tuple[int, ...]
_FULL_PRECISION = frozenset({dtypes.FLOAT32, dtypes.FLOAT64})
# The normalization that scales a transform in the other direction by the same factor.
_SWAPPED = {"forward": "backward", "backward": "forward", "ortho": "ortho"}


def _check_framing(op: Op, x: TensorType, hop_length: int, axis: int, least_rank: int) -> None:
    require_choice(op, "axis", axis, 0, -1)
    if hop_length <= 0:
        raise ValueError(f"{op.name}: hop_length is {hop_length}, but must be positive.")
    if x.ndim < least_rank:
        raise ValueError(f"{op.name}: x needs at least {least_rank} axes, but has shape {list(x.shape)}.")


def _frame_type(op: Op, x: TensorType, frame_length: int, hop_length: int, axis: int) -> TensorType:
    _check_framing(op, x, hop_length, axis, 1)
    length = x.shape[axis]
    if frame_length <= 0 or (known(length) and frame_length > length):
        raise ValueError(f"frame: frame_length is {frame_length}, but the signal has {length} samples.")
    count = (length - frame_length) // hop_length + 1
    shape = (count, frame_length, *x.shape[1:]) if axis == 0 else (*x.shape[:-1], frame_length, count)
    return TensorType(shape, x.dtype)


@op(infer=_frame_type)
def frame(x: Array, frame_length: int, hop_length: int, axis: int = -1) -> Array:
    """Cut the first axis into [frames, frame_length], or the last into [frame_length, frames]."""
    windows = np.lib.stride_tricks.sliding_window_view(x, frame_length, axis)
    if axis == 0:
        return np.moveaxis(windows[::hop_length], -1, 1).copy()
    return windows[..., ::hop_length, :].copy().swapaxes(-1, -2)


@frame.gradient("x")
def frame_grad(out_grad: Tensor, x_type: TensorType, hop_length: int, axis: int) -> Tensor:
    return resized(overlap_add(out_grad, hop_length, axis), axis, x_type.shape[axis])


@frame.samples
def frame_samples(make: Make) -> Samples:
    yield Sample("last_axis", make([2, 11]), 4, 3)
    yield Sample("first_axis", make([9, 2]), 3, 2, 0)
    yield Sample("too_short", make([3]), 4, 1).raises(ValueError, "has 3 samples")


def _overlap_add_type(op: Op, x: TensorType, hop_length: int, axis: int) -> TensorType:
    _check_framing(op, x, hop_length, axis, 2)
    count, frame_length = x.shape[:2] if axis == 0 else x.shape[:-3:-1]
    length = (count - 1) * hop_length + frame_length
    return TensorType((length, *x.shape[2:]) if axis == 0 else (*x.shape[:-2], length), x.dtype)


@op(infer=_overlap_add_type)
def overlap_add(x: Array, hop_length: int, axis: int = -1) -> Array:
    """Put frames back where `frame` took them from, adding where they overlap."""
    frames = x if axis == 0 else x.T
    count, frame_length = frames.shape[:2]
    starts, rest = range(0, frame_length, hop_length), frames.shape[2:]
    # Pieces of one hop's length, from the same place in every frame, do not overlap.
    hops = np.zeros((count + len(starts), hop_length, *rest), x.dtype)
    for index, start in enumerate(starts):
        pieces = frames[:, start : start + hop_length]
        hops[index : index + count, : pieces.shape[1]] += pieces
    out = hops.reshape(len(hops) * hop_length, *rest)[: (count - 1) * hop_length + frame_length]
    return out if axis == 0 else out.T


@overlap_add.gradient("x")
def overlap_add_grad(out_grad: Tensor, x_type: TensorType, hop_length: int, axis: int) -> Tensor:
    return frame(out_grad, x_type.shape[1 if axis == 0 else -2], hop_length, axis)


@overlap_add.samples
def overlap_add_samples(make: Make) -> Samples:
    yield Sample("last_axis", make([2, 4, 3]), 2)
    yield Sample("first_axis", make([3, 2, 2]), 1, 0)
    yield Sample("middle_axis", make([3, 2, 2]), 1, 1).raises(ValueError, "axis is 1")


def _last_axis(op: Op, x: TensorType, axes: _Axes, normalization: str) -> int:
    require_choice(op, "normalization", normalization, "forward", "backward", "ortho")
    if not axes or not x.ndim:
        raise ValueError(f"{op.name}: there is no axis to transform, in axes {list(axes)} of {x}.")
    found = normalize_axes(op, axes, x.ndim)
    if len(set(found)) < len(found):
        raise ValueError(f"{op.name}: the axes {list(axes)} name one axis twice.")
    if any(same(x.shape[axis], 0) for axis in found):
        raise ValueError(f"{op.name}: there are no points to transform, in axes {list(axes)} of {x}.")
    return found[-1]


def _with_size(x: TensorType, axis: int, size: int, dtype: dtypes.DType) -> TensorType:
    return TensorType((*x.shape[:axis], size, *x.shape[axis + 1 :]), dtype)


def _transform(x: Array, axes: _Axes, normalization: str, forward: bool) -> Array:
    return (np.fft.fftn if forward else np.fft.ifftn)(x, axes=axes, norm=normalization)  # type: ignore[arg-type]


def _fft_c2c_type(op: Op, x: TensorType, axes: _Axes, normalization: str) -> TensorType:
    _last_axis(op, x, axes, normalization)
    return x


@op(infer=_fft_c2c_type, dtypes=dtypes.COMPLEXES)
def fft_c2c(x: Array, axes: _Axes, normalization: str, forward: bool) -> Array:
    return _transform(x, axes, normalization, forward)


@fft_c2c.gradient("x")
def fft_c2c_grad(out_grad: Tensor, axes: _Axes, normalization: str, forward: bool) -> Tensor:
    return fft_c2c(out_grad, axes, _SWAPPED[normalization], not forward)


@fft_c2c.samples
def fft_c2c_samples(make: Make) -> Samples:
    x = make([3, 4]) + 1j * make([3, 4])
    yield Sample("forward", x, [0, 1], "backward", True)
    yield Sample("inverse", x, [0], "backward", False)
    yield Sample("bad_norm", x, [0], "unit", True).raises(ValueError, "normalization is 'unit'")


def _fft_r2c_type(op: Op, x: TensorType, axes: _Axes, normalization: str, onesided: bool) -> TensorType:
    axis = _last_axis(op, x, axes, normalization)
    size = x.shape[axis] // 2 + 1 if onesided else x.shape[axis]
    return _with_size(x, axis, size, np.promote_types(x.dtype, dtypes.COMPLEX64))


@op(infer=_fft_r2c_type, dtypes=_FULL_PRECISION)
def fft_r2c(x: Array, axes: _Axes, normalization: str, forward: bool, onesided: bool) -> Array:
    out = _transform(x, axes, normalization, forward)
    return out.take(range(x.shape[axes[-1]] // 2 + 1), axes[-1]) if onesided else out


@fft_r2c.gradient("x")
def fft_r2c_grad(
    out_grad: Tensor, x_type: TensorType, axes: _Axes, normalization: str, forward: bool
) -> Tensor:
    whole = resized(out_grad, axes[-1], x_type.shape[axes[-1]])
    return ops.real(fft_c2c(whole, axes, _SWAPPED[normalization], not forward))


@fft_r2c.samples
def fft_r2c_samples(make: Make) -> Samples:
    yield Sample("onesided", make([3, 5]), [0, 1], "ortho", True, True)
    yield Sample("inverse", make([4, 2], dtype="float64"), [0], "forward", False, False)


def _fft_c2r_type(op: Op, x: TensorType, axes: _Axes, normalization: str, last_dim_size: int) -> TensorType:
    axis = _last_axis(op, x, axes, normalization)
    return _with_size(x, axis, last_dim_size or 2 * (x.shape[axis] - 1), np.finfo(x.dtype).dtype)


@op(infer=_fft_c2r_type, dtypes=dtypes.COMPLEXES)
def fft_c2r(x: Array, axes: _Axes, normalization: str, forward: bool, last_dim_size: int = 0) -> Array:
    """Transform a signal of which `x` is the half that Hermitian symmetry does not give."""
    sizes = [*(x.shape[axis] for axis in axes[:-1]), last_dim_size or 2 * (x.shape[axes[-1]] - 1)]
    if forward:
        # NumPy has only the inverse. Conjugating reverses it, which also swaps the two scalings.
        x = x.conj()
        normalization = _SWAPPED[normalization]
    return np.fft.irfftn(x, sizes, axes, normalization)  # type: ignore[arg-type]


@fft_c2r.gradient("x")
def fft_c2r_grad(
    out_grad: Tensor, x_type: TensorType, axes: _Axes, normalization: str, forward: bool
) -> Tensor:
    """A frequency that also stands for its mirror image counts twice."""
    axis = axes[-1] % out_grad.ndim
    grad = fft_r2c(out_grad, axes, _SWAPPED[normalization], not forward, True)
    size, count = out_grad.shape[axis], grad.shape[axis]
    ends, between = ops.full([1], 1, out_grad.dtype), ops.full([(size - 1) // 2], 2, out_grad.dtype)
    weights = resized(ops.concat([ends, between, ends], 0), 0, count)
    weights = ops.reshape(ops.cast(weights, grad.dtype), [count] + [1] * (grad.ndim - axis - 1))
    return resized(grad * weights, axis, x_type.shape[axis])


@fft_c2r.samples
def fft_c2r_samples(make: Make) -> Samples:
    x = make([3, 4]) + 1j * make([3, 4])
    yield Sample("inverse", x, [1], "backward", False)
    yield Sample("forward_odd", x, [0, 1], "backward", True, 7)


@composite(dtypes=_FULL_PRECISION)
def stft(x: Tensor, window: Tensor, n_fft: int, hop_length: int, normalized: bool, onesided: bool) -> Tensor:
    """[batch, samples] to [batch, frequencies, frames]."""
    require_rank(stft, "x", x.tensor_type, 2)
    frames = ops.frame(x, n_fft, hop_length) * ops.reshape(window, (n_fft, 1))
    return ops.fft_r2c(frames, (1,), "ortho" if normalized else "backward", True, onesided)


@stft.samples
def stft_samples(make: Make) -> Samples:
    sample = Sample("normalized", make([2, 16]), make([8]), 8, 3, True, True)
    yield sample.without_gradient("Paddle's op gives the window none; the signal API cases check both")
