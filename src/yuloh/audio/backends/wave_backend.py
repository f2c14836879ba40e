"""Reading and writing WAV files of 16-bit PCM."""

from __future__ import annotations

import os
import wave
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..._engine.base.replacing import replacing
from ...tensor._conversions import to_tensor
from ...tensor._tensor import Tensor

_FULL_SCALE = 2**15


@dataclass
class AudioInfo:
    """What a sound file says about itself. `num_samples` counts one channel's."""

    sample_rate: int
    num_samples: int
    num_channels: int
    bits_per_sample: int
    encoding: str


def _file(given: Any) -> Any:
    return os.fspath(given) if isinstance(given, os.PathLike) else given


def _opened(caller: str, filepath: Any) -> wave.Wave_read:
    try:
        return wave.open(_file(filepath), "rb")
    except (wave.Error, EOFError) as error:
        cause = str(error) or "it ends within its header"
        raise NotImplementedError(
            f"{caller}: {filepath} is not a WAV file of PCM samples: {cause}."
        ) from None


def info(filepath: Any) -> AudioInfo:
    """Read the header of a WAV file, given as a path or as a binary file."""
    with _opened("info", filepath) as file:
        bits = 8 * file.getsampwidth()
        encoding = "PCM_U" if bits == 8 else "PCM_S"
        return AudioInfo(file.getframerate(), file.getnframes(), file.getnchannels(), bits, encoding)


def load(
    filepath: Any,
    frame_offset: int = 0,
    num_frames: int = -1,
    normalize: bool = True,
    channels_first: bool = True,
) -> tuple[Tensor, int]:
    """Return float32 samples, [channels, frames] if `channels_first`, and the sample rate.

    `num_frames` of -1 reads to the end. `normalize` scales the samples into [-1, 1).
    """
    if frame_offset < 0 or num_frames < -1:
        raise ValueError(f"load: cannot read {num_frames} frames from frame {frame_offset}.")
    with _opened("load", filepath) as file:
        if (width := file.getsampwidth()) != 2:
            raise NotImplementedError(
                f"load: {filepath} has {8 * width}-bit samples, but only 16 are supported."
            )
        channels, rate = file.getnchannels(), file.getframerate()
        if frame_offset:
            file.setpos(min(frame_offset, file.getnframes()))
        data = file.readframes(file.getnframes() if num_frames == -1 else num_frames)
    if len(data) % (2 * channels):
        raise ValueError(f"load: {filepath} ends in the middle of a frame.")
    samples = np.frombuffer(data, np.int16).reshape(-1, channels).astype(np.float32)
    samples /= _FULL_SCALE if normalize else 1
    return to_tensor(samples.T if channels_first else samples), rate


def save(
    filepath: Any,
    src: Tensor,
    sample_rate: int,
    channels_first: bool = True,
    encoding: str | None = None,
    bits_per_sample: int | None = 16,
) -> None:
    """Write [channels, frames] if `channels_first`. Floats span [-1, 1), and louder samples are clipped."""
    samples = np.asarray(src)
    if samples.ndim != 2:
        raise AssertionError(f"save: src must have channels and frames, but has shape {list(samples.shape)}.")
    if bits_per_sample not in (None, 16) or encoding not in (None, "PCM_S", "PCM_16"):
        raise ValueError(
            f"save: only signed 16-bit PCM is supported, not {bits_per_sample}-bit {encoding or 'PCM'}."
        )
    samples = samples.T if channels_first else samples
    if sample_rate <= 0 or not 0 < samples.shape[1] < 2**15:
        raise ValueError(
            f"save: WAV cannot hold {samples.shape[1]} channels at {sample_rate} Hz. Check channels_first."
        )
    scaled = samples.astype(np.float64) * (_FULL_SCALE if samples.dtype.kind == "f" else 1)
    is_path = isinstance(filepath, str | os.PathLike)
    with (
        replacing(Path(filepath)) if is_path else nullcontext(filepath) as stream,
        wave.open(stream, "wb") as file,
    ):
        file.setparams((samples.shape[1], 2, sample_rate, len(samples), "NONE", ""))
        file.writeframes(scaled.clip(-_FULL_SCALE, _FULL_SCALE - 1).astype(np.int16).tobytes())
