"""The tensor stream: the records that params files are made of.

A record is a version, LoD levels, a version, a TensorDesc message and the elements. The message is two
integer fields, coded here by hand so that loading a JSON model need not import protobuf.
"""

from __future__ import annotations

import io
import math
import struct
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from ..base.dtypes import Array
from ..base.errors import ModelError
from ..ir import TensorType
from .type_codes import code_of, dtype_of

ALIGNMENT = 64
_LOD_HEADER = struct.Struct("<IQ")
_LEVEL_HEADER = struct.Struct("<Q")
_DESC_HEADER = struct.Struct("<Ii")
_DTYPE_TAG, _SIZE_TAG, _PACKED_SIZES_TAG = 0x08, 0x10, 0x12
_MAX_RANK = 32
_MAX_LOD_LEVELS = 32


class TensorReader:
    """Reads records. No length in the stream is trusted beyond the bytes that are left in it."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self.remaining = stream.seek(0, io.SEEK_END)
        stream.seek(0)

    def read_type(self) -> TensorType:
        """Read a record up to its elements. Its LoD is skipped: parameters have no use for one."""
        version, levels = _LOD_HEADER.unpack(self._take(_LOD_HEADER.size))
        if 0 < version < 10 and levels == 0:
            raise ModelError(f"Its record has format version {version}, but yuloh reads only 0.")
        if version != 0 or levels > _MAX_LOD_LEVELS:
            raise ModelError("No tensor record starts there.")
        for _ in range(levels):
            self._take(*_LEVEL_HEADER.unpack(self._take(_LEVEL_HEADER.size)))
        version, length = _DESC_HEADER.unpack(self._take(_DESC_HEADER.size))
        if version != 0 or not 0 < length <= 11 * (_MAX_RANK + 1):
            raise ModelError("The record's header is not valid.")
        return _decode_type(self._take(length))

    def read_elements(self, type: TensorType) -> Array:
        """Read the rest of a record, straight into an aligned array that is then made read-only."""
        length = self._claim(type.size * type.dtype.itemsize)
        memory = np.empty(length + ALIGNMENT, np.uint8)
        start = -memory.__array_interface__["data"][0] % ALIGNMENT
        if self._stream.readinto(memory[start : start + length].data) != length:  # type: ignore[attr-defined]
            raise ModelError("It was truncated while it was being read.")
        memory.flags.writeable = False
        return np.ndarray(type.shape, type.dtype, memory, start)

    def _take(self, length: int) -> bytes:
        return self._stream.read(self._claim(length))

    def _claim(self, length: int) -> int:
        if length > self.remaining:
            raise ModelError(
                f"It is truncated: {length} more bytes are needed, and {self.remaining} are left."
            )
        self.remaining -= length
        return length


def encode_tensor(data: Array) -> bytes:
    """Return the record of an array."""
    numbers = [_DTYPE_TAG, code_of(data.dtype)]
    for size in data.shape:
        numbers += [_SIZE_TAG, size]
    desc = b"".join(map(_encode_varint, numbers))
    return _LOD_HEADER.pack(0, 0) + _DESC_HEADER.pack(0, len(desc)) + desc + data.tobytes()


def _decode_type(desc: bytes) -> TensorType:
    numbers = list(_decode_varints(desc))
    tags, values = numbers[2::2], numbers[3::2]
    if tags[:1] == [_PACKED_SIZES_TAG]:
        tags, values = [_SIZE_TAG] * len(numbers[4:]), numbers[4:]
    is_valid = len(numbers) >= 2 and numbers[0] == _DTYPE_TAG and tags == [_SIZE_TAG] * len(values)
    # An empty tensor takes no bytes, so the stream's length does not bound its other sizes.
    if not is_valid or len(values) > _MAX_RANK or math.prod(filter(None, values)) >= 2**56:
        raise ModelError("The record's shape is not valid.")
    return TensorType(tuple(values), dtype_of(numbers[1]))


def _decode_varints(data: bytes) -> Iterator[int]:
    number = shift = 0
    for byte in data:
        number |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            yield number
            number = shift = 0
    if shift:
        raise ModelError("The record's shape is not valid.")


def _encode_varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _encode_varint(number >> 7)
