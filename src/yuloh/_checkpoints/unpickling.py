"""Reading pickles without running code of the file's choosing."""

from __future__ import annotations

import builtins
import collections
import math
import pickle
import types
from collections.abc import Container
from typing import Any, BinaryIO

import numpy as np

from .._engine.base.dtypes import Array
from . import random_states
from .random_states import PendingState

_NDARRAY = object()  # stands for the class, whose constructor can read any bytes as pointers
_OBJECT_FLAGS = 0x3F  # those of a dtype that say whether its elements are pointers
_numpy_scalar: Any = np.float32().__reduce__()[0]


class RefusedGlobalError(pickle.UnpicklingError):
    """A pickle names a class or function that is not allowed. The message is that name."""


def _empty_array(kind: Any, shape: Any, dtype: Any) -> Array:
    if kind is not _NDARRAY and not issubclass(kind, np.ndarray):
        raise pickle.UnpicklingError("an array has no array class")
    return np.ndarray.__new__(np.ndarray if kind is _NDARRAY else kind, (0,), np.int8)


def _array_from_buffer(buffer: Any, dtype: Any, shape: Any, order: Any) -> Array:
    return np.frombuffer(bytearray(memoryview(buffer)), dtype).reshape(shape, order=order)


def _scalar(dtype: Any, data: Any) -> Any:
    if dtype.hasobject:
        raise pickle.UnpicklingError("a NumPy scalar holds objects")
    return _numpy_scalar(dtype, data)


class _PendingDtype:
    """Stands for a dtype until its state arrives, so that no array has a dtype that can still change."""

    def __init__(self, spec: str, align: Any = False, copy: Any = True) -> None:
        self.spec, self.align = str(spec), bool(align)

    def finish(self, state: Any) -> Any:
        dtype: Any = np.dtype(self.spec, self.align, True)
        dtype.__setstate__(state)
        honest = np.lib.format.descr_to_dtype(np.lib.format.dtype_to_descr(dtype))
        if (
            honest != dtype
            or (honest.flags ^ dtype.flags) & _OBJECT_FLAGS
            or honest.itemsize != dtype.itemsize
        ):
            raise pickle.UnpicklingError("a dtype contradicts itself")
        return dtype


def _dense_tensor(expression: Any, variables: Any) -> Any:
    """Stand in for `eval`, through which Paddle stores a raw DenseTensor."""
    if expression != "data" or type(variables) is not dict or list(variables) != ["data"]:
        raise RefusedGlobalError("builtins.eval")
    return variables["data"]


def _encode(text: str, encoding: str) -> bytes:
    """Stand in for `codecs.encode`, through which protocol 2 stores bytes."""
    if encoding != "latin1":
        raise RefusedGlobalError("_codecs.encode")
    return text.encode("latin1")


_BUILTINS = "bool bytearray bytes complex dict float frozenset int list range set slice str tuple"
_COLLECTIONS = "Counter OrderedDict defaultdict deque"
_ALLOWED: dict[str, Any] = {
    **{f"builtins.{name}": getattr(builtins, name) for name in _BUILTINS.split()},
    **{f"collections.{name}": getattr(collections, name) for name in _COLLECTIONS.split()},
    "builtins.eval": _dense_tensor,
    "_codecs.encode": _encode,
    f"{random_states.MODULE}.{random_states.NAME}": PendingState,
    "numpy.dtype": _PendingDtype,
    "numpy.ndarray": _NDARRAY,
    "numpy.core.multiarray._reconstruct": _empty_array,
    "numpy.core.multiarray.scalar": _scalar,
    "numpy.core.numeric._frombuffer": _array_from_buffer,
}
_PYTHON2_BUILTINS = {"long": "int", "unicode": "str", "xrange": "range"}


def read_pickle(stream: BinaryIO, trusted: Container[str] = ()) -> Any:
    """Read one pickle. `trusted` has the dotted names that it may use beyond plain data, or "*" for all."""
    return _Unpickler(stream, trusted).load()


class _Unpickler(pickle._Unpickler):
    """The unpickler that is written in Python, since only that one lets the setting of state be checked."""

    dispatch = pickle._Unpickler.dispatch.copy()
    stack: list[Any]
    memo: dict[int, Any]

    def __init__(self, stream: BinaryIO, trusted: Container[str]) -> None:
        def whole_line() -> bytes:
            if not (line := stream.readline()).endswith(b"\n"):
                raise EOFError
            return line

        source = types.SimpleNamespace(read=stream.read, readline=whole_line)
        super().__init__(source, encoding="latin1")  # as NumPy needs for files from Python 2
        self._trusted = trusted

    def find_class(self, module: str, name: str) -> Any:
        if module == "__builtin__":
            module, name = "builtins", _PYTHON2_BUILTINS.get(name, name)
        dotted = f"{module}.{name}"
        if (allowed := _ALLOWED.get(dotted.replace("numpy._core.", "numpy.core."))) is not None:
            return allowed
        if dotted in self._trusted or "*" in self._trusted:
            return super().find_class(module, name)
        raise RefusedGlobalError(dotted)

    def _build(self) -> None:
        """Set an object's state. NumPy takes one on trust, and a false one makes it follow wild pointers."""
        target, state = self.stack[-2:]
        if isinstance(target, _PendingDtype | PendingState):
            finished = type(target).finish(target, state)  # type: ignore[arg-type]
            self.stack[-2:] = [finished]
            if (
                key := next((key for key in reversed(self.memo) if self.memo[key] is target), None)
            ) is not None:
                self.memo[key] = finished
            return
        if isinstance(target, type | types.FunctionType | np.dtype | np.generic):
            raise pickle.UnpicklingError("it tries to change a class, a function or a dtype")
        is_objects = type(target) is np.ndarray and state[-3].hasobject
        if is_objects and len(state[-1]) != math.prod(state[-4]):
            raise pickle.UnpicklingError("an array's shape does not match its elements")
        super().load_build()  # type: ignore[misc]

    dispatch[pickle.BUILD[0]] = _build  # type: ignore[assignment]
