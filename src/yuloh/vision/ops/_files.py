"""Reading image files through tensors of bytes."""

from __future__ import annotations

import io
from typing import Any

import numpy as np
from PIL import Image

from ...tensor._ops import from_numpy
from ...tensor._tensor import Tensor

_MODES = {"unchanged": None, "gray": "L", "rgb": "RGB"}


def read_file(filename: Any, name: str | None = None) -> Tensor:
    """Return a file's bytes, as a uint8 vector."""
    return from_numpy(np.fromfile(filename, np.uint8))


def decode_jpeg(x: Tensor, mode: str = "unchanged", name: str | None = None) -> Tensor:
    """Decode a JPEG file's bytes to uint8 [channels, height, width]. `mode` is unchanged, gray or rgb."""
    if mode not in _MODES:
        raise ValueError(f"decode_jpeg: mode is {mode!r}, but must be one of {', '.join(_MODES)}.")
    data = x.numpy()
    if data.dtype != np.uint8 or data.ndim != 1:
        raise ValueError(f"decode_jpeg: x must be a uint8 vector, not {data.dtype} of shape {x.shape}.")
    try:
        with Image.open(io.BytesIO(data.tobytes()), formats=["JPEG"]) as image:
            pixels = np.asarray(image.convert(_MODES[mode] or ("L" if image.mode == "L" else "RGB")))
    except OSError as error:
        raise ValueError(f"decode_jpeg: x is not a whole JPEG file ({error}).") from None
    return from_numpy(np.atleast_3d(pixels).transpose(2, 0, 1).copy())
