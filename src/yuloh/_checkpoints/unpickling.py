"""Reading pickles without running code of the file's choosing."""

from __future__ import annotations

import builtins
import collections
import copyreg
import pickle
import types
from collections.abc import Container
from typing import Any, BinaryIO

import numpy as np

from . import arrays, random_states
from .metering import MeteredUnpickler
from .random_states import PendingState


class RefusedGlobalError(pickle.UnpicklingError):
    """A pickle names a class or function that is not allowed. The message is that name."""


def _dense_tensor(expression: Any, variables: Any = None, *scopes: Any) -> Any:
    """Stand in for `eval`, through which Paddle stores a raw DenseTensor."""
    if scopes or expression != "data" or type(variables) is not dict or list(variables) != ["data"]:
        raise RefusedGlobalError("builtins.eval")
    return variables["data"]


def _encode(text: str, encoding: str) -> bytes:
    """Stand in for `codecs.encode`, through which protocol 2 stores bytes."""
    if encoding != "latin1":
        raise RefusedGlobalError("_codecs.encode")
    return text.encode("latin1")


def _check_attributes(container: Any, state: Any) -> None:
    """An OrderedDict may carry notes. With an `__array_interface__`, NumPy would read from any address."""
    for attributes in state if type(state) is tuple else [state]:
        if attributes is not None and type(attributes) is not dict:
            raise pickle.UnpicklingError("a container's attributes are not valid")
        for name in attributes or ():
            if name.startswith("__") or hasattr(type(container), name):
                raise pickle.UnpicklingError(f"it tries to set {name!r} on a container")


_BUILTINS = "bool bytearray bytes complex dict float frozenset int list range set slice str tuple"
_COLLECTIONS = "Counter OrderedDict defaultdict deque"
_ALLOWED: dict[str, Any] = {
    **{f"builtins.{name}": getattr(builtins, name) for name in _BUILTINS.split()},
    **{f"collections.{name}": getattr(collections, name) for name in _COLLECTIONS.split()},
    "builtins.eval": _dense_tensor,
    "_codecs.encode": _encode,
    f"{random_states.MODULE}.{random_states.NAME}": PendingState,
    "numpy.dtype": arrays.PendingDtype,
    "numpy.ndarray": arrays.NDARRAY,
    "numpy.core.multiarray._reconstruct": arrays.empty_array,
    "numpy.core.multiarray.scalar": arrays.scalar,
    "numpy.core.numeric._frombuffer": arrays.array_from_buffer,
}
_ALLOWED_IDENTITIES = frozenset(map(id, _ALLOWED.values()))
_PYTHON2_BUILTINS = {"long": "int", "unicode": "str", "xrange": "range"}


def read_pickle(stream: BinaryIO, trusted: Container[str] = ()) -> Any:
    """Read one pickle. `trusted` has the dotted names that it may use beyond plain data, or "*" for all."""
    return _Unpickler(stream, trusted).load()


class _Unpickler(MeteredUnpickler):
    memo: dict[int, Any]

    def __init__(self, stream: BinaryIO, trusted: Container[str]) -> None:
        super().__init__(stream)
        self._trusted = trusted

    def is_metered(self, function: Any) -> bool:
        """A trusted class may be given anything, even values that hold each other."""
        return id(function) in _ALLOWED_IDENTITIES

    def find_class(self, module: str, name: str) -> Any:
        if module == "__builtin__":
            module, name = "builtins", _PYTHON2_BUILTINS.get(name, name)
        dotted = f"{module}.{name}"
        if (allowed := _ALLOWED.get(dotted.replace("numpy._core.", "numpy.core."))) is not None:
            return allowed
        if dotted in self._trusted or "*" in self._trusted:
            return super().find_class(module, name)
        raise RefusedGlobalError(dotted)

    def get_extension(self, code: int) -> None:
        """The inherited method looks in a cache that every unpickler in the process shares."""
        if code not in (names := copyreg._inverted_registry):  # type: ignore[attr-defined]
            raise pickle.UnpicklingError(f"the extension code {code} is not registered")
        self.stack.append(self.find_class(*names[code]))

    def set_state(self) -> None:
        target, state = self.stack[-2:]
        if isinstance(target, arrays.PendingDtype | PendingState):
            self.charge(state)
            finished = type(target).finish(target, state)  # type: ignore[arg-type]
            self.stack[-2:] = [finished]
            for key in reversed(self.memo):
                if self.memo[key] is target:
                    self.memo[key] = finished
                    break
                self.allowance.spend(8)  # or else many long searches would cost their square
            return
        if isinstance(target, type | types.FunctionType | np.dtype | np.generic):
            raise pickle.UnpicklingError("it tries to change a class, a function or a dtype")
        if isinstance(target, np.ndarray):
            self.allowance.spend(arrays.check_state(target, state))
        elif type(target).__module__ in ("builtins", "collections"):
            _check_attributes(target, state)
        super().set_state()
