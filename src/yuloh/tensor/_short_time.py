"""The short-time Fourier transform, and its inverse. `yuloh.signal` exports them."""

from __future__ import annotations

from .._engine.base import dtypes
from .._engine.ir.schema import capturing
from .._engine.ir.sizes import below, differ
from ._arguments import converted, dtype_of, ndim_of, shape_of
from ._declare import public
from ._ops import C
from ._promotion import alike
from ._tensor import Tensor


def _is_complex(x: Tensor) -> bool:
    return dtype_of(x) in dtypes.COMPLEXES


def _framing(
    caller: str, n_fft: int, hop_length: int | None, win_length: int | None, window: Tensor | None
) -> tuple[int, Tensor]:
    """Return the hop, and the window centred in `n_fft` samples."""
    hop_length = n_fft // 4 if hop_length is None else hop_length
    win_length = n_fft if win_length is None else win_length
    if hop_length <= 0 or not 0 < win_length <= n_fft:
        raise AssertionError(
            f"{caller}: hop_length must be positive and win_length from 1 to n_fft, but they are "
            f"{hop_length} and {win_length}, and n_fft is {n_fft}."
        )
    if window is None:
        window = C.full([win_length], 1, dtypes.FLOAT32)
    if ndim_of(window) != 1 or differ(shape_of(window)[0], win_length):
        raise AssertionError(f"{caller}: window must have shape [{win_length}], not {shape_of(window)}.")
    spare = n_fft - win_length
    return hop_length, C.pad(window, [spare // 2, spare - spare // 2]) if spare else window


@public()
def stft(
    x: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    pad_mode: str = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
    name: str | None = None,
) -> Tensor:
    """Return the spectra of windowed frames: [batch,] samples become [batch,] frequencies, frames.

    Frames are `hop_length` apart, by default `n_fft // 4`. `center` pads each end by half a frame.
    `onesided`, the default for real signals, drops the negative frequencies. `normalized` divides by
    `sqrt(n_fft)`.
    """
    if (ndim := ndim_of(x)) not in (1, 2):
        raise AssertionError(f"stft: x must be a signal or a batch of them, but has shape {shape_of(x)}.")
    hop_length, window = _framing("stft", n_fft, hop_length, win_length, window)
    if center:
        if pad_mode not in ("reflect", "constant"):
            raise AssertionError(f"stft: pad_mode must be 'reflect' or 'constant', not {pad_mode!r}.")
        added = list(range(5 - ndim))
        x = C.squeeze(C.pad3d(C.unsqueeze(x, added), [n_fft // 2] * 2 + [0] * 4, pad_mode), added)
    if below(shape_of(x)[-1], n_fft):
        raise AssertionError(f"stft: n_fft is {n_fft}, but the signal has only {shape_of(x)[-1]} samples.")
    swap = [*range(ndim - 1), ndim, ndim - 1]
    frames = C.multiply(*alike(C.transpose(C.frame(x, n_fft, hop_length), swap), window))
    norm = "ortho" if normalized else "backward"
    if not _is_complex(frames):
        return C.transpose(C.fft_r2c(frames, [ndim], norm, True, onesided is None or onesided), swap)
    if onesided:
        raise AssertionError("stft: a complex signal or window has no one-sided spectrum.")
    return C.transpose(C.fft_c2c(frames, [ndim], norm, True), swap)


@public()
def istft(
    x: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    normalized: bool = False,
    onesided: bool = True,
    length: int | None = None,
    return_complex: bool = False,
    name: str | None = None,
) -> Tensor:
    """Return the signal whose `stft`, with the same arguments, is nearest to `x`. `length` cuts it short."""
    count = n_fft // 2 + 1 if onesided else n_fft
    if (ndim := ndim_of(x)) not in (2, 3) or differ(shape_of(x)[-2], count):
        raise AssertionError(f"istft: x must be [batch,] {count} frequencies, frames, not {shape_of(x)}.")
    hop_length, window = _framing("istft", n_fft, hop_length, win_length, window)
    if hop_length > (win_length or n_fft):
        raise AssertionError(f"istft: a hop of {hop_length} leaves gaps between the windows.")
    if onesided if return_complex else _is_complex(window):
        raise AssertionError("istft: a complex result needs onesided=False, and a complex window needs both.")
    x = converted(x, dtypes.promote(dtype_of(x), dtypes.COMPLEX64))
    axis, norm = ndim - 2, "ortho" if normalized else "backward"
    if return_complex:
        frames = C.fft_c2c(x, [axis], norm, False)
    else:
        frames = C.fft_c2r(C.slice(x, [axis], [0], [n_fft // 2 + 1]), [axis], norm, False, n_fft)
    frames, window = alike(frames, C.unsqueeze(window, 1))
    signal = C.overlap_add(C.multiply(frames, window), hop_length)
    weights = C.overlap_add(C.expand(C.multiply(window, window), [n_fft, shape_of(x)[-1]]), hop_length)
    start = n_fft // 2 if center else 0
    end = shape_of(signal)[-1] - start if length is None else start + length
    signal, weights = C.slice(signal, [axis], [start], [end]), C.slice(weights, [0], [start], [end])
    if not capturing() and C.any(C.less_than(C.abs(weights), 1e-11))._value.data.item():
        raise ValueError("istft: some sample is in no window, or only where windows are 0. Shorten the hop.")
    return C.divide(signal, weights)
