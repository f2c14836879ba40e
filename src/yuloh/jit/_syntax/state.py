"""`Watch`: finds out what a branch or a loop's body changes in Python objects that existed before it."""

from __future__ import annotations

import contextlib
import functools
import pickle
import queue
import random
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from types import CellType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from ..._engine.ir import Undecided
from ..._engine.ir.schema import capturing
from ...nn import Layer
from ...tensor._tensor import Tensor
from .._chance import state_of
from .._holders import MISSING, ClassAttributes, Closed, Entries, Keyed, Slots
from .._uses import Use
from .forms import is_same
from .nodes import RUNTIME
from .ownership import is_users
from .values import UNDEFINED

watches: ContextVar[tuple[Watch, ...]] = ContextVar("watches", default=())
_PLAIN = frozenset({int, float, bool, str, bytes, type(None)})
_RIGID = (set, deque, bytearray, np.ndarray, random.Random, np.random.Generator, np.random.RandomState)
_GENERATORS = [(vars(random)["_inst"], "random"), (vars(np.random.mtrand)["_rand"], "numpy.random")]
_ACCESS: dict[type, type[Keyed]] = {CellType: Closed, dict: Entries, type: ClassAttributes}
_MAX_COMPARED = 1 << 20  # bytes of an array


class Names(NamedTuple):
    """The variables that a statement assigns, and that no other function can see."""

    live: tuple[str, ...] = ()
    dead: tuple[str, ...] = ()  # nothing reads these before they are assigned again


class Holder:
    """Something with items that can be assigned. A cell or a list has one, whose key is None."""

    def __init__(self, target: Any, label: str, keys: Iterable[str] | None = None) -> None:
        self.target, self.label = target, label
        self.is_variable = self.is_dead = False
        kind = next((kind for base, kind in _ACCESS.items() if isinstance(target, base)), Slots)
        self._keyed = kind(target, lambda key: Use.READ, [None] if kind is Closed else keys)
        self.before = self.items()

    def items(self) -> dict[Any, Any]:
        if isinstance(self.target, list):
            return {None: list.copy(self.target)}
        is_class = isinstance(self.target, type)
        found = self._keyed.items().items()
        return {
            key: item for key, item in found if item is not MISSING and not (is_class and key[:2] == "__")
        }

    def changed(self, now: dict[Any, Any]) -> list[Any]:
        before = self.before
        if isinstance(self.target, list):
            old, new = before[None], now[None]
            return [] if len(old) == len(new) and all(map(is_same, old, new)) else [None]
        keys = [k for k in before | now if not is_same(before.get(k, UNDEFINED), now.get(k, UNDEFINED))]
        return [key for key in keys if key is None or not isinstance(now.get(key), ModuleType)]

    def put(self, key: Any, value: Any) -> None:
        if isinstance(self.target, list):
            self.target[:] = value
        else:
            self._keyed.put(key, MISSING if value is UNDEFINED else value)


class Slot(NamedTuple):
    holder: Holder
    key: Any

    def __str__(self) -> str:
        return _label(self.holder.label, self.key)

    def before(self) -> Any:
        return self.holder.before.get(self.key, UNDEFINED)

    def now(self) -> Any:
        return self.holder.items().get(self.key, UNDEFINED)

    def put(self, value: Any) -> None:
        self.holder.put(self.key, value)


def _label(owner: str, key: Any) -> str:
    if key is None:
        return owner
    return f"{owner}{key}" if owner.endswith(".") or not owner else f"{owner}[{key!r}]"


@functools.lru_cache(maxsize=4096)
def _global_names(code: CodeType) -> frozenset[str]:
    inner = [_global_names(item) for item in code.co_consts if isinstance(item, CodeType)]
    return frozenset(code.co_names).union(*inner)


def _contents(item: Any) -> Any:
    """Return something that differs if `item`, which cannot be followed through a branch, has changed."""
    if isinstance(item, random.Random | np.random.Generator | np.random.RandomState):
        return pickle.dumps(state_of(item))
    if isinstance(item, np.ndarray):
        return item.tobytes() if item.nbytes <= _MAX_COMPARED else None
    return bytes(item) if isinstance(item, bytearray) else [*map(id, item)]


