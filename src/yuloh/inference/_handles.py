"""`Tensor`: a handle to one input or output of a predictor."""

from __future__ import annotations

import itertools
import math
import operator
import sys
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from .._engine.base import dtypes, limits
from .._engine.base.addresses import address_of
from .._engine.base.dtypes import Array
from ._callers import Caller, Callers
from ._enums import DataType

if TYPE_CHECKING:
    from .._engine.ir import Port

_LoD = list[list[int]]
_Result = TypeVar("_Result")

# Fresh memory costs a page fault every 4 KiB, so a buffer with less slack than this is worth keeping.
_SLACK_WORTH_FREEING = 32 << 20
_MOST_SPARE = _SLACK_WORTH_FREEING // 2
_NO_BUFFER: Array = np.empty(0, np.uint8)


class Tensor:
    """An input or output of a predictor. It stays valid from one run to the next."""

    _role: str

    def __init__(self, port: Port, callers: Callers | None = None) -> None:
        self._port, self._callers = port, callers or Callers()
        self._data_key, self._lod_key = object(), object()

    def copy_from_cpu(self, data: Array) -> None:
        """Set an input to a copy of `data`, which also gives it its shape."""
        raise self._read_only()

    def share_external_data(self, data: Any) -> None:
        """Set an input to the Tensor or array `data` itself, so that each run reads what it then holds."""
        raise self._read_only()

    def reshape(self, shape: Sequence[int]) -> None:
        """Set an input's shape. `copy_from_cpu` does so too, so this is rarely needed."""
        raise self._read_only()

    def set_lod(self, lod: Sequence[Sequence[int]]) -> None:
        """Divide an input's rows into sequences, with a list of offsets for each level."""
        raise self._read_only()

    def copy_to_cpu(self) -> Array:
        """Return the data as a new C-contiguous array."""
        if (data := self._array(is_taken=True)) is None:
            cure = "Call copy_from_cpu first" if self._role == "Input" else "It is set by a successful run()"
            raise RuntimeError(f"{self._label} holds no data. {cure}.")
        try:
            return np.array(data, order="C")
        except MemoryError:
            raise limits.exhausted(data.nbytes, f"{self._label}, to be copied,") from None

    def shape(self) -> list[int]:
        """Return the shape of the data: [0] while there is none, as in Paddle."""
        return [0] if (data := self._array()) is None else list(data.shape)

    def type(self) -> DataType:
        """Return the element type of the data, or the declared one while there is none."""
        dtype = self._port.dtype if (data := self._array()) is None else data.dtype
        if dtype is None:
            return DataType.FLOAT32
        if dtype.name.upper() not in DataType.__members__:
            raise NotImplementedError(f"{self._label} holds {dtype.name}, for which DataType has no member.")
        return DataType[dtype.name.upper()]

    def lod(self) -> _LoD:
        """Return the sequence offsets of each level."""
        return [list(level) for level in self._levels()]

    def _array(self, *, is_taken: bool = False) -> Array | None:
        raise NotImplementedError

    def _levels(self) -> _LoD:
        raise NotImplementedError

    @property
    def _label(self) -> str:
        return f"{self._role} {self._port.name!r}"

    def _read_only(self) -> RuntimeError:
        return RuntimeError(f"{self._label} is read-only. To feed data, use get_input_handle.")


class Output(Tensor):
    _role = "Output"

    def _collect(self, results: Sequence[Any], inputs: Sequence[range], into: dict[Any, Any]) -> None:
        """Take this output from a run's results. `inputs` has the addresses that each input covers."""
        data = results[self._port.index]
        if isinstance(data, list):
            raise NotImplementedError(f"{self._label} is a tensor array. A handle holds one tensor.")
        # A view of an input would change when the input is next set.
        address = address_of(data := np.asarray(data))
        into[self._data_key] = np.array(data) if True in [address in span for span in inputs] else data
        if self._port.lod_index is not None:
            levels = results[self._port.lod_index]
            into[self._lod_key] = None if levels is None else [level.tolist() for level in levels]

    def _read(self, key: Any, default: Any, is_taken: bool) -> Any:
        run = self._callers.run_seen(key, self._port.name)
        if run is None or key not in (results := run.results):
            return default
        if is_taken:
            run.taken.add(key)
        return results[key]

    def _array(self, *, is_taken: bool = False) -> Array | None:
        return self._read(self._data_key, None, is_taken)

    def _levels(self) -> _LoD:
        if (levels := [] if self._port.lod_index is None else self._read(self._lod_key, [], True)) is None:
            raise NotImplementedError(f"{self._label} may have a LoD, which TensorRT does not compute.")
        return levels


