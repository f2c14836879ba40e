"""`Tensor`: a handle to one input or output of a predictor."""

from __future__ import annotations

import itertools
import math
import operator
import sys
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from .._engine.base import dtypes
from .._engine.base.addresses import address_of
from .._engine.base.dtypes import Array
from ._enums import DataType

if TYPE_CHECKING:
    from .._engine.ir import Port

_LoD = list[list[int]]
_Result = TypeVar("_Result")

# Fresh memory costs a page fault every 4 KiB, so a buffer with less slack than this is worth keeping.
_SLACK_WORTH_FREEING = 32 << 20
_MOST_SPARE = _SLACK_WORTH_FREEING // 2


class Tensor:
    """An input or output of a predictor. It stays valid from one run to the next."""

    _role: str

    def __init__(self, port: Port) -> None:
        self._port = port
        self._data: Array | None = None
        self._lod: _LoD = []
        self._lod_is_lost = False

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
        if self._data is None:
            cure = "Call copy_from_cpu first" if self._role == "Input" else "It is set by a successful run()"
            raise RuntimeError(f"{self._label} holds no data. {cure}.")
        return np.array(self._data, order="C")

    def shape(self) -> list[int]:
        """Return the shape of the data: [0] while there is none, as in Paddle."""
        return [0] if self._data is None else list(self._data.shape)

    def type(self) -> DataType:
        """Return the element type of the data, or the declared one while there is none."""
        dtype = self._port.dtype if self._data is None else self._data.dtype
        if dtype is None:
            return DataType.FLOAT32
        if dtype.name.upper() not in DataType.__members__:
            raise NotImplementedError(f"{self._label} holds {dtype.name}, for which DataType has no member.")
        return DataType[dtype.name.upper()]

    def lod(self) -> _LoD:
        """Return the sequence offsets of each level."""
        if self._lod_is_lost:
            raise NotImplementedError(f"{self._label} may have a LoD, which TensorRT does not compute.")
        return [list(level) for level in self._lod]

    @property
    def _label(self) -> str:
        return f"{self._role} {self._port.name!r}"

    def _read_only(self) -> RuntimeError:
        return RuntimeError(f"{self._label} is read-only. To feed data, use get_input_handle.")


class Output(Tensor):
    _role = "Output"

    def _clear(self) -> None:
        self._data, self._lod, self._lod_is_lost = None, [], False

    def _collect(self, results: Sequence[Any], inputs: Sequence[range]) -> None:
        """Take this output from a run's results. `inputs` has the addresses that each input covers."""
        data = results[self._port.index]
        if isinstance(data, list):
            raise NotImplementedError(f"{self._label} is a tensor array. A handle holds one tensor.")
        # A view of an input would change when the input is next set.
        address = address_of(data := np.asarray(data))
        self._data = np.array(data) if True in [address in span for span in inputs] else data
        if self._port.lod_index is not None:
            self._lod_is_lost = (levels := results[self._port.lod_index]) is None
            self._lod = [level.tolist() for level in levels or ()]


