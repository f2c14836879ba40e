"""Transforms that move pixels. The random ones draw from `random` and `np.random` in Paddle's order."""

from __future__ import annotations

import math
import numbers
import random
from typing import Any

import numpy as np

from ...io._checks import require
from . import functional
from ._arguments import angles, fraction, has_numbers, interval, margins, pair
from ._base import BaseTransform
from ._kinds import size_of

_ATTEMPTS = 10


class Resize(BaseTransform):
    """Resamples to `size`: (height, width), or the length of the shorter side."""

    def __init__(self, size: Any, interpolation: str = "bilinear", keys: Any = None) -> None:
        super().__init__(keys)
        is_size = isinstance(size, numbers.Integral) or has_numbers(size, 2)
        require(is_size, f"size must be one or two integers, not {size!r}.")
        self.size, self.interpolation = size, interpolation

    def _apply_image(self, img: Any) -> Any:
        return functional.resize(img, self.size, self.interpolation)


class RandomResizedCrop(BaseTransform):
    """Cuts out a random share `scale` of the area, with a width to height in `ratio`, and resizes it."""

    def __init__(
        self,
        size: Any,
        scale: Any = (0.08, 1.0),
        ratio: Any = (3 / 4, 4 / 3),
        interpolation: str = "bilinear",
        keys: Any = None,
    ) -> None:
        super().__init__(keys)
        self.size, self.interpolation = pair("size", size), interpolation
        self.scale, self.ratio = interval("scale", scale), interval("ratio", ratio)

    def _box(self, height: int, width: int) -> tuple[int, int, int, int]:
        for _ in range(_ATTEMPTS):
            area = np.random.uniform(*self.scale) * height * width
            aspect = math.exp(np.random.uniform(math.log(self.ratio[0]), math.log(self.ratio[1])))
            rows, columns = round(math.sqrt(area / aspect)), round(math.sqrt(area * aspect))
            if 0 < rows <= height and 0 < columns <= width:
                return random.randint(0, height - rows), random.randint(0, width - columns), rows, columns
        # Settle for the largest central box whose proportions are allowed.
        rows, columns = min(height, round(width / self.ratio[0])), min(width, round(height * self.ratio[1]))
        return (height - rows) // 2, (width - columns) // 2, rows, columns

    def _apply_image(self, img: Any) -> Any:
        return functional.resize(
            functional.crop(img, *self._box(*size_of(img))), self.size, self.interpolation
        )


class CenterCrop(BaseTransform):
    """Cuts out the middle: a square, or (height, width)."""

    def __init__(self, size: Any, keys: Any = None) -> None:
        super().__init__(keys)
        self.size = tuple(map(int, pair("size", size)))

    def _apply_image(self, img: Any) -> Any:
        return functional.center_crop(img, self.size)


class RandomCrop(BaseTransform):
    """Cuts out `size` at a random place, after any padding."""

    def __init__(
        self,
        size: Any,
        padding: Any = None,
        pad_if_needed: bool = False,
        fill: Any = 0,
        padding_mode: str = "constant",
        keys: Any = None,
    ) -> None:
        super().__init__(keys)
        self.size = tuple(map(int, pair("size", size)))
        self.padding, self.pad_if_needed = padding, pad_if_needed
        self.fill, self.padding_mode = fill, padding_mode

    def _apply_image(self, img: Any) -> Any:
        if self.padding is not None:
            img = functional.pad(img, self.padding, self.fill, self.padding_mode)
        lacking = [max(0, wanted - length) for wanted, length in zip(self.size, size_of(img), strict=True)]
        if any(lacking):
            if not self.pad_if_needed:
                raise ValueError(
                    f"RandomCrop: {self.size} is more than the image's {size_of(img)}. Set pad_if_needed."
                )
            img = functional.pad(img, lacking[::-1], self.fill, self.padding_mode)
        spare = [length - wanted for wanted, length in zip(self.size, size_of(img), strict=True)]
        top, left = [random.randint(0, length) for length in spare] if any(spare) else spare
        return functional.crop(img, top, left, *self.size)


class RandomHorizontalFlip(BaseTransform):
    """Swaps left and right, with probability `prob`."""

    def __init__(self, prob: float = 0.5, keys: Any = None) -> None:
        super().__init__(keys)
        self.prob = fraction("prob", prob)

    def _apply_image(self, img: Any) -> Any:
        return functional.hflip(img) if random.random() < self.prob else img


