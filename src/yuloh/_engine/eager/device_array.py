"""`DeviceArray`: a tensor's data on a GPU, with as much of a NumPy array's interface as eager mode uses."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..base.dtypes import Array, DType
from ..ir import Graph
from .programs import Compiler, Program

Sizes = tuple[int, ...]
_BASIC = (int, np.integer, slice)
_WIDEST_VECTOR = 4  # elements
_LEAST_ALIGNMENT = 16  # bytes, which cuBLAS and cuDNN need for their tensor cores


class Accelerator(Compiler, Protocol):
    """A GPU. Work on it is done in the order asked for, and only `download` and `wait` wait for it."""

    index: int
    zeros: Block  # 16 bytes that nothing writes to

    def __hash__(self) -> int: ...

    def allocate(self, size: int) -> Block: ...

    def upload(self, data: Array) -> DeviceArray:
        """Return a copy of `data`, with the same strides. It may be read-only, and shared."""
        ...

    def download(self, data: DeviceArray) -> Array: ...

    def copy(self, source: DeviceArray, target: DeviceArray) -> None:
        """Broadcast and cast `source` into `target`, which it does not overlap."""
        ...

    def wait(self) -> None: ...

    def collectives(self) -> Any:
        """Return NCCL's collectives, which have yet to join a group. Raise ImportError if it is absent."""
        ...

    def session(self, graph: Graph) -> Program:
        """Return a function that runs the graph on data from anywhere, and leaves its results here."""
        ...


class Block(NamedTuple):
    device: Accelerator
    address: int
    size: int
    memory: Any  # what keeps the address valid


class Flags(NamedTuple):
    c_contiguous: bool
    writeable: bool
    aligned: bool  # for the widest vector of its elements, and for libraries
    carray: bool = False  # the host cannot use its address


@functools.lru_cache(maxsize=4096)
def _flags(shape: Sizes, strides: Sizes, width: int, is_writeable: bool, is_aligned: bool) -> Flags:
    is_dense, dense = True, width
    for size, stride in zip(shape[::-1], strides[::-1], strict=True):
        is_dense &= size == 1 or stride == dense
        dense *= size
    return Flags(is_dense or not dense, is_writeable, is_aligned)


