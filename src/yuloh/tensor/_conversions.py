"""Tensors from Python and NumPy data, and tensors in other dtypes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from .._engine.base import dtypes
from .._engine.base.dtypes import Array, DType
from .._engine.eager import EagerTensor, placement
from .._engine.eager.device_array import DeviceArray, on_host
from .._engine.ir.schema import capturing, tracing, using
from .._engine.ir.sizes import Symbol, known
from ..device._places import CPUPlace, CUDAPinnedPlace, CUDAPlace, device_or_current, find_device
from ..framework._dtypes import NICKNAMES, default_dtype, engine_dtype
from ._arguments import converted, dtype_of
from ._declare import aliases, called, method, public
from ._foreign import from_interface, own_copy
from ._making import placed
from ._ops import C, from_numpy, rebind
from ._placing import data_in, moved_to
from ._tensor import Tensor, wrap

_HOST_TYPES = frozenset({np.ndarray, list, tuple, float, int})


def _holds_tensors(data: Any) -> bool:
    """Of nested lists, only the first at each depth is looked at."""
    if not isinstance(data, list | tuple) or not data:
        return isinstance(data, Tensor)
    return any(issubclass(kind, Tensor) for kind in set(map(type, data))) or _holds_tensors(data[0])


def _with_arrays(data: Any) -> Any:
    if isinstance(data, list | tuple):
        return [*map(_with_arrays, data)]
    return on_host(data._value.data) if isinstance(data, Tensor) else data


def _python_dtype(found: DType) -> DType:
    """Return the dtype for lists and Python numbers. Only their kind counts, not their width."""
    if found in dtypes.COMPLEXES:
        return dtypes.COMPLEX128 if default_dtype() == dtypes.FLOAT64 else dtypes.COMPLEX64
    return default_dtype() if found in dtypes.FLOATS else dtypes.INT64 if found == dtypes.INT32 else found


def as_array(data: Any, dtype: Any = None) -> Array:
    """Return a new array that holds `data`, in the dtype that a tensor of it has."""
    if isinstance(data, np.ndarray | np.generic | DeviceArray) or hasattr(data, "__array_interface__"):
        array, is_typed = np.array(data, order="C"), True
    else:
        is_typed = _holds_tensors(data)
        array = np.array(_with_arrays(data) if is_typed else data, order="C")
    array = array.astype(array.dtype.newbyteorder("="), copy=False)
    if array.dtype not in dtypes.ALL:
        if not array.ndim:
            raise TypeError(f"A tensor is made from numbers, lists or arrays, not from {data!r:.80}.")
        if array.dtype.kind not in "iuf":
            raise ValueError(f"A tensor holds numbers, but the data's NumPy dtype is {array.dtype}.")
    wanted = None if dtype is None else engine_dtype(dtype)
    if array.dtype == dtypes.UINT16 and not isinstance(data, Tensor) and wanted in {None, dtypes.BFLOAT16}:
        return array.view(dtypes.BFLOAT16)  # as `Tensor.numpy` gives it
    if wanted is None:
        wanted = dtypes.as_dtype(array.dtype) if is_typed else _python_dtype(dtypes.as_dtype(array.dtype))
    if array.dtype in dtypes.COMPLEXES and wanted in dtypes.REALS:
        array = array.real.copy()
    if array.dtype == wanted:
        return array.view(wanted) if array.dtype.num != wanted.num else array  # longlong equals int64
    with np.errstate(all="ignore"):
        return array.astype(wanted)


def is_traced(data: Any) -> bool:
    """Tell whether a function is being captured, and nested lists hold a tensor or a symbolic size."""
    if not capturing():
        return False
    return any(map(is_traced, data)) if isinstance(data, list | tuple) else isinstance(data, Tensor | Symbol)


def _example(data: Any) -> Any:
    """Return data of the same nesting and dtypes that is all known. It has 1 for each symbolic size."""
    if isinstance(data, list | tuple):
        return [*map(_example, data)]
    if isinstance(data, Tensor):
        shape = [size if known(size) else 1 for size in data._value.shape]
        return from_numpy(np.broadcast_to(np.zeros((), dtype_of(data)), shape))
    return data if known(data) else 0.0 if data.is_float else 0


def assembled(data: Any, dtype: Any = None) -> Tensor:
    """As `as_array`, but in ops, for data that `is_traced`."""
    tracer = capturing()
    with tracing(None):
        wanted = as_array(_example(data)).dtype if dtype is None else engine_dtype(dtype)

    def build(part: Any) -> Tensor:
        if isinstance(part, Tensor):
            detached = wrap(part._value.alias())
            return C.assign(detached) if dtype_of(part) == wanted else C.cast(detached, wanted)
        if type(part) is Symbol:
            return wrap(tracer.size_as_tensor(part, wanted))
        if is_traced(part):
            return C.stack([*map(build, part)], 0)
        return wrap(tracer.constant(as_array(part, wanted)))

    with using(None):
        return build(data)


@public(method=False)
def to_tensor(data: Any, dtype: Any = None, place: Any = None, stop_gradient: bool = True) -> Tensor:
    """Return a copy of `data` as a leaf tensor. Python floats get the default dtype."""
    if is_traced(data):
        device_or_current(place, "to_tensor")
        tensor = assembled(data, dtype)
        tensor._value.needs_grad = not stop_gradient
        return tensor
    return wrap(EagerTensor(_copy_in(place, data, dtype, "to_tensor"), needs_grad=not stop_gradient))


def _copy_in(place: Any, data: Any, dtype: Any, caller: str) -> Any:
    """Return new data in a place. By default, another library's array stays on its GPU."""
    if place is None and not placement.opened and type(data) in _HOST_TYPES:
        return as_array(data, dtype)
    source = None
    if isinstance(data, Tensor):
        source = data._value.data
    elif type(data) not in _HOST_TYPES and (source := from_interface(data)) is not None:
        data = source = own_copy(source)
        place = CUDAPlace(source.device.index) if place is None else place
    if type(source) is DeviceArray and device_or_current(place, caller) is source.device and not capturing():
        wanted = source.dtype if dtype is None else engine_dtype(dtype)
        if source.dtype == wanted or source.dtype not in dtypes.COMPLEXES:
            return source if source is data and source.dtype == wanted else source.astype(wanted, "C")
    return data_in(place, as_array(data, dtype), caller)