class RandomVerticalFlip(BaseTransform):
    """Swaps top and bottom, with probability `prob`."""

    def __init__(self, prob: float = 0.5, keys: Any = None) -> None:
        super().__init__(keys)
        self.prob = fraction("prob", prob)

    def _apply_image(self, img: Any) -> Any:
        return functional.vflip(img) if random.random() < self.prob else img


class Pad(BaseTransform):
    """Adds a border, as `pad` does."""

    def __init__(self, padding: Any, fill: Any = 0, padding_mode: str = "constant", keys: Any = None) -> None:
        super().__init__(keys)
        margins(padding, padding_mode)
        self.padding, self.fill, self.padding_mode = padding, fill, padding_mode

    def _apply_image(self, img: Any) -> Any:
        return functional.pad(img, self.padding, self.fill, self.padding_mode)


class RandomRotation(BaseTransform):
    """Turns by a random angle: within the range `degrees`, or up to that much either way."""

    def __init__(
        self,
        degrees: Any,
        interpolation: str = "nearest",
        expand: bool = False,
        center: Any = None,
        fill: Any = 0,
        keys: Any = None,
    ) -> None:
        super().__init__(keys)
        self.degrees = tuple(angles("degrees", degrees, 2))
        self.interpolation, self.expand, self.center, self.fill = interpolation, expand, center, fill

    def _apply_image(self, img: Any) -> Any:
        angle = random.uniform(*self.degrees)
        return functional.rotate(img, angle, self.interpolation, self.expand, self.center, self.fill)


class RandomAffine(BaseTransform):
    """Applies `affine` with values from ranges. `translate` is the largest share of the width and height."""

    def __init__(
        self,
        degrees: Any,
        translate: Any = None,
        scale: Any = None,
        shear: Any = None,
        interpolation: str = "nearest",
        fill: Any = 0,
        center: Any = None,
        keys: Any = None,
    ) -> None:
        super().__init__(keys)
        if translate is not None and not (
            has_numbers(translate, 2) and 0 <= min(translate) <= max(translate) <= 1
        ):
            raise ValueError(f"translate must be two numbers from 0 to 1, not {translate!r}.")
        if scale is not None and not (has_numbers(scale, 2) and min(scale) > 0):
            raise ValueError(f"scale must be two positive numbers, not {scale!r}.")
        self.degrees = angles("degrees", degrees, 2)
        self.shear = None if shear is None else angles("shear", shear, 2, 4)
        self.translate, self.scale = translate, scale
        self.interpolation, self.fill, self.center = interpolation, fill, center

    def _apply_image(self, img: Any) -> Any:
        angle, move, shear = random.uniform(*self.degrees), [0, 0], [0.0, 0.0]
        if self.translate is not None:
            reach = [share * length for share, length in zip(self.translate, size_of(img)[::-1], strict=True)]
            move = [int(random.uniform(-most, most)) for most in reach]
        scale = 1.0 if self.scale is None else random.uniform(*self.scale)
        if self.shear is not None:
            for axis in range(len(self.shear) // 2):
                shear[axis] = random.uniform(*self.shear[2 * axis : 2 * axis + 2])
        return functional.affine(img, angle, move, scale, shear, self.interpolation, self.fill, self.center)


class RandomPerspective(BaseTransform):
    """With probability `prob`, draws each corner inwards by up to `distortion_scale` of half the image."""

    def __init__(
        self,
        prob: float = 0.5,
        distortion_scale: float = 0.5,
        interpolation: str = "nearest",
        fill: Any = 0,
        keys: Any = None,
    ) -> None:
        super().__init__(keys)
        self.prob = fraction("prob", prob)
        self.distortion_scale = fraction("distortion_scale", distortion_scale)
        self.interpolation, self.fill = interpolation, fill

    def get_params(self, width: int, height: int, distortion_scale: float) -> tuple[Any, Any]:
        """Return the corners, clockwise from the top left, and a random place for each."""

        def near(end: int, length: int) -> int:
            reach = int(distortion_scale * (length // 2)) + 1
            return int(random.uniform(length - reach, length) if end else random.uniform(0, reach))

        corners = [[0, 0], [width - 1, 0], [width - 1, height - 1], [0, height - 1]]
        return corners, [[near(x, width), near(y, height)] for x, y in corners]

    def _apply_image(self, img: Any) -> Any:
        height, width = size_of(img)
        if random.random() >= self.prob:
            return img
        start, end = self.get_params(width, height, self.distortion_scale)
        return functional.perspective(img, start, end, self.interpolation, self.fill)
