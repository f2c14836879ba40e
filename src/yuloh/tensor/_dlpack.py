"""Sharing memory with other libraries. NumPy speaks DLPack for us.

It lacks bfloat16 and GPUs, so those fields of a capsule are rewritten. An array that NumPy makes at a GPU's
address only carries the layout and the owner: nothing may read it, or even print it.
"""

from __future__ import annotations

import ctypes
from typing import Any

import numpy as np

from .._engine.base import dtypes
from .._engine.base.dtypes import Array
from .._engine.eager import placement
from .._engine.eager.device_array import DeviceArray
from ..device._places import gpu_meant
from ._conversions import sharing
from ._declare import method, public
from ._foreign import borrowed, gpu_of, own_copy
from ._placing import moved_to
from ._tensor import Tensor, wrap

_CPU = (1, 0)
_UNSIGNED, _BFLOAT = 1, 4
_CUDA, _ROCM = 2, 10
_GPUS = (_CUDA, _ROCM, 13)  # the last is CUDA's managed memory
_HOSTS = (1, 3, 11)  # the CPU, and memory that CUDA or ROCm has pinned
_HEADER_OFFSETS = {b"dltensor": 0, b"dltensor_versioned": 32}  # in the structure behind each kind of capsule

_is_capsule_of = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_IsValid", ctypes.pythonapi)
)
_pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _Header(ctypes.Structure):
    """The start of a DLTensor."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("type_code", ctypes.c_uint8),
    )


def _header(capsule: Any) -> _Header:
    for name, offset in _HEADER_OFFSETS.items():
        if _is_capsule_of(capsule, name):
            return _Header.from_address(_pointer_in(capsule, name) + offset)
    raise ValueError(
        f"from_dlpack: needs an object with __dlpack__, or an unused capsule, not {capsule!r:.80}."
    )


class _Layout:
    """Data on a GPU, as an array interface."""

    def __init__(self, data: DeviceArray) -> None:
        self._data = data
        self.__array_interface__ = {
            "shape": data.shape,
            "typestr": (dtypes.UINT16 if data.dtype == dtypes.BFLOAT16 else data.dtype).str,
            "strides": data.strides,
            "data": (data.address or data.device.zeros.address, not data.is_writeable),
            "version": 3,
        }


def _device_of(data: Any) -> tuple[int, int]:
    if type(data) is not DeviceArray:
        return _CPU
    return _ROCM if gpu_of(data).device.is_hip else _CUDA, data.device.index


def _exported(data: Any, **options: Any) -> Any:
    is_bfloat = data.dtype == dtypes.BFLOAT16
    if type(data) is DeviceArray:
        capsule = np.asarray(_Layout(data)).__dlpack__(**options)
    else:
        capsule = (data.view(dtypes.UINT16) if is_bfloat else data).__dlpack__(**options)
    header = _header(capsule)
    header.device_type, header.device_id = _device_of(data)
    if is_bfloat:
        header.type_code = _BFLOAT
    return capsule


@public(method=False)
def to_dlpack(x: Tensor) -> Any:
    """Return a DLPack capsule of `x`'s memory. It can be used once."""
    if not isinstance(x, Tensor):
        raise TypeError(f"to_dlpack: needs a Tensor, not {type(x).__name__}.")
    if type(data := x._value.settle()) is DeviceArray:
        gpu_of(data).lend(data, None)
        data.device.wait()  # nobody knows which stream will read it
    return _exported(data)


def _stream_to_hold(stream: Any, is_hip: bool) -> int | None:
    """In DLPack, None is the default stream and -1 asks for no order."""
    if stream is not None and (type(stream) is not int or stream < -1 or (is_hip and stream in (1, 2))):
        raise ValueError(f"__dlpack__: {stream!r} is not the handle of a stream.")
    return None if stream == -1 else stream or 0


@method
def __dlpack__(
    self: Tensor, *, stream: Any = None, max_version: Any = None, dl_device: Any = None, copy: Any = None
) -> Any:
    if self._value.needs_grad:
        raise BufferError("A tensor that needs a gradient cannot be shared. Share its detach().")
    own = _device_of(data := self._value.data)
    if dl_device is None or (dl_device[0], dl_device[1] or 0) == own:
        data = data.copy() if copy else self._value.settle()
    elif dl_device[0] == _CPU[0] and copy is not False:
        data = placement.placed(data, None)
    else:
        raise BufferError(f"The tensor is on the DLPack device {own}, and cannot be shared with {dl_device}.")
    knows_versions = max_version is not None and np.lib.NumpyVersion(np.__version__) >= "2.1.0"
    options = {"max_version": max_version} if knows_versions else {}
    if type(data) is not DeviceArray:
        return _exported(data, stream=stream if own == _CPU else None, **options)
    gpu_of(data).lend(data, _stream_to_hold(stream, own[0] == _ROCM))
    return _exported(data, **options)