class Input(Tensor):
    _role = "Input"

    def __init__(self, port: Port) -> None:
        super().__init__(port)
        self._buffer: Array = np.empty(0, np.uint8)
        self._on_gpu: Any = None  # shared data, which each run fetches anew
        self._shape = [0]  # what `reshape` last said; it may not fit the data

    def copy_from_cpu(self, data: Array) -> None:
        dtype = self._element_type(data, "copy_from_cpu")
        if data.nbytes > self._buffer.nbytes:
            # An input that has grown, such as a decoder's cache, is likely to grow again.
            self._buffer = np.empty(data.nbytes + min(self._buffer.nbytes // 2, _MOST_SPARE), np.uint8)
        self._data, self._shape = np.ndarray(data.shape, dtype, self._buffer), list(data.shape)
        self._on_gpu = None
        np.copyto(self._data, data)

    def share_external_data(self, data: Any) -> None:
        shared = data._value.settle() if is_tensor(data) else data
        data = np.asarray(shared) if is_tensor(data) else data
        self._element_type(data, "share_external_data")
        if not (data.flags.c_contiguous and data.flags.aligned and data.dtype.isnative):
            raise ValueError(
                f"{self._label}: share_external_data needs an aligned, C-contiguous array in native byte "
                "order. copy_from_cpu takes any layout."
            )
        self._data, self._shape = data.view(np.ndarray), list(data.shape)
        self._on_gpu = None if isinstance(shared, np.ndarray) else shared

    def reshape(self, shape: Sequence[int]) -> None:
        try:
            self._shape = [operator.index(size) for size in shape]
        except TypeError:
            raise TypeError(f"{self._label}: reshape takes a list of integers, not {shape!r}.") from None
        count = math.prod(self._shape)
        if self._data is not None and min(self._shape, default=0) >= 0 and count <= self._data.size:
            self._data = self._data.reshape(-1)[:count].reshape(self._shape)
        else:
            self._data = None

    def shape(self) -> list[int]:
        return list(self._shape)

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
        self._lod = levels

    def _element_type(self, data: Array, method: str) -> dtypes.DType:
        if not isinstance(data, np.ndarray):
            raise TypeError(f"{self._label}: {method} takes a NumPy array, not {type(data).__name__}.")
        dtype = data.dtype if data.dtype.isnative else data.dtype.newbyteorder("=")
        if dtype not in dtypes.ALL:
            raise TypeError(f"{self._label}: {method} takes an array of numbers, not of {data.dtype}.")
        return dtype

    def _supply(self, args: dict[int, Any]) -> None:
        """Check the data against the model's declaration, and enter it among a run's arguments."""
        data, port = self._data, self._port
        if data is None:
            reshaped = "" if self._shape == [0] else f" since it was reshaped to {self._shape}"
            raise ValueError(f"{self._label} has not been set{reshaped}. Call copy_from_cpu on its handle.")
        if port.dtype is not None and data.dtype != port.dtype:
            raise ValueError(
                f"{self._label} has dtype {data.dtype.name}, but the model takes {port.dtype.name}. "
                f"Convert it with .astype({port.dtype.name!r})."
            )
        if port.shape is not None and data.ndim != len(port.shape):
            raise ValueError(
                f"{self._label} has rank {data.ndim} (shape {list(data.shape)}), but the model takes rank "
                f"{len(port.shape)} (shape {list(port.shape)})."
            )
        if self._on_gpu is not None:
            data = self._data = np.asarray(self._on_gpu).reshape(-1)[: data.size].reshape(data.shape)
        args[port.index] = data
        if port.lod_index is not None:
            rows = len(data) if data.ndim else 0
            if self._lod and self._lod[-1][-1] != rows:
                raise ValueError(f"{self._label} has {rows} rows, but its LoD ends at {self._lod[-1][-1]}.")
            args[port.lod_index] = [np.array(level, np.int64) for level in self._lod]

    def _addresses(self) -> range:
        assert self._data is not None
        return range(start := address_of(self._data), start + self._data.nbytes)

    def _departs_from_declaration(self) -> bool:
        declared = self._port.shape or ()
        return any(wanted not in (-1, size) for size, wanted in zip(self._shape, declared, strict=False))

    def _describe(self) -> str:
        """Say what this input holds, for an error raised by the graph."""
        text = f"input {self._port.name!r} has shape {self._shape}"
        if self._lod and len(self._lod[0]) > 2:
            text += f" in {len(self._lod[0]) - 1} sequences"
        if self._port.shape is not None:
            link = "but" if self._departs_from_declaration() else "and"
            text += f", {link} the model declares {list(self._port.shape)}"
        return text

    def _shrink(self) -> int:
        """Give back the buffer if it is far larger than the data, and return how many bytes that frees."""
        data = self._data if self._data is not None and self._data.base is self._buffer else None
        slack = self._buffer.nbytes - (0 if data is None else data.nbytes)
        if slack < _SLACK_WORTH_FREEING:
            return 0
        self._buffer = np.empty(0, np.uint8)
        if data is not None:
            self.copy_from_cpu(data)
        return slack


def is_tensor(data: Any) -> bool:
    """Tell whether `data` is a `paddle.Tensor`, without loading the eager API for a program that has none."""
    module = sys.modules.get("yuloh.tensor._tensor")
    return module is not None and isinstance(data, module.Tensor)


def run_on(inputs: Collection[Input], run: Callable[[list[Any]], _Result]) -> _Result:
    """Check the inputs and call `run` with the graph's arguments. An op's error gains their shapes."""
    args: dict[int, Any] = {}
    for handle in inputs:
        handle._supply(args)
    try:
        return run([args[index] for index in range(len(args))])
    except (ValueError, IndexError) as error:
        given = "; ".join(handle._describe() for handle in inputs)
        kind = ValueError if isinstance(error, ValueError) else IndexError
        raise kind(f"The model cannot run on this data: {given}. {error}") from error