_placed_copy = placed()(to_tensor)


@public(method=False)
def as_tensor(
    data: Any, dtype: Any = None, device: Any = None, requires_grad: bool = False, pin_memory: bool = False
) -> Tensor:
    """As `to_tensor`, with PyTorch's names for the arguments."""
    return _placed_copy(data, dtype, device=device, requires_grad=requires_grad, pin_memory=pin_memory)


@public(method=False)
@called("from_numpy")
def from_array(ndarray: Array) -> Tensor:
    """Return a tensor of an array's elements. As in Paddle, they are copied."""
    if not isinstance(ndarray, np.ndarray):
        raise TypeError(f"from_numpy: needs a NumPy array, not {type(ndarray).__name__}.")
    return to_tensor(ndarray)


def sharing(array: Array | DeviceArray) -> Tensor:
    """Return a tensor on memory that someone else holds, and so must stay where it is."""
    tensor = from_numpy(array)
    tensor._value.is_shared = True
    return tensor


@public(method=False)
def asarray(
    obj: Any, *, dtype: Any = None, device: Any = None, copy: bool | None = None, requires_grad: bool = False
) -> Tensor:
    """As `to_tensor`. With `copy=False`, share the memory of a tensor or array instead, or fail."""
    if copy is not False:
        return to_tensor(obj, dtype, device, not requires_grad)
    obj = obj if (view := from_interface(obj)) is None else view
    is_shareable = (
        isinstance(obj, np.ndarray | DeviceArray) and obj.flags.writeable and obj.dtype in dtypes.ALL
    )
    tensor = wrap(obj._value.alias()) if isinstance(obj, Tensor) else sharing(obj) if is_shareable else None
    if tensor is None or (dtype is not None and engine_dtype(dtype) != dtype_of(tensor)):
        raise ValueError("asarray: copy=False needs a tensor or writable array that has the wanted dtype.")
    if device is not None and moved_to(device, tensor._value, "asarray") is not tensor._value:
        raise ValueError(f"asarray: the data is not on {device!r}, so copy=False is impossible.")
    tensor._value.needs_grad = requires_grad
    return tensor


def _constructed(args: tuple[Any, ...], dtype: DType | None, place: Any = None) -> EagerTensor:
    """Sizes give zeros, a list gives floats, an array is copied and a tensor is shared."""
    fallback = dtypes.FLOAT32 if dtype is None else dtype
    if all(type(arg) in (int, Symbol) for arg in args):
        return _located(place, C.full(args or [0], 0, fallback)._value)
    (data,) = args
    if isinstance(data, Tensor) and (dtype is None or dtype == dtype_of(data)):
        return _located(place, data._value.alias())
    dtype = fallback if isinstance(data, list | tuple) else dtype
    if is_traced(data):
        return _located(place, assembled(data, dtype)._value)
    return EagerTensor(_copy_in(place, data, dtype, "Tensor"))


def _located(place: Any, value: EagerTensor) -> EagerTensor:
    return value if place is None else moved_to(place, value, "Tensor")


def _initialise(
    self: Tensor,
    dtype: DType | None,
    value: Any,
    place: Any = None,
    persistable: bool = False,
    zero_copy: bool = False,
    name: str | None = None,
    stop_gradient: bool = True,
) -> None:
    if zero_copy:
        self._value = asarray(value, dtype=dtype, device=place, copy=False)._value
    else:
        self._value = _constructed((value,), dtype, place)
    self._value.needs_grad, self.persistable = not stop_gradient, persistable
    if name:
        self.name = name


