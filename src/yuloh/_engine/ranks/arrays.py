"""Dense arrays to exchange, on the host or on a GPU."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..base.dtypes import UINT8, DType
from ..eager import EagerTensor
from ..eager.device_array import Accelerator, DeviceArray
from ..ir.schema import using


def empty(shape: tuple[int, ...], dtype: DType, device: Accelerator | None) -> Any:
    return np.empty(shape, dtype) if device is None else DeviceArray.empty(device, shape, np.dtype(dtype))


def copy_of(data: Any, dtype: DType | None = None) -> Any:
    """Return a dense copy in the same place."""
    return data.astype(data.dtype if dtype is None else dtype, order="C")


def bytes_of(data: Any) -> Any:
    if type(data) is DeviceArray:
        return DeviceArray(data.base, (data.nbytes,), UINT8, (1,), data.offset)
    return data.reshape(-1).view(UINT8)


def write_divided(out: Any, data: Any, count: int) -> None:
    """Write `data / count`, worked out in the dtype of `out`."""
    if type(out) is DeviceArray:
        with using(None):  # auto_cast must not touch it
            quotient: Any = EagerTensor(data.astype(out.dtype, copy=False)) / count
        out.assign(quotient.data)
    else:
        np.divide(np.asarray(data), count, out=out, dtype=out.dtype)
