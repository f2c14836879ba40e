"""The members of Tensor by which programs inspect its memory and give it up, and tensors on mapped files."""

from __future__ import annotations

import os
from typing import Any

import numpy as np

from .._engine import eager
from .._engine.eager import lending
from .._engine.eager.device_array import DeviceArray
from .._engine.ir import TensorType
from .._engine.ir.schema import capturing
from ..framework._dtypes import engine_dtype
from ._declare import getter, method, public
from ._ops import from_numpy
from ._tensor import Tensor


class Cleared:
    """A tensor's data between giving up its memory and getting some again. Any use of it is an error."""

    def _refuse(self, *args: Any, **named: Any) -> Any:
        raise RuntimeError("This tensor has no elements: its memory was cleared.")

    __getattr__ = __array__ = __array_ufunc__ = __array_function__ = __getitem__ = __setitem__ = _refuse


def is_cleared(x: Tensor) -> bool:
    return not capturing() and type(lending.peek(x._value)) is Cleared


@method
def _clear_data(self: Tensor) -> None:
    """Give up the memory, but keep the shape. Other tensors on that memory keep it."""
    if capturing():  # a captured program frees its own memory
        return
    value = self._value
    value.data, value._storage, value.is_shared = Cleared(), None, False


@method
def _clear(self: Tensor) -> None:
    """Give up the memory and the shape."""
    if not capturing():
        _clear_data(self)
        self._value.type = TensorType((), self._value.dtype)


method(_clear_data, "_clear_to_zero_allocation")
method(_clear, "_clear_dataptr")


@method
def _is_initialized(self: Tensor) -> bool:
    """A tensor has no elements after `_clear_data`, or as a parameter that `LazyGuard` is holding back."""
    return not is_cleared(self) and getattr(self, "_init_func", None) is None


method(_is_initialized, "_is_dense_tensor_hold_allocation")


def _whole(x: Tensor) -> Any:
    """Return the array that a tensor's is a view of."""
    data = x._value.settle()
    while isinstance(getattr(data, "base", None), np.ndarray):
        data = data.base
    return data


@method
def _offset(self: Tensor) -> int:
    """Return how many bytes into its block of memory the tensor starts."""
    data = self._value.settle()
    return data.offset if isinstance(data, DeviceArray) else data.ctypes.data - _whole(self).ctypes.data


method(property(_offset), "offset")


@method
def _holder_size(self: Tensor) -> int:
    whole = _whole(self)
    return whole.base.size if isinstance(whole, DeviceArray) else whole.nbytes


@method
def _inplace_version(self: Tensor) -> int:
    return self._value.storage.version


@method
def _bump_inplace_version(self: Tensor) -> None:
    self._value.storage.announce_write()


@method
def _zero_grads(self: Tensor) -> None:
    if self._value.grad is not None:
        eager.clear(self._value.grad)


@method
def _use_gpudnn(self: Tensor, use_gpudnn: bool = True) -> Tensor:
    """Return the tensor. In Paddle this chooses between kernels that give the same results."""
    return self


def _kind(self: Tensor) -> int:
    """The kind of variable, `VarType.DENSE_TENSOR`."""
    from .._engine.formats import type_codes  # slow to load, and eager programs seldom need it

    return type_codes.DENSE_TENSOR


method(property(_kind), "type")


@getter
def layout(self: Tensor) -> str:
    """Always "NCHW", Paddle's name for the row-major order that programs see."""
    return "NCHW"


@public(method=False)
class MmapStorage:
    """The first `nbytes` of a file, mapped into memory. Writes to its tensors do not reach the file."""

    def __init__(self, filename: str | os.PathLike[str], nbytes: int) -> None:
        if not 0 <= (nbytes := int(nbytes)) <= (size := os.path.getsize(filename)):
            raise ValueError(f"MmapStorage: cannot map {nbytes} bytes of {filename}, which has {size}.")
        self._bytes = np.asarray(np.memmap(filename, np.uint8, "c", shape=nbytes) if nbytes else [], np.uint8)

    def get_slice(self, dtype: Any = "uint8", start: int = 0, stop: int = -1, step: int = 1) -> Tensor:
        """Return `stop - start` elements from the byte `start` on, or if `stop` is -1, all that fit."""
        kind, start, stop = engine_dtype("uint8" if dtype is None else dtype), int(start), int(stop)
        count = (len(self._bytes) - start) // kind.itemsize if stop == -1 else stop - start
        end = start + count * kind.itemsize
        if step != 1 or not 0 <= start <= end <= len(self._bytes):
            raise ValueError(
                f"get_slice: step must be 1, not {step}, and bytes {start} to {end} must be among the "
                f"{len(self._bytes)} that are mapped."
            )
        data = self._bytes[start:end].view(kind)
        return from_numpy(data if data.flags.aligned else data.copy())