class DeviceArray:
    """A strided view of a block. `offset` and `strides` are in bytes.

    NumPy functions that it does not know read a copy on the host, which is slow but right.
    """

    __slots__ = ("base", "dtype", "is_writeable", "offset", "shape", "strides")

    def __init__(
        self,
        base: Block,
        shape: Sizes,
        dtype: DType,
        strides: Sizes,
        offset: int = 0,
        is_writeable: bool = True,
    ) -> None:
        self.base, self.shape, self.dtype = base, shape, dtype
        self.strides, self.offset, self.is_writeable = strides, offset, is_writeable

    @classmethod
    def empty(cls, device: Accelerator, shape: Sizes, dtype: DType, order: Sequence[int] = ()) -> DeviceArray:
        """Its axes lie in memory in `order`, or else in their own."""
        strides, size = [0] * len(shape), dtype.itemsize
        for axis in reversed(order or range(len(shape))):
            strides[axis], size = size, size * max(shape[axis], 1)
        return cls(device.allocate(size if all(shape) else 0), shape, dtype, tuple(strides))

    @property
    def device(self) -> Accelerator:
        return self.base.device

    @property
    def address(self) -> int:
        return self.base.address + self.offset

    @property
    def ctypes(self) -> Any:
        return SimpleNamespace(data=self.address)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    @property
    def flags(self) -> Flags:
        width = self.dtype.itemsize
        is_aligned = not (self.base.address + self.offset) % max(_WIDEST_VECTOR * width, _LEAST_ALIGNMENT)
        return _flags(self.shape, self.strides, width, self.is_writeable, is_aligned)

    def span(self) -> range:
        """Return the offsets in the block from its lowest byte to its highest."""
        if not self.size:
            return range(0)
        reach = [(size - 1) * stride for size, stride in zip(self.shape, self.strides, strict=True)]
        start = self.offset + sum(step for step in reach if step < 0)
        return range(start, start + sum(map(abs, reach)) + self.itemsize)

    def overlaps(self, other: Any) -> bool:
        """Blocks of another library's memory may overlap, so addresses are compared."""
        if type(other) is not DeviceArray or other.device is not self.device:
            return False
        own, theirs, shift = self.span(), other.span(), other.base.address - self.base.address
        return max(own.start, theirs.start + shift) < min(own.stop, theirs.stop + shift)

    # Views

    def viewed(self, function: Callable[[Array], Any]) -> DeviceArray | None:
        """Return the view that `function` would take of a NumPy array like this, or None if it copies."""
        memory = np.empty(self.base.size if self.size else 0, np.uint8)  # never touched, so it costs nothing
        if not self.size:
            result = function(np.empty(self.shape, self.dtype))
        else:
            result = function(np.ndarray(self.shape, self.dtype, memory, self.offset, self.strides))
        if not result.size:
            return DeviceArray(self.base, result.shape, result.dtype, result.strides)
        if not np.may_share_memory(result, memory):
            return None
        offset = result.ctypes.data - memory.ctypes.data
        return DeviceArray(self.base, result.shape, result.dtype, result.strides, offset, self.is_writeable)

    def reshape(self, *shape: Any) -> DeviceArray:
        dense = self if self.flags.c_contiguous else self.copy()
        view = dense.viewed(lambda data: data.reshape(*shape))
        assert view is not None
        return view

    def ravel(self) -> DeviceArray:
        return self.reshape(-1)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: Any) -> DeviceArray:
        """Take basic indices. Unlike NumPy, an integer for every axis gives a 0-D view."""
        items = key if type(key) is tuple else (key,)
        if not all(item is None or item is ... or isinstance(item, _BASIC) for item in items):
            raise TypeError(f"Data on a GPU takes only integers and slices as indices, not {key!r}.")
        view = self.viewed(lambda data: data[items if ... in items else (*items, ...)])
        assert view is not None
        return view

    # Copies

    def copy(self, order: str = "C") -> DeviceArray:
        return self.astype(self.dtype, order)

    def astype(self, dtype: Any, order: str = "K", copy: bool = True) -> DeviceArray:
        if not copy and dtype == self.dtype:
            return self
        axes = sorted(range(self.ndim), key=lambda axis: -abs(self.strides[axis])) if order == "K" else ()
        result = DeviceArray.empty(self.device, self.shape, np.dtype(dtype), axes)
        self.device.copy(self, result)
        return result

    def assign(self, values: Any) -> None:
        """Write `values`, broadcast and cast. They may be on any device."""
        if not self.is_writeable:
            raise ValueError("The tensor's memory is read-only.")
        if type(values) is not DeviceArray or values.device is not self.device:
            values = self.device.upload(np.asarray(values).astype(self.dtype, copy=False))
        while values.ndim > self.ndim and values.shape[0] == 1:
            values = values[0]
        if np.broadcast_shapes(values.shape, self.shape) != self.shape:
            raise ValueError(f"Values of shape {list(values.shape)} do not fit in shape {list(self.shape)}.")
        self.device.copy(values.copy("K") if self.overlaps(values) else values, self)

    fill = assign

    def __setitem__(self, key: Any, values: Any) -> None:
        self[key].assign(values)

    # The host

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        """Unless a copy was asked for, the result is read-only: a write to it would be lost."""
        data = self.device.download(self)
        data = data if dtype is None else data.astype(dtype, copy=False)
        if copy:
            return data.copy(order="C") if not data.flags.c_contiguous else data
        data.flags.writeable = False
        return data

    def __array_function__(self, function: Any, types: Any, args: Any, named: Any) -> Any:
        if function is np.may_share_memory:
            return self.overlaps(args[1] if args[0] is self else args[0])
        if function is np.copyto and type(args[0]) is DeviceArray:
            return args[0].assign(args[1])
        if function is np.size and len(args) == 1 and not named:
            return self.size
        return function(*map(on_host, args), **{name: on_host(arg) for name, arg in named.items()})

    def item(self, *index: int) -> Any:
        return np.asarray(self).item(*index)

    def tolist(self) -> Any:
        return np.asarray(self).tolist()

    def tobytes(self) -> bytes:
        return np.asarray(self).tobytes()

    def __bool__(self) -> bool:
        return bool(np.asarray(self))

    # NumPy asks these of a 0-D array that it meets in a list.

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __repr__(self) -> str:
        return f"<{self.dtype.name}{list(self.shape)} on gpu:{self.device.index}>"


def on_host(data: Any) -> Any:
    """Return data, or a sequence of it, with whatever is on a GPU replaced by a read-only copy."""
    if type(data) in (list, tuple):
        return type(data)(map(on_host, data))
    return np.asarray(data) if type(data) is DeviceArray else data
