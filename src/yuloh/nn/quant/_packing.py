"""The order in which Paddle stores the levels of a weight-only layer, which suits its GPU kernels.

Levels are `[inputs, outputs]`. They are stored unsigned, and with 4 bits two to a byte, the first below.
"""

from __future__ import annotations

import numpy as np

from ..._engine.base import dtypes
from ...tensor._arguments import shape_of
from ...tensor._ops import C
from ...tensor._tensor import Tensor

_ARCHITECTURES = (70, 75, 80, 86, 89, 90, 100)


def _layout(inputs: int, outputs: int, bits: int, arch: int | None) -> tuple[list[int], list[int]]:
    """Return a shape for the levels, and the order in which its axes are stored."""
    if arch is not None and arch not in _ARCHITECTURES:
        raise ValueError(f"arch must be None or one of {_ARCHITECTURES}, but is {arch}.")
    if inputs % 64 or outputs % 16 or not inputs * outputs:
        raise ValueError(
            f"A packed weight needs multiples of 64 inputs and 16 outputs, not {inputs} and {outputs}."
        )
    lanes = 16 // bits
    if arch == 70:
        return [inputs * outputs // (2 * lanes), lanes, 2], [0, 2, 1]
    return [inputs // 64, 8 // lanes, lanes, 8, outputs // lanes, lanes], [4, 0, 5, 1, 3, 2]


def packed(levels: Tensor, bits: int, arch: int | None) -> Tensor:
    inputs, outputs = shape_of(levels)
    shape, order = _layout(inputs, outputs, bits, arch)
    codes = C.reshape(C.transpose(C.reshape(levels, shape), order), [-1, 8 // bits]) + 2 ** (bits - 1)
    octets = codes if bits == 8 else codes[:, 0] + 16 * codes[:, 1]
    return C.reshape(C.cast(C.where(octets > 127, octets - 256, octets), dtypes.INT8), [-1, inputs])


def unpacked(weight: Tensor, bits: int, arch: int | None) -> Tensor:
    """Return the levels in float32."""
    inputs, outputs = shape_of(weight)[1], shape_of(weight)[0] * 8 // bits
    shape, order = _layout(inputs, outputs, bits, arch)
    signed = C.cast(weight, dtypes.FLOAT32)
    codes = C.where(signed < 0, signed + 256, signed)
    if bits == 4:
        high = C.floor(codes / 16)
        codes = C.stack([codes - 16 * high, high], -1)
    stored = C.reshape(codes - 2 ** (bits - 1), [shape[axis] for axis in order])
    return C.reshape(C.transpose(stored, np.argsort(order).tolist()), [inputs, outputs])