class _Feed:
    """What an input was set to."""

    __slots__ = ("buffer", "data", "on_gpu", "shape")

    def __init__(self, data: Array | None, shape: list[int], buffer: Array, on_gpu: Any = None) -> None:
        self.data = data
        self.shape = shape  # what `reshape` last said; there is no data if that did not fit
        self.buffer = buffer  # for the next copy by the thread that set it
        self.on_gpu = on_gpu  # shared data, which each run fetches anew


_UNSET = _Feed(None, [0], _NO_BUFFER)


class Input(Tensor):
    _role = "Input"

    def copy_from_cpu(self, data: Array) -> None:
        caller = self._callers.arriving()
        with self._callers.lock:
            self._copy(caller, data, "copy_from_cpu")

    def _copy(self, caller: Caller, data: Array, method: str) -> None:
        dtype, buffer = self._element_type(data, method), self._buffer_of(caller)
        if data.nbytes > buffer.nbytes:
            # An input that has grown, such as a decoder's cache, is likely to grow again.
            buffer = np.empty(data.nbytes + min(buffer.nbytes // 2, _MOST_SPARE), np.uint8)
        copy = np.ndarray(data.shape, dtype, buffer)
        copy[...] = data
        self._callers.set(caller, self._data_key, _Feed(copy, list(data.shape), buffer))

    def _buffer_of(self, caller: Caller) -> Array:
        return own[0].buffer if (own := caller.settings.get(self._data_key)) else _NO_BUFFER

    def _feed(self) -> _Feed:
        return self._callers.get(self._callers.current(), self._data_key) or _UNSET

    def _array(self, *, is_taken: bool = False) -> Array | None:
        return self._feed().data

    def _levels(self) -> _LoD:
        return self._callers.get(self._callers.current(), self._lod_key) or []

    def share_external_data(self, data: Any) -> None:
        shared = data._value.settle() if is_tensor(data) else data
        data = np.asarray(shared) if is_tensor(data) else data
        self._element_type(data, "share_external_data")
        if not (data.flags.c_contiguous and data.flags.aligned and data.dtype.isnative):
            raise ValueError(
                f"{self._label}: share_external_data needs an aligned, C-contiguous array in native byte "
                "order. copy_from_cpu takes any layout."
            )
        caller, on_gpu = self._callers.arriving(), None if isinstance(shared, np.ndarray) else shared
        with self._callers.lock:
            feed = _Feed(data.view(np.ndarray), list(data.shape), self._buffer_of(caller), on_gpu)
            self._callers.set(caller, self._data_key, feed)

    def reshape(self, shape: Sequence[int]) -> None:
        try:
            sizes = [operator.index(size) for size in shape]
        except TypeError:
            raise TypeError(f"{self._label}: reshape takes a list of integers, not {shape!r}.") from None
        caller = self._callers.arriving()
        with self._callers.lock:
            feed, count, data = self._feed(), math.prod(sizes), None
            if feed.data is not None and min(sizes, default=0) >= 0 and count <= feed.data.size:
                data = feed.data.reshape(-1)[:count].reshape(sizes)
            feed = _Feed(data, sizes, self._buffer_of(caller), feed.on_gpu)
            self._callers.amend(caller, self._data_key, feed)

    def shape(self) -> list[int]:
        return list(self._feed().shape)

    def set_lod(self, lod: Sequence[Sequence[int]]) -> None:
        try:
            levels = [[operator.index(offset) for offset in level] for level in lod]
        except TypeError:
            raise TypeError(
                f"{self._label}: a LoD is a list of lists of integers, such as [[0, 2, 5]], not {lod!r}."
            ) from None
        for level in levels:
            if not level or level[0] != 0 or any(a > b for a, b in itertools.pairwise(level)):
                raise ValueError(
                    f"{self._label}: LoD offsets must start at 0 and never fall, but a level is {level}. "
                    "Sequences of lengths 2 and 3 are [0, 2, 5]."
                )
        for outer, inner in itertools.pairwise(levels):
            if outer[-1] != len(inner) - 1:
                raise ValueError(
                    f"{self._label}: a LoD level ends at {outer[-1]}, but the level below it has "
                    f"{len(inner) - 1} sequences."
                )
        caller = self._callers.arriving()
        with self._callers.lock:
            self._callers.set(caller, self._lod_key, levels)

    def _element_type(self, data: Array, method: str) -> dtypes.DType:
        if not isinstance(data, np.ndarray):
            raise TypeError(f"{self._label}: {method} takes a NumPy array, not {type(data).__name__}.")
        dtype = data.dtype if data.dtype.isnative else data.dtype.newbyteorder("=")
        if dtype not in dtypes.ALL:
            raise TypeError(f"{self._label}: {method} takes an array of numbers, not of {data.dtype}.")
        return dtype

    def _shrink(self) -> int:
        """Give back the buffer if it is far larger than the data, and return how many bytes that frees."""
        feed = self._feed()
        data = feed.data if feed.data is not None and feed.data.base is feed.buffer else None
        slack = feed.buffer.nbytes - (0 if data is None else data.nbytes)
        if slack < _SLACK_WORTH_FREEING:
            return 0
        feed.buffer = _NO_BUFFER
        if data is not None:
            feed.buffer = np.empty(data.nbytes, np.uint8)
            feed.data = np.ndarray(data.shape, data.dtype, feed.buffer)
            np.copyto(feed.data, data)
        return slack


class _Given:
    """An input, as one run finds it."""

    __slots__ = ("feed", "handle", "lod")

    def __init__(self, handle: Input) -> None:
        caller = (callers := handle._callers).current()
        self.handle = handle
        self.feed: _Feed = callers.use(caller, handle._data_key) or _UNSET
        self.lod: _LoD = (handle._port.lod_index is not None and callers.use(caller, handle._lod_key)) or []

    def supply(self, args: dict[int, Any]) -> None:
        """Check the data against the model's declaration, and enter it among a run's arguments."""
        handle, feed, lod = self.handle, self.feed, self.lod
        data, port = feed.data, handle._port
        if data is None:
            reshaped = "" if feed.shape == [0] else f" since it was reshaped to {feed.shape}"
            raise ValueError(f"{handle._label} has not been set{reshaped}. Call copy_from_cpu on its handle.")
        if port.dtype is not None and data.dtype != port.dtype:
            raise ValueError(
                f"{handle._label} has dtype {data.dtype.name}, but the model takes {port.dtype.name}. "
                f"Convert it with .astype({port.dtype.name!r})."
            )
        if port.shape is not None and data.ndim != len(port.shape):
            raise ValueError(
                f"{handle._label} has rank {data.ndim} (shape {list(data.shape)}), but the model takes rank "
                f"{len(port.shape)} (shape {list(port.shape)})."
            )
        if feed.on_gpu is not None:
            data = feed.data = np.asarray(feed.on_gpu).reshape(-1)[: data.size].reshape(data.shape)
        args[port.index] = data
        if port.lod_index is not None:
            rows = len(data) if data.ndim else 0
            if lod and lod[-1][-1] != rows:
                raise ValueError(f"{handle._label} has {rows} rows, but its LoD ends at {lod[-1][-1]}.")
            args[port.lod_index] = [np.array(level, np.int64) for level in lod]

    def describe(self) -> str:
        """Say what this input holds, for an error raised by the graph."""
        port, shape = self.handle._port, self.feed.shape
        text = f"input {port.name!r} has shape {shape}"
        if self.lod and len(self.lod[0]) > 2:
            text += f" in {len(self.lod[0]) - 1} sequences"
        if port.shape is not None:
            departs = any(wanted not in (-1, size) for size, wanted in zip(shape, port.shape, strict=False))
            text += f", {'but' if departs else 'and'} the model declares {list(port.shape)}"
        return text


def is_tensor(data: Any) -> bool:
    """Tell whether `data` is a `paddle.Tensor`, without loading the eager API for a program that has none."""
    return isinstance(data, getattr(sys.modules.get("yuloh.tensor._tensor"), "Tensor", ()))


def run_on(inputs: Collection[Input], run: Callable[[list[Any]], _Result]) -> _Result:
    """Check the inputs and call `run` with the graph's arguments. An op's error gains their shapes."""
    args: dict[int, Any] = {}
    given = [*map(_Given, inputs)]
    for item in given:
        item.supply(args)
    try:
        return run([args[index] for index in range(len(args))])
    except (ValueError, IndexError) as error:
        held = "; ".join(item.describe() for item in given)
        kind = ValueError if isinstance(error, ValueError) else IndexError
        raise kind(f"The model cannot run on this data: {held}. {error}") from error