@method
def __dlpack_device__(self: Tensor) -> tuple[int, int]:
    return _device_of(self._value.data)


class _Capsule:
    """A capsule in the form that NumPy takes."""

    def __init__(self, capsule: Any) -> None:
        self._capsule = capsule

    def __dlpack__(self, **options: Any) -> Any:
        return self._capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CPU


class _Writable:
    """NumPy marks the memory of every old-style capsule read-only, though only writable memory gets one."""

    def __init__(self, array: Array) -> None:
        self._array = array
        self.__array_interface__ = array.__array_interface__ | {"data": (array.ctypes.data, False)}


class _Taken:
    """What a capsule held, with the duty to free it."""

    def __init__(self, capsule: Any) -> None:
        header, is_old_style = _header(capsule), _is_capsule_of(capsule, b"dltensor")
        fields = header.device_type, header.device_id, header.type_code
        header.device_type, header.device_id = _CPU
        if is_bfloat := header.type_code == _BFLOAT:
            header.type_code = _UNSIGNED
        try:
            self.array: Array = np.from_dlpack(_Capsule(capsule))
        finally:  # the producer may look at them when it frees the memory
            header.device_type, header.device_id, header.type_code = fields
        self.array = np.asarray(_Writable(self.array)) if is_old_style else self.array
        self.array = self.array.view(dtypes.BFLOAT16) if is_bfloat else self.array


def _imported(source: Any) -> Array | DeviceArray:
    if is_capsule := not hasattr(source, "__dlpack__"):
        kind, index = (header := _header(source)).device_type, header.device_id
    else:
        kind, index = source.__dlpack_device__() if hasattr(source, "__dlpack_device__") else _CPU
    if kind in _HOSTS:
        capsule = source if is_capsule else source.__dlpack__()
        if _header(capsule).device_type not in _HOSTS:
            raise BufferError(f"from_dlpack: the {type(source).__name__} does not say which GPU it is on.")
        return _Taken(capsule).array
    gpu = gpu_meant(int(index), "from_dlpack") if kind in _GPUS else None
    if gpu is None or gpu.device.is_hip != (kind == _ROCM):
        raise BufferError(f"from_dlpack: memory on a DLPack device of type {int(kind)} cannot be used here.")
    if is_capsule:
        with gpu.locked():
            gpu.device.wait()  # nobody knows which stream wrote it
    owner = _Taken(source if is_capsule else source.__dlpack__(stream=gpu.queue.handle))
    layout = owner.array.ctypes.data, owner.array.shape, owner.array.dtype, owner.array.strides
    return borrowed(gpu, *layout, owner, owner.array.flags.writeable)


@public(method=False)
def from_dlpack(dlpack: Any, *, device: Any = None, copy: bool | None = None) -> Tensor:
    """Return a tensor on the memory of a capsule, or of an object with `__dlpack__`.

    Memory that is read-only, byte-swapped or not on `device`, is copied unless `copy` is False.
    """
    data = dlpack.view() if isinstance(dlpack, np.ndarray) else _imported(dlpack)
    if isinstance(data, np.ndarray):
        if not data.dtype.isnative and copy is False:
            raise BufferError("from_dlpack: the bytes are not in native order, so they have to be copied.")
        data = np.asarray(data, data.dtype if data.dtype.isnative else data.dtype.newbyteorder("="))
    dtypes.as_dtype(data.dtype)
    if copy is False and not data.flags.writeable:
        raise BufferError("from_dlpack: the memory is read-only, so it has to be copied.")
    if copy or not data.flags.writeable:
        data = own_copy(data) if isinstance(data, DeviceArray) else data.copy()
    tensor = sharing(data)
    if isinstance(dlpack, Tensor) and np.may_share_memory(data, dlpack._value.data):
        tensor._value._storage = dlpack._value.storage  # so that backward and capture know of its writes
    if device is None or (value := moved_to(device, tensor._value, "from_dlpack")) is tensor._value:
        return tensor
    if copy is False:
        raise BufferError(f"from_dlpack: the memory is not on {device!r}, so it has to be copied.")
    return wrap(value)
