"""What a tensor says about itself: its kind, size, place and layout."""

from __future__ import annotations

import hashlib
from typing import Any

from .._engine.base import dtypes
from .._engine.eager import lending, placement
from .._engine.eager.device_array import Accelerator
from .._engine.eager.pinned import is_pinned
from .._engine.ir.schema import capturing
from .._engine.ir.sizes import Symbol, answering
from ..device._places import CPUPlace, CUDAPinnedPlace, CUDAPlace
from ._arguments import dtype_of, ndim_of
from ._declare import aliases, getter, method, public
from ._ops import C
from ._shapes import ElementCount, Size, row_major_strides
from ._tensor import Tensor

public(method=False)(Size)


@public()
@aliases(obj="x")
def is_tensor(x: Any) -> bool:
    """Return whether `x` is a Tensor."""
    return isinstance(x, Tensor)


@public()
@aliases(input="x")
def is_floating_point(x: Tensor) -> bool:
    """Return whether `x` holds real floating-point numbers."""
    return dtype_of(x) in dtypes.FLOATS


@public()
@aliases(input="x")
def is_complex(x: Tensor) -> bool:
    """Return whether `x` holds complex numbers."""
    return dtype_of(x) in dtypes.COMPLEXES


@public()
def is_integer(x: Tensor) -> bool:
    """Return whether `x` holds integers. Booleans do not count."""
    return dtype_of(x) in dtypes.INTEGERS


@public()
def is_empty(x: Tensor, name: str | None = None) -> Tensor:
    """Return, as a tensor, whether `x` has no elements."""
    return C.is_empty(x)


@public()
@aliases(input="x")
def numel(x: Tensor, name: str | None = None) -> Tensor:
    """Return, as a tensor, how many elements `x` has."""
    if isinstance(x, Tensor) and not capturing() and not lending.has_data(x._value):
        return C.full([], x._value.size, dtypes.INT64)  # other ranks need not send it
    return C.numel(x)


@public()
def rank(input: Tensor) -> Tensor:
    """Return, as a tensor, how many axes `input` has."""
    return C.full([], ndim_of(input), dtypes.INT32)


@public(method=False)
def shape(input: Tensor) -> Tensor:
    """Return the sizes of `input` as a tensor."""
    return C.shape64(input)


@getter
def size(self: Tensor) -> Any:
    """The number of elements."""
    shape = self._value.shape
    total: Any = self._value.size
    if type(total) is Symbol:
        return answering(total, lambda dim=None: Size(shape) if dim is None else shape[dim])
    count = ElementCount(total)
    count.shape = shape
    return count


@getter
def T(self: Tensor) -> Tensor:
    """A view with the axes in reverse order."""
    return C.transpose(self, [*reversed(range(ndim_of(self)))]) if ndim_of(self) > 1 else self


@method
def _numel(self: Tensor) -> int:
    return self._value.size


@method
def dim(self: Tensor) -> int:
    """Return the number of axes."""
    return self._value.ndim


@method
def element_size(self: Tensor) -> int:
    """Return the number of bytes in an element."""
    return self._value.dtype.itemsize


method(dim, "ndimension")
method(property(element_size), "itemsize")


@method
def __len__(self: Tensor) -> int:
    if not self._value.ndim:
        raise AssertionError("A 0-D tensor has no length. Use item() to get its number.")
    return self._value.shape[0]


class Device(str):
    """Where a tensor is, by name."""

    @property
    def type(self) -> str:
        return self.partition(":")[0]

    @property
    def index(self) -> int | None:  # type: ignore[override]
        return int(self.partition(":")[2]) if ":" in self else None


def device_of(x: Tensor) -> Accelerator | None:
    return (
        tracer.device_of(x._value) if (tracer := capturing()) else placement.device_of(lending.peek(x._value))
    )


@getter
def place(self: Tensor) -> CPUPlace | CUDAPlace | CUDAPinnedPlace:
    """Where the elements are: on the CPU, on a GPU or in pinned memory."""
    if gpu := device_of(self):
        return CUDAPlace(gpu.index)
    return (
        CUDAPinnedPlace()
        if placement.opened and not capturing() and is_pinned(lending.peek(self._value))
        else CPUPlace()
    )


@getter
def device(self: Tensor) -> Device:
    """Where the elements are, as "cpu" or "cuda:N"."""
    return Device("cpu" if (gpu := device_of(self)) is None else f"cuda:{gpu.index}")


@getter
def is_cuda(self: Tensor) -> bool:
    """Whether the elements are on a GPU."""
    return device_of(self) is not None


@method
def get_device(self: Tensor) -> int:
    """Return the number of the tensor's GPU, or -1 for the CPU."""
    return gpu.index if (gpu := device_of(self)) else -1


@method
def is_dense(self: Tensor) -> bool:
    """Return whether every element is stored, which it is unless the tensor is sparse."""
    return True


def _is_of_another_kind(self: Tensor) -> bool:
    """Tell whether the tensor is stored in this way. A dense one is not."""
    return False


for _kind in ("sparse", "sparse_coo", "sparse_csr", "selected_rows", "dist"):
    method(_is_of_another_kind, f"is_{_kind}")


@method
def get_strides(self: Tensor) -> list[int]:
    """Return, for each axis, how many elements lie between neighbours in memory."""
    value = self._value
    # Until its memory is shared, a tensor counts as row-major, which `settle` would make it.
    if not value.is_shared or value.data.flags.c_contiguous:
        return row_major_strides(value.shape)
    return [step // value.dtype.itemsize for step in value.data.strides]


method(property(get_strides), "strides")


@method
def stride(self: Tensor, dim: int | None = None) -> Any:
    """Return the strides, or that of one axis."""
    return get_strides(self) if dim is None else get_strides(self)[dim]


@method
def is_contiguous(self: Tensor) -> bool:
    """Return whether the elements lie in row-major order, without gaps."""
    return not self._value.is_shared or self._value.data.flags.c_contiguous


@method
def contiguous(self: Tensor) -> Tensor:
    """Return the tensor. As in Paddle, a view that is not contiguous first moves to memory of its own."""
    if not is_contiguous(self):
        value = self._value
        value.data, value._storage, value.is_shared = value.data.copy(order="C"), None, False
    return self


@method
def data_ptr(self: Tensor) -> int:
    """Return the address of the first element."""
    return self._value.settle().ctypes.data


@getter
def inplace_version(self: Tensor) -> int:
    """How often the tensor's memory has been written to."""
    return self._value.storage.version


@method
def _is_shared_buffer_with(self: Tensor, other: Tensor) -> bool:
    return self._value.storage is other._value.storage


@getter
def _place_str(self: Tensor) -> str:
    return str(place(self))


@method
def _md5sum(self: Tensor) -> str:
    return hashlib.md5(self._value.data.tobytes(), usedforsecurity=False).hexdigest()


@getter
def block(self: Tensor) -> Any:
    """The main program's outermost block. Old programs pass it to an initializer, with the tensor."""
    from ..static._defaults import default_main_program

    return default_main_program().global_block()