class Watch:
    """Takes a shallow copy of everything that some functions can reach."""

    def __init__(self, functions: Iterable[Callable[..., Any]], names: Names) -> None:
        self.seen: dict[int, Any] = {}
        self._holders: list[Holder] = []
        self._globals: set[tuple[int, str]] = set()
        self._rigid: list[tuple[Any, str, Any]] = []
        self._tensors: list[tuple[Any, str, bool]] = []
        functions = list(functions)
        for function in functions:
            for name, cell in _cells(function):
                if (name in names.live or name in names.dead) and id(cell) not in self.seen:
                    self.seen[id(cell)] = cell
                    self._holders.append(holder := Holder(cell, name))
                    holder.is_variable, holder.is_dead = True, name in names.dead
        self._walk([(holder.before.get(None), holder.label) for holder in self._holders])
        self._walk([(function, "") for function in functions] + _GENERATORS)
        for function in functions:
            self.add_globals(function)

    def add_globals(self, function: Any) -> None:
        """Watch the globals that a function names, as it is about to be called."""
        if not isinstance(function, FunctionType) or not is_users(function.__globals__.get("__name__")):
            return
        space = function.__globals__
        if names := [
            n for n in sorted(_global_names(function.__code__)) if (id(space), n) not in self._globals
        ]:
            self._globals.update((id(space), name) for name in names)
            self._walk(self._hold(space, "", names))

    def _hold(self, target: Any, label: str, keys: Iterable[str] | None = None) -> list[tuple[Any, str]]:
        self._holders.append(holder := Holder(target, label, keys))
        items = enumerate(target) if isinstance(target, list) else holder.before.items()
        return [(item, _label(label, key)) for key, item in items if type(item) not in _PLAIN]

    def _walk(self, found: list[tuple[Any, str]]) -> None:
        pending = deque(found)
        while pending:
            item, label = pending.popleft()
            if type(item) not in _PLAIN and id(item) not in self.seen:
                self.seen[id(item)] = item
                pending += self._inside(item, label)

    def _inside(self, item: Any, label: str) -> list[tuple[Any, str]]:
        if isinstance(item, Tensor):
            self._tensors.append((item._value, label, item._value.needs_grad))
            return []
        if isinstance(item, list | dict | CellType):
            return self._hold(item, label)
        if isinstance(item, tuple):
            return [(part, label) for part in item]
        if isinstance(item, queue.Queue):
            return [(item.queue, label)]
        if isinstance(item, _RIGID) and not isinstance(item, random.SystemRandom):
            self._rigid.append((item, label, _contents(item)))
            return [(part, label) for part in item] if isinstance(item, deque) else []
        if isinstance(item, FunctionType):
            defaults = [(item.__defaults__, item.__name__), (item.__dict__, f"{item.__name__}.")]
            return [(cell, name) for name, cell in _cells(item)] + defaults
        if isinstance(item, MethodType):
            return [(item.__self__, label), (item.__func__, label)]
        if isinstance(item, functools.partial):
            return [(item.func, label), (item.args, label), (item.keywords, label)]
        if isinstance(item, ModuleType):
            inner = self._hold(vars(item), f"{label}.") if is_users(item.__name__) else []
            return [pair for pair in inner if isinstance(pair[0], list | dict | set)]
        if isinstance(item, type):
            if not is_users(item.__module__):
                return []
            return [*self._hold(item, f"{item.__name__}."), (item.__bases__, label)]
        if not isinstance(item, Layer | SimpleNamespace) and not is_users(type(item).__module__):
            return [(getattr(item, "__dict__", {}).get("__wrapped__"), label)]
        slots = [name for base in type(item).__mro__ for name in vars(base).get("__slots__", ())]
        slots = [name for name in slots if not name.startswith("__")]
        inner = self._hold(item, f"{label}.", slots) if slots else []
        return [*inner, (getattr(item, "__dict__", None), f"{label}."), (type(item), label)]

    @contextlib.contextmanager
    def trying(self, changes: dict[Slot, Any], snapshot: Callable[[Any], Any]) -> Iterator[None]:
        """Put a snapshot of each slot that the block changes in `changes`. Then undo the block."""
        token = watches.set((*watches.get(), self))
        try:
            yield
            for item, label, contents in self._rigid:
                if _contents(item) != contents:
                    raise Undecided(
                        f"the {type(item).__name__} `{label}` is changed inside a branch or loop on a tensor"
                    )
            for tensor, label, needs_grad in self._tensors:
                if tensor.needs_grad != needs_grad and tensor not in capturing().scope.old_origins:
                    tensor.needs_grad = needs_grad
                    raise Undecided(f"stop_gradient of `{label}` is set inside a branch or loop on a tensor")
            for slot in self.changed():
                if not slot.holder.is_dead:
                    changes[slot] = snapshot(slot.now())
        finally:
            watches.reset(token)
            for slot in self.changed():
                slot.put(slot.before())

    def attributes(self) -> list[Any]:
        """Return what the watched objects' attributes and the globals hold now."""
        named = [holder for holder in self._holders if not holder.label or holder.label.endswith(".")]
        return [item for holder in named for item in holder.items().values()]

    def changed(self) -> list[Slot]:
        return [Slot(holder, key) for holder in self._holders for key in holder.changed(holder.items())]


def _cells(function: Any) -> list[tuple[str, CellType]]:
    """Return the variables that a function shares with others. A library's are none of the user's concern."""
    if not isinstance(function, FunctionType):
        return []
    module = function.__globals__.get("__name__")
    if (
        not is_users(module)
        and RUNTIME not in function.__code__.co_freevars
        and ".jit._syntax" not in str(module)
    ):
        return []
    return [*zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)]


def require_own(iterator: Any) -> None:
    """Refuse to advance an iterator that is older than the branch or loop being traced."""
    if isinstance(iterator, Iterator) and any(id(iterator) in watch.seen for watch in watches.get()):
        raise Undecided("a file or iterator from outside a branch or loop on a tensor is used inside it")