@method
def __init__(self: Tensor, *args: Any, dtype: Any = None, device: Any = None, **named: Any) -> None:
    """`Tensor(*sizes)`, or `Tensor(value, place, persistable, zero_copy, name, stop_gradient)`."""
    dtype = None if dtype is None else engine_dtype(dtype)
    if not named and all(type(arg) in (int, Symbol) for arg in args):
        self._value = _constructed(args, dtype, device)
    elif device is None:
        _initialise(self, dtype, *args, **named)
    elif len(args) < 2:  # as in Paddle, `device` overrides `place`
        _initialise(self, dtype, *args, **named | {"place": device})
    else:
        _initialise(self, dtype, args[0], device, *args[2:], **named)


def _constructor(name: str, dtype: DType) -> Callable[..., Tensor]:
    def construct(*args: Any, device: Any = None) -> Tensor:
        return wrap(_constructed(args, dtype, device))

    construct.__doc__ = f"Return a {dtype.name} tensor of some data, or of zeros if given sizes."
    return called(f"{name}Tensor")(construct)


@public()
@aliases(input="x")
def clone(x: Tensor, name: str | None = None) -> Tensor:
    """Return a copy that gradients flow back through."""
    return C.assign(x)


@public()
def cast(x: Tensor, dtype: Any) -> Tensor:
    """Return a copy of `x` in another dtype."""
    return C.cast(x, engine_dtype(dtype))


@method
def astype(self: Tensor, dtype: Any) -> Tensor:
    """Return the tensor in another dtype, or itself if it has that dtype."""
    return converted(self, engine_dtype(dtype))


@method
def type_as(self: Tensor, other: Tensor) -> Tensor:
    """Return the tensor in the dtype of `other`."""
    return converted(self, dtype_of(other))


def _converter(name: str, dtype: DType) -> Callable[[Tensor], Tensor]:
    def convert(self: Tensor) -> Tensor:
        return converted(self, dtype)

    convert.__doc__ = f"Return the tensor as {dtype.name}."
    return called(name)(convert)


_NICKNAMES = {"byte": dtypes.UINT8, "char": dtypes.INT8, "bool": dtypes.BOOL, "bfloat16": dtypes.BFLOAT16}
_NICKNAMES |= NICKNAMES

for _name, _dtype in _NICKNAMES.items():
    method(_converter(_name, _dtype))
    method(_converter(_dtype.name, _dtype))
    if _dtype not in dtypes.COMPLEXES:
        public(method=False)(_constructor(_name.capitalize().replace("Bfloat", "BFloat"), _dtype))


def _is_device(arg: Any) -> bool:
    if isinstance(arg, str):
        return arg not in {dtype.name for dtype in dtypes.ALL}
    return isinstance(arg, CPUPlace | CUDAPlace | CUDAPinnedPlace)


@method
def to(
    self: Tensor,
    *args: Any,
    device: Any = None,
    dtype: Any = None,
    other: Tensor | None = None,
    blocking: bool | None = None,
    non_blocking: bool | None = None,
    copy: bool = False,
) -> Tensor:
    """Return the tensor on a device, in a dtype, or as another tensor is."""
    if not args and device is None and dtype is None and other is None:
        raise TypeError("to: give a device, a dtype or a tensor.")
    for arg in (*args, other):
        if _is_device(arg):
            device = arg
        elif isinstance(arg, Tensor):
            device, dtype = arg.place, dtype_of(arg)
        elif arg is not None and not isinstance(arg, bool):
            dtype = arg
    result = converted(self, dtype)
    if device is not None and (value := moved_to(device, result._value, "to")) is not result._value:
        result = wrap(value)
    return C.assign(self) if copy and result is self else result


@method
def _to(self: Tensor, device: Any = None, dtype: Any = None, blocking: bool | None = None) -> Tensor:
    """Convert in place, as `Layer.to` does with parameters."""
    own = placement.device_of(self._value.data)
    wanted = own if device is None else find_device(device, "to")
    if wanted is not own or (dtype is not None and engine_dtype(dtype) != dtype_of(self)):
        rebind(self, EagerTensor(placement.placed(as_array(self, dtype), wanted)))
    return self


@method
def _copy_to(self: Tensor, place: Any, blocking: bool) -> Tensor:
    return to_tensor(self, place=place)


@method
def cpu(self: Tensor) -> Tensor:
    """Return a copy on the CPU, or the tensor itself if it is there."""
    return to(self, "cpu")


@method
def cuda(self: Tensor, device_id: int | None = None, blocking: bool = True) -> Tensor:
    """Return the tensor on a GPU, by default the selected or the first one. It is copied if need be."""
    if device_id is None:
        device_id = gpu.index if (gpu := placement.current()) else 0
    return to(self, CUDAPlace(device_id) if type(device_id) is int else device_id)


@method
def pin_memory(self: Tensor, blocking: bool = True) -> Tensor:
    """Return the tensor in host memory that is never paged out. It is copied if need be."""
    return to(self, CUDAPinnedPlace())
