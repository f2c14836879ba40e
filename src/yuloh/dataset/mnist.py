"""MNIST as readers. A sample is 784 pixels between -1 and 1, and an int."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..reader import Reader


def _reader(mode: str) -> Reader:
    from ..vision.datasets import MNIST

    digits = MNIST(mode=mode)

    def samples() -> Iterator[Any]:
        for pixels, label in zip(digits.images, digits.labels, strict=True):
            yield pixels / 255 * 2 - 1, int(label[0])

    return samples


def train() -> Reader:
    """Return a reader of the training images."""
    return _reader("train")


def test() -> Reader:
    """Return a reader of the test images."""
    return _reader("test")
