"""The mel and decibel scales, and the matrices of mel filters and of the cosine transform."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..._engine.base.dtypes import Array
from ...tensor._making import dtype_or
from ...tensor._ops import C
from ...tensor._placing import sent_to_selected
from ...tensor._promotion import constant, floating
from ...tensor._tensor import Tensor

# Slaney's scale is linear up to 1000 Hz, which is 15 mels, and then takes 27 mels to each factor of 6.4.
_KNEE_HZ, _KNEE_MEL, _LOG_STEP = 1000.0, 15.0, math.log(6.4) / 27


def hz_to_mel(freq: Any, htk: bool = False) -> Any:
    """Convert a number or tensor of hertz to mels, on Slaney's scale or with `htk` on HTK's."""
    if not isinstance(freq, Tensor):
        if htk:
            return 2595 * math.log10(1 + freq / 700)
        return (
            freq * _KNEE_MEL / _KNEE_HZ
            if freq < _KNEE_HZ
            else _KNEE_MEL + math.log(freq / _KNEE_HZ) / _LOG_STEP
        )
    freq = floating(freq)
    if htk:
        return C.multiply(C.log10(C.add(C.divide(freq, 700), 1)), 2595)
    ratio = C.divide(freq, _KNEE_HZ)
    above = C.add(C.divide(C.log(C.maximum(ratio, 1)), _LOG_STEP), _KNEE_MEL)
    return C.where(C.greater_than(ratio, 1), above, C.multiply(ratio, _KNEE_MEL))


def mel_to_hz(mel: Any, htk: bool = False) -> Any:
    """Undo `hz_to_mel`."""
    if not isinstance(mel, Tensor):
        if htk:
            return 700 * (10 ** (mel / 2595) - 1)
        return _KNEE_HZ * (mel / _KNEE_MEL if mel < _KNEE_MEL else math.exp(_LOG_STEP * (mel - _KNEE_MEL)))
    mel = floating(mel)
    if htk:
        return C.multiply(C.expm1(C.multiply(mel, math.log(10) / 2595)), 700)
    above = C.exp(C.multiply(C.subtract(mel, _KNEE_MEL), _LOG_STEP))
    return C.multiply(C.where(C.greater_than(mel, _KNEE_MEL), above, C.divide(mel, _KNEE_MEL)), _KNEE_HZ)


def _tensor(data: Array, dtype: Any) -> Tensor:
    return sent_to_selected(constant(data, dtype_or(dtype)))


def _mel_points(count: int, f_min: float, f_max: float, htk: bool) -> Array:
    return np.array(
        [mel_to_hz(mel, htk) for mel in np.linspace(hz_to_mel(f_min, htk), hz_to_mel(f_max, htk), count)]
    )


def _bins(sr: int, n_fft: int) -> Array:
    return np.linspace(0, sr / 2, 1 + n_fft // 2)


def mel_frequencies(
    n_mels: int = 64, f_min: float = 0.0, f_max: float = 11025.0, htk: bool = False, dtype: Any = "float32"
) -> Tensor:
    """Return `n_mels` frequencies in hertz, evenly spaced in mels from `f_min` to `f_max`."""
    return _tensor(_mel_points(n_mels, f_min, f_max, htk), dtype)


def fft_frequencies(sr: int, n_fft: int, dtype: Any = "float32") -> Tensor:
    """Return the frequencies of a one-sided spectrum: `1 + n_fft // 2` of them, from 0 to `sr / 2`."""
    return _tensor(_bins(sr, n_fft), dtype)


def compute_fbank_matrix(
    sr: int,
    n_fft: int,
    n_mels: int = 64,
    f_min: float = 0.0,
    f_max: float | None = None,
    htk: bool = False,
    norm: str | float | None = "slaney",
    dtype: Any = "float32",
) -> Tensor:
    """Return triangular mel filters, [n_mels, 1 + n_fft // 2].

    The `norm` "slaney" gives each an area of 1, a number p gives it a p-norm of 1, and None a peak of 1.
    """
    if isinstance(norm, str) and norm != "slaney":
        raise ValueError(f"compute_fbank_matrix: norm must be 'slaney', a number or None, not {norm!r}.")
    corners = _mel_points(n_mels + 2, f_min, sr / 2 if f_max is None else f_max, htk)[:, None]
    low, peak, high, bins = corners[:-2], corners[1:-1], corners[2:], _bins(sr, n_fft)
    weights = np.minimum((bins - low) / (peak - low), (high - bins) / (high - peak)).clip(0)
    if isinstance(norm, str):
        weights *= 2 / (high - low)
    elif norm is not None:
        weights /= np.linalg.norm(weights, norm, 1, True).clip(1e-12)
    return _tensor(weights, dtype)


def power_to_db(
    spect: Tensor, ref_value: float = 1.0, amin: float = 1e-10, top_db: float | None = 80.0
) -> Tensor:
    """Return `10 * log10(spect / ref_value)`, with powers of at least `amin`.

    Nothing ends up more than `top_db` below the largest result in the whole tensor.
    """
    if amin <= 0 or ref_value <= 0 or (top_db or 0) < 0:
        raise ValueError(
            f"power_to_db: ref_value and amin must be positive and top_db not negative, but they are "
            f"{ref_value}, {amin} and {top_db}."
        )
    levels = C.multiply(C.log10(C.maximum(floating(spect), amin)), 10)
    levels = C.subtract(levels, 10 * math.log10(max(ref_value, amin)))
    return levels if top_db is None else C.maximum(levels, C.subtract(C.max(levels, []), top_db))


def create_dct(n_mfcc: int, n_mels: int, norm: str | None = "ortho", dtype: Any = "float32") -> Tensor:
    """Return the type-II cosine transform as [n_mels, n_mfcc]: orthonormal, or with None unscaled."""
    if norm not in ("ortho", None):
        raise AssertionError(f"create_dct: norm must be 'ortho' or None, not {norm!r}.")
    orders = np.arange(n_mfcc)
    scales = 2 if norm is None else np.sqrt(np.where(orders, 2, 1) / n_mels)
    return _tensor(scales * np.cos(np.pi / n_mels * np.outer(np.arange(n_mels) + 0.5, orders)), dtype)
