"""CIFAR as readers. A sample is 3,072 numbers between 0 and 1, plane by plane, and an int."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..reader import Reader


def _reader(classes: int, mode: str, cycle: bool = False) -> Reader:
    from ..vision.datasets import Cifar10, Cifar100

    stored = (Cifar10 if classes == 10 else Cifar100)(mode=mode).data

    def samples() -> Iterator[Any]:
        while stored:
            yield from (((planes / 255).astype("float32"), int(label)) for planes, label in stored)
            if not cycle:
                return

    return samples


def train10(cycle: bool = False) -> Reader:
    """Return a reader of CIFAR-10's training images. With `cycle` it never ends."""
    return _reader(10, "train", cycle)


def test10(cycle: bool = False) -> Reader:
    """Return a reader of CIFAR-10's test images. With `cycle` it never ends."""
    return _reader(10, "test", cycle)


def train100() -> Reader:
    """Return a reader of CIFAR-100's training images."""
    return _reader(100, "train")


def test100() -> Reader:
    """Return a reader of CIFAR-100's test images."""
    return _reader(100, "test")
