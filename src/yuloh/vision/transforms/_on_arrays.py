"""The transforms of arrays, which are HW or HWC. Resampling goes through OpenCV where that is installed."""

from __future__ import annotations

from typing import Any

import numpy as np
from PIL import Image

from ..._engine.base.dtypes import Array
from ...tensor._ops import from_numpy
from .. import image
from . import _geometry, _on_pil
from ._arguments import colour, method

_FILTERS = {
    "nearest": "INTER_NEAREST",
    "bilinear": "INTER_LINEAR",
    "area": "INTER_AREA",
    "bicubic": "INTER_CUBIC",
    "lanczos": "INTER_LANCZOS4",
}
_SPLINE_ORDERS = {"nearest": 0, "bilinear": 1, "area": 1, "bicubic": 3, "lanczos": 5}
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_CONTRAST_PIVOT = 74  # Paddle stretches an array's values about this level, not about their mean


def size(img: Array) -> tuple[int, int]:
    return img.shape[0], img.shape[1]


def channels(img: Array) -> int:
    return img.shape[2] if img.ndim == 3 else 1


def _like(img: Array, result: Array) -> Array:
    """Return a result with the dtype and the number of axes of `img`."""
    if result.dtype != img.dtype and img.dtype.kind in "iu":
        result = np.rint(result).clip(np.iinfo(img.dtype).min, np.iinfo(img.dtype).max)
    return result.astype(img.dtype, copy=False).reshape(result.shape[:2] + img.shape[2:])


def _planes(img: Array) -> Array:
    return np.atleast_3d(img).transpose(2, 0, 1).astype(np.promote_types(img.dtype, np.float32))


def _opencv_for(img: Array) -> Any:
    return image._opencv() if img.dtype.name in ("uint8", "uint16", "int16", "float32", "float64") else None


def flip(img: Array, axis: int) -> Array:
    flipped = np.flip(img, axis)
    # As in Paddle, a horizontal flip drops the axis of a single channel.
    return (flipped.reshape(size(img)) if axis and channels(img) == 1 else flipped).copy()


def crop(img: Array, top: int, left: int, height: int, width: int) -> Array:
    return img[top : top + height, left : left + width]


def resize(img: Array, size: tuple[int, int], interpolation: str) -> Array:
    flag = method(interpolation, _FILTERS, "arrays")
    if cv2 := _opencv_for(img):
        return _like(img, cv2.resize(img, size[::-1], interpolation=getattr(cv2, flag)))
    if interpolation == "nearest":
        rows, columns = (
            np.arange(new, dtype=np.int64) * old // new for new, old in zip(size, img.shape, strict=False)
        )
        return img[rows][:, columns]
    if interpolation == "lanczos":
        planes = [_on_pil.resize(Image.fromarray(plane), size, "lanczos") for plane in _planes(img)]
        return _like(img, np.dstack([np.asarray(plane) for plane in planes]))
    from . import _on_tensors

    resized = _on_tensors.resize(from_numpy(_planes(img)), size, interpolation)
    return _like(img, resized._value.data.transpose(1, 2, 0).copy())


def pad(img: Array, margins: tuple[int, ...], fill: Any, mode: Any) -> Array:
    left, top, right, bottom = margins
    if mode != "constant":
        return np.pad(img, [(top, bottom), (left, right), (0, 0)][: img.ndim], mode)
    height, width = size(img)
    result = np.empty((top + height + bottom, left + width + right, *img.shape[2:]), img.dtype)
    result[...] = colour(fill, channels(img))
    result[top : top + height, left : left + width] = img
    return result


def warp(img: Array, matrix: Array, size: tuple[int, int], interpolation: str, fill: Any) -> Array:
    """Unlike in the other modules, the matrix has its origin at the centre of the first pixel."""
    flag, fills = method(interpolation, _FILTERS, "arrays"), colour(fill, channels(img))
    if channels(img) <= 4 and (cv2 := _opencv_for(img)):
        options = {"flags": getattr(cv2, flag) | cv2.WARP_INVERSE_MAP, "borderValue": [*map(float, fills)]}
        if matrix[2, :2].any():
            return _like(img, cv2.warpPerspective(img, matrix, size[::-1], **options))
        return _like(img, cv2.warpAffine(img, matrix[:2], size[::-1], **options))
    from scipy.ndimage import map_coordinates

    points = _geometry.sources(matrix, size).transpose(2, 0, 1)[::-1]
    planes = [
        map_coordinates(plane, points, order=_SPLINE_ORDERS[interpolation], mode="grid-constant", cval=value)
        for plane, value in zip(_planes(img), fills, strict=True)
    ]
    return _like(img, np.dstack(planes))


def _is_coloured(img: Array) -> bool:
    if channels(img) not in (1, 3):
        raise ValueError(f"An array needs 1 or 3 channels on its last axis, but has shape {img.shape}.")
    return channels(img) == 3


def grayscale(img: Array, count: int) -> Array:
    if channels(img) == 4:
        img = img[..., :3]
    if _is_coloured(img):
        cv2 = image._opencv() if img.dtype.name in ("uint8", "uint16", "float32") else None
        img = _like(img[..., 0], cv2.cvtColor(img, cv2.COLOR_RGB2GRAY) if cv2 else img @ _LUMA)
    return np.atleast_3d(img).repeat(count, 2)


def _stretch(img: Array, pivot: float, factor: float) -> Array:
    if img.dtype == np.uint8:
        return _stretch(np.arange(256), pivot, factor).astype(np.uint8)[img]
    return ((img - pivot) * factor + pivot).clip(0, 255).astype(img.dtype)


def brightness(img: Array, factor: float) -> Array:
    return _stretch(img, 0, factor)


def contrast(img: Array, factor: float) -> Array:
    return _stretch(img, _CONTRAST_PIVOT, factor)


# Paddle takes an array for RGB when it makes it grey, but for BGR in the next two.
def saturation(img: Array, factor: float) -> Array:
    if not _is_coloured(img):
        return img
    grey = (img @ _LUMA[::-1])[..., None]
    return (img * np.float32(factor) + grey * (1 - factor)).clip(0, 255).astype(img.dtype)


def hue(img: Array, turn: float) -> Array:
    if not _is_coloured(img):
        return img
    levels = img.astype(np.uint8)
    if cv2 := image._opencv():
        hsv = cv2.cvtColor(levels, cv2.COLOR_BGR2HSV_FULL)
        hsv[..., 0] += np.uint8(int(turn * 255) % 256)
        return cv2.cvtColor(hsv, cv2.COLOR_HSV2BGR_FULL).astype(img.dtype)
    return np.asarray(_on_pil.hue(Image.fromarray(levels[..., ::-1]), turn))[..., ::-1].astype(img.dtype)


def erase(img: Array, rows: slice, columns: slice, value: Any, inplace: bool) -> Array:
    result = img if inplace else img.copy()
    (np.atleast_3d(result) if np.ndim(value) == 3 else result)[rows, columns] = value
    return result
