"""Other libraries' memory on a GPU, and `__cuda_array_interface__`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

import numpy as np

from .._engine.base import dtypes
from .._engine.base.dtypes import DType
from .._engine.eager.device_array import Block, DeviceArray, Sizes
from .._engine.ir.schema import capturing
from ..device._places import gpu_meant
from ._declare import method
from ._shapes import row_major_strides
from ._tensor import Tensor

if TYPE_CHECKING:
    from .._engine.runtime.gpu.accelerator import Gpu


def gpu_of(data: DeviceArray) -> Gpu:
    return cast("Gpu", data.device)


def borrowed(
    gpu: Gpu, address: int, shape: Sizes, dtype: DType, strides: Sizes | None, owner: Any, is_writeable: bool
) -> DeviceArray:
    """Return a view of memory that stays valid while `owner` lives."""
    if not dtype.isnative:
        raise TypeError(f"Memory on a GPU must be in native byte order, but its dtype is {dtype.str}.")
    dtype = dtypes.as_dtype(dtype)
    if 0 in shape:
        return DeviceArray.empty(gpu, shape, dtype)
    if strides is None:
        strides = tuple(step * dtype.itemsize for step in row_major_strides(shape))
    if any(step % dtype.itemsize for step in (address, *strides)):
        raise ValueError(f"The {dtype.name} array at {address:#x}, with strides {strides}, is not aligned.")
    span = DeviceArray(Block(gpu, 0, 0, None), shape, dtype, strides).span()
    block = gpu.borrow(address + span.start, len(span), owner)
    return DeviceArray(block, shape, dtype, strides, -span.start, is_writeable)


def own_copy(data: DeviceArray) -> DeviceArray:
    """Return a copy of borrowed memory. Its owner may write to it as soon as this returns."""
    copy = data.copy()
    data.device.wait()
    return copy


def from_interface(owner: Any) -> DeviceArray | None:
    """Return a view of an object's `__cuda_array_interface__`, if it has one and is no tensor."""
    if isinstance(owner, Tensor) or (interface := getattr(owner, "__cuda_array_interface__", None)) is None:
        return None
    from .._engine.runtime.gpu import discovery

    if interface.get("mask") is not None:
        raise NotImplementedError("A masked array on a GPU cannot become a tensor.")
    (address, is_read_only), strides = interface["data"], interface.get("strides")
    gpu = gpu_meant(None, "to_tensor")
    if address:
        if (index := discovery.device_holding(address)) < 0:
            raise ValueError(f"The {type(owner).__name__}'s memory, at {address:#x}, is on no GPU.")
        gpu = gpu_meant(index, "to_tensor")
    shape, dtype = tuple(interface["shape"]), np.dtype(interface["typestr"])
    data = borrowed(gpu, address, shape, dtype, strides and tuple(strides), owner, not is_read_only)
    # None means that the data is ready. Before version 3 nothing is said, so take the default stream.
    if (stream := interface.get("stream", 0)) not in (None, gpu.queue.handle):
        with gpu.locked() as queue:
            queue.order(stream, queue.handle)
    return data


def _interface(self: Tensor) -> dict[str, Any]:
    value = self._value
    if capturing() or type(value.data) is not DeviceArray or gpu_of(value.data).device.is_hip:
        raise AttributeError("Only a tensor on an NVIDIA GPU has __cuda_array_interface__.")
    if value.dtype == dtypes.BFLOAT16:
        raise AttributeError("__cuda_array_interface__ has no bfloat16. Use DLPack.")
    if value.needs_grad:
        raise RuntimeError("A tensor that needs a gradient cannot be shared. Share its detach().")
    gpu = gpu_of(data := value.settle())
    gpu.lend(data, 0)  # some readers ignore "stream", and use the default one
    return {
        "shape": data.shape,
        "typestr": data.dtype.str,
        "strides": None if data.flags.c_contiguous else data.strides,
        "data": (data.address if data.size else 0, not data.is_writeable),
        "stream": gpu.queue.handle,
        "version": 3,
    }


method(property(_interface), "__cuda_array_interface__")
