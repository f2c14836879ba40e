"""Paddle's file of the shapes that tensors were seen to have. It is protobuf's text form."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from google.protobuf import text_format

from ..base.replacing import replacing
from .messages import message_class

_FIELDS = ("min_shape", "max_shape", "opt_shape", "min_value", "max_value", "opt_value")
_MESSAGES = {
    "ShapeRanges": {1: ("shape_range_info", "ShapeRange*")},
    "ShapeRange": {1: ("name", "string"), **{2 + at: (name, "int64*") for at, name in enumerate(_FIELDS)}},
}
_File = message_class("shape_ranges", _MESSAGES, "ShapeRanges")


class ShapeRange(NamedTuple):
    least: tuple[int, ...]
    most: tuple[int, ...]
    usual: tuple[int, ...]

    def covers(self, shape: tuple[int, ...]) -> bool:
        return all(low <= size <= high for low, size, high in zip(self.least, shape, self.most, strict=True))

    def including(self, shape: tuple[int, ...]) -> ShapeRange:
        return ShapeRange(tuple(map(min, self.least, shape)), tuple(map(max, self.most, shape)), self.usual)


def read_ranges(path: Path) -> dict[str, ShapeRange]:
    try:
        entries = text_format.Parse(path.read_bytes().decode(), _File()).shape_range_info
    except OSError as error:
        raise ValueError(
            f"The shape ranges in {path} cannot be read: {error.strerror}. A predictor writes them when it "
            "runs with collect_shape_range_info."
        ) from error
    except (text_format.ParseError, UnicodeDecodeError) as error:
        raise ValueError(f"{path} is damaged, or is not a file of shape ranges: {error}") from None
    for entry in entries:
        if not len(entry.min_shape) == len(entry.max_shape) == len(entry.opt_shape):
            raise ValueError(f"{path} is damaged: the three shapes of {entry.name!r} differ in rank.")
    return {
        entry.name: ShapeRange(tuple(entry.min_shape), tuple(entry.max_shape), tuple(entry.opt_shape))
        for entry in entries
    }


def write_ranges(path: Path, ranges: Mapping[str, ShapeRange]) -> None:
    file = _File()
    for name, (least, most, usual) in ranges.items():
        file.shape_range_info.add(name=name, min_shape=least, max_shape=most, opt_shape=usual)
    with replacing(path) as stream:
        stream.write(text_format.MessageToString(file).encode())
