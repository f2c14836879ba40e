"""Finding the Python state that a function may reach, by following the names that its code mentions."""

from __future__ import annotations

import array
import builtins
import contextlib
import contextvars
import enum
import functools
import gc
import io
import logging
import operator
import os
import queue
import random
import sys
import threading
import types
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from .._engine.eager import EagerTensor
from ..nn import Layer
from ..tensor._tensor import Tensor
from ._errors import is_standard
from ._holders import ATOMS, MISSING, ClassAttributes, Closed, Elements, Entries, Holder, Items, Keyed, Slots
from ._uses import ANY_ATTRIBUTE, Use, note, uses_of

_MAX_ITEMS = 200_000
_MAX_BYTES = 2**24
_MAX_FOREIGN_FUNCTIONS = 500

_LIBRARY = __name__.partition(".")[0]
_LAYER_TABLES = ("_parameters", "_sub_layers", "_buffers", "_non_persistable_buffer_names_set")
# Their objects change from step to step, mostly in ways that a captured function does not depend on.
_CHANGING = tuple(f"{_LIBRARY}.{name}" for name in ("optimizer", "metric", "amp"))
_ONLY_FOR_NEW = frozenset({"__init__", "__new__", "__post_init__"})
_NEVER_CALLED = frozenset({"__repr__", "__del__", "__getstate__", "__setstate__", "__init_subclass__"})
_LINKS: dict[type, tuple[str, ...]] = {
    types.MethodType: ("__func__", "__self__"),
    types.BuiltinMethodType: ("__self__",),
    types.MethodWrapperType: ("__self__",),
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
    property: ("fget", "fset"),
    functools.cached_property: ("func",),
    functools.partial: ("func", "args", "keywords"),
    functools.partialmethod: ("func", "args", "keywords"),
    slice: ("start", "stop", "step"),
}
_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8
# The native classes of these modules hold nothing that a result could depend on, or are looked into.
_STATELESS = frozenset({"types", "typing", "_thread", "_abc", "collections", "functools", "operator"})
# Extensions that name no module claim to be among these.
_BUILT_IN = frozenset(
    item for item in (*vars(builtins).values(), *vars(types).values()) if type(item) is type
)
_VIEWS: Any = (types.MappingProxyType, type({}.keys()), type({}.values()), type({}.items()))
_FILE_READS = frozenset({"read", "readline", "readlines", "readinto", "getvalue"})
_CACHE: Any = type(functools.cache(len))
_ITEM_USES = {Use.FILL: Use.STORE, Use.TALLY: Use.UPDATE, Use.READ: Use.READ}


def _package(module: Any) -> str:
    return module.partition(".")[0] if isinstance(module, str) else ""


def _is_users(module: Any) -> bool:
    """More is watched than is converted: a library's code may read state too."""
    package = _package(module)
    return not is_standard(package) and package not in (_LIBRARY, "numpy", "scipy")


@functools.lru_cache(maxsize=4096)
def _is_foreign(module: Any) -> bool:
    """Tell whether a module is installed and imports nothing of yuloh's, so that it knows no tensors."""
    members = getattr(sys.modules.get(module), "__dict__", {})
    if "-packages" not in str(members.get("__file__")):
        return False
    kinds = (types.ModuleType, type, types.FunctionType)
    named = [item for item in list(members.values()) if issubclass(type(item), kinds)]
    origins = (item.__name__ if isinstance(item, types.ModuleType) else item.__module__ for item in named)
    return _LIBRARY not in map(_package, origins)


class _SprawlError(Exception):
    """Following names has led deep into libraries, as from a model's class to its downloader and on."""


class _Reach(enum.Enum):
    """How much of libraries' code a walk reads. It tries each in turn, until one does not sprawl."""

    ALL = enum.auto()
    ATTRIBUTES = enum.auto()  # those that methods name, so that the objects at hand are still watched
    NOTHING = enum.auto()


def _methods(cls: type) -> Iterator[tuple[str, types.FunctionType]]:
    for name, member in vars(cls).items():
        if isinstance(member := member.fget if isinstance(member, property) else member, types.FunctionType):
            yield name, member


def _is_method(function: types.FunctionType) -> bool:
    return "." in function.__qualname__.rpartition("<locals>.")[2]


def _codes(function: Any) -> Iterator[types.CodeType]:
    while isinstance(function, types.FunctionType):
        yield function.__code__
        function = vars(function).get("__wrapped__")


@functools.lru_cache(maxsize=1024)
def stored_by(cls: type, *, with_init: bool) -> frozenset[str]:
    """Return the attributes that the methods of one class assign to."""
    methods = [method for name, method in _methods(cls) if with_init or name != "__init__"]
    return frozenset().union(*(uses_of(code).stored for method in methods for code in _codes(method)))


def _is_native(cls: type) -> bool:
    is_fixed = not cls.__flags__ & _HEAP_TYPE or cls.__flags__ & _IMMUTABLE_TYPE
    return bool(is_fixed) or type(vars(cls).get("__new__")) is types.BuiltinFunctionType


def _hides_state(value: Any) -> bool:
    """Tell whether an object may keep changing data in C. One that is hashed by its value does not."""
    kind = type(value)
    natives = [base for base in kind.__mro__ if _is_native(base) and base not in _BUILT_IN]
    if all(_package(base.__module__) in _STATELESS for base in natives):
        return False
    if hasattr(kind, "__get__") or (callable(value) and hasattr(value, "__name__")):
        return False
    try:
        return hash(value) == object.__hash__(value)
    except TypeError:
        return True


def _may_be_read(file: io.IOBase) -> bool:
    """A logger's stream is only written to, whatever else the function reads."""
    mode = getattr(file, "mode", None)
    return not isinstance(mode, str) or "r" in mode or "+" in mode


def _is_unseen(function: Any) -> bool:
    return getattr(function, "_is_never_traced", False)


def _strengthened(use: Use, value: Any) -> Use:
    """`a += b` depends on what `a` is, unless that is a plain number or text."""
    if use is not Use.UPDATE or type(value) in ATOMS or value is MISSING:
        return use
    return Use.FILL if type(value) is list else Use.READ


class Walk:
    """`problem` says why what was found cannot be checked on each call, if it cannot."""

    def __init__(self, roots: Sequence[Any]) -> None:
        for reach in _Reach:
            self._reach = reach
            with contextlib.suppress(_SprawlError):
                self._settle(roots)
                break

    def _settle(self, roots: Sequence[Any]) -> None:
        """Walk until no new names turn up."""
        self.names: dict[str, Use] = {"forward": Use.READ, "backward": Use.READ}
        while True:
            known = dict(self.names)
            self._walk(roots)
            if self.names == known:
                break

    def _walk(self, roots: Sequence[Any]) -> None:
        self.holders: dict[int, Holder] = {}
        self.found: dict[int, Any] = {}
        self.generators: list[Any] = []
        self.caches: list[Any] = []
        self.global_names: set[str] = set()
        self.problem: str | None = None
        self._uses: dict[int, Use] = {}
        self._variables: dict[int, dict[str, Use]] = {}
        self._classes: set[type] = set()
        self._room, self._foreign_functions = _MAX_ITEMS, 0
        self._pending = [(root, Use.READ) for root in roots]
        while self._pending:
            value, use = self._pending.pop()
            if type(value) in ATOMS:
                if type(value) is str and ANY_ATTRIBUTE in self.names and value.isidentifier():
                    self.names[value] = Use.READ
            elif use > self._uses.get(id(value), Use.UPDATE):
                self._uses[id(value)], self.found[id(value)] = use, value
                self._visit(value, use)

    def _visit(self, value: Any, use: Use) -> None:
        kind = type(value)
        if kind in _LINKS:
            links = [getattr(value, name) for name in _LINKS[kind]]
            self._follow(
                *(link for link in links if not isinstance(link, types.ModuleType | contextvars.ContextVar))
            )
        elif kind is types.FunctionType:
            self._visit_function(value)
        elif kind is EagerTensor:
            self._hold(Slots(value, lambda key: Use.READ, ("needs_grad", "type")), follow=False)
        elif issubclass(kind, type):
            self._visit_class(value)
            for base in value.__mro__:
                self._follow(*(vars(base).get(name) for name in _ONLY_FOR_NEW if _is_users(base.__module__)))
        elif issubclass(kind, types.ModuleType):
            self._visit_module(value)
        elif issubclass(kind, random.Random | np.random.Generator | np.random.RandomState):
            self.generators.append(value)
        elif kind is _CACHE:
            self.caches += [value] if _is_users(value.__module__) else []
            self._follow(value.__wrapped__)
        elif kind is weakref.ref:
            self._follow(value())
        elif issubclass(kind, _VIEWS):
            self._follow(*gc.get_referents(value))
        elif kind in (operator.attrgetter, operator.methodcaller):
            self.names[ANY_ATTRIBUTE] = Use.READ
        elif not str(kind.__module__).startswith(f"{_LIBRARY}._engine"):
            self._visit_contents(value, _ITEM_USES[use])
            self._visit_object(value)

    def _follow(self, *values: Any) -> None:
        self._pending += [(value, Use.READ) for value in values]

    def _hold(self, holder: Keyed, *, follow: bool = True) -> None:
        before = holder.before = holder.items()
        plain = holder.use_of
        if holder.is_whole or not follow:
            uses = dict.fromkeys(before, Use.READ)
        else:
            uses = {key: _strengthened(plain(key), value) for key, value in before.items()}
            holder.use_of = lambda key: uses.get(key) or plain(key)
        self.holders[id(holder.target)] = holder
        self._pending += [(before[key], use) for key, use in uses.items() if follow and use >= Use.FILL]

    def _has_room(self, count: int, use: Use) -> bool:
        self._room -= count if use is Use.READ else 0
        if self._room < 0:
            self.problem = "it reaches too much Python data to check on each call. Pass it what it needs"
        return self._room >= 0

    # Code

    def _visit_function(self, function: types.FunctionType) -> None:
        if function is os.getenv:
            self._follow(os.environ)
        if _is_unseen(function):
            return
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        if not self._enters(function):  # it may be a decorator's wrapper
            contents = [Closed.get(cell, "", None) for cell in cells.values()]
            self._follow(*filter(callable, contents))
            return
        uses = uses_of(function.__code__)
        for name, use in uses.attributes.items():
            note(self.names, name, use)
        self.global_names.update(uses.globals)
        self._hold_variables(Entries, function.__globals__, uses.globals)
        for name, cell in cells.items():
            if name != "__class__":
                self._hold_variables(Closed, cell, {"cell_contents": uses.cells.get(name, Use.READ)})
        self._hold(Slots(function, lambda name: Use.READ, ("__code__", "__defaults__", "__kwdefaults__")))
        self._follow(*(sys.modules.get(name) for name in uses.imports))
        if vars(function):
            self._hold(Entries(vars(function), self._attribute_use(), None))

    def _enters(self, function: types.FunctionType) -> bool:
        """Tell whether to look into all of a function. Of a library's method, it may note just the names."""
        if not _is_users(module := function.__globals__.get("__name__")):
            return False
        if not isinstance(module, str) or not _is_foreign(module):
            return True
        if self._reach is _Reach.NOTHING or (self._reach is _Reach.ATTRIBUTES and not _is_method(function)):
            return False
        self._foreign_functions += 1
        if self._foreign_functions > _MAX_FOREIGN_FUNCTIONS:
            raise _SprawlError
        if self._reach is _Reach.ATTRIBUTES:
            for name, use in uses_of(function.__code__).attributes.items():
                note(self.names, name, use)
        return self._reach is _Reach.ALL

    def _hold_variables(self, kind: type[Keyed], target: Any, uses: dict[str, Use]) -> None:
        table = self._variables.setdefault(id(target), {})
        known = dict(table)
        for name, use in uses.items():
            note(table, name, use)
        if table != known:
            self._hold(kind(target, table.__getitem__, table))

    def _visit_module(self, module: types.ModuleType) -> None:
        members = vars(module)
        if _is_users(name := members.get("__name__")):
            self._hold_variables(
                Entries, members, {key: self.names[key] for key in self.names if key in members}
            )
        elif name == "os":
            self._follow(*(members[key] for key in ("environ", "getenv") if key in self.names))

    def _visit_class(self, cls: type) -> None:
        if cls in self._classes:
            return
        self._classes.add(cls)
        inherited = {
            name
            for base in cls.__mro__
            if _package(base.__module__) == _LIBRARY and not base.__module__.startswith(_CHANGING)
            for name in vars(base)
        }
        use_of_name = self._attribute_use()

        def use_of(name: str) -> Use:
            if name.startswith("__") and name.endswith("__"):
                is_method = any(callable(vars(base).get(name)) for base in cls.__mro__)
                return Use.READ if is_method and name not in _ONLY_FOR_NEW | _NEVER_CALLED else Use.NONE
            return Use.READ if name in inherited else use_of_name(name)

        if _is_users(cls.__module__):
            self._hold(ClassAttributes(cls, use_of, None))
        elif "forward" in vars(cls):
            self._hold(ClassAttributes(cls, use_of, ["forward"]))
        for base in cls.__bases__:
            self._visit_class(base)

    # Data

    def _visit_contents(self, value: Any, use: Use) -> None:
        if isinstance(value, tuple | frozenset):
            self._follow(*(value if self._has_room(len(value), Use.READ) else ()))
        elif isinstance(value, dict) and self._has_room(len(value), use):
            holder = Entries(value, lambda key: use, None)
            holder.is_whole = use is Use.READ
            self._hold(holder)
            self._follow(*(value if holder.is_whole else ()))
        elif isinstance(value, list | set | deque) and self._has_room(len(value), use):
            if use is Use.UPDATE and not ATOMS.issuperset(map(type, value)):
                use = Use.READ
            self.holders[id(value)] = Items(value, use)
            self._follow(*(value if use is Use.READ else ()))
        elif isinstance(value, np.ndarray | bytearray | array.array | memoryview):
            elements = np.asarray(value)
            if elements.dtype.hasobject or elements.nbytes > _MAX_BYTES:
                self._has_room(_MAX_ITEMS + 1, use)
            else:
                self.holders[id(value)] = Elements(elements, use)
        elif self._is_used_up(value):
            self.problem = f"it takes values from a {type(value).__name__}. Pass them to it as arguments"
        elif not isinstance(value, dict | list | set | io.IOBase) and _hides_state(value):
            self.problem = (
                f"it uses a {type(value).__name__}, whose state cannot be watched. Pass it what it needs"
            )

    def _is_used_up(self, value: Any) -> bool:
        if isinstance(value, io.IOBase):
            return not _FILE_READS.isdisjoint(self.names) and _may_be_read(value)
        is_loader = str(type(value).__module__).startswith(f"{_LIBRARY}.io") and hasattr(value, "__iter__")
        return is_loader or isinstance(
            value, Iterator | queue.Queue | queue.SimpleQueue | contextvars.ContextVar
        )

    def _attribute_use(
        self, own: frozenset[str] = frozenset(), *, least: Use = Use.NONE
    ) -> Callable[[str], Use]:
        names = self.names

        def use_of(name: str) -> Use:
            if name in own or (ANY_ATTRIBUTE in names and least is Use.NONE):
                return Use.READ
            return max(names[name], least) if name in names else Use.NONE

        return use_of

    def _visit_object(self, value: Any) -> None:
        kind = type(value)
        if links := getattr(kind, "_links", None):
            self._follow(*(getattr(value, name) for name in links))
            return
        self._visit_class(kind)
        bases = [base for base in kind.__mro__ if _package(base.__module__) == _LIBRARY]
        is_whole = False
        if isinstance(value, Tensor):
            use_of = self._attribute_use(frozenset({"_value"}))
        elif any(base.__module__.startswith(_CHANGING) for base in bases):
            use_of = self._attribute_use(self._read_by_methods(bases), least=Use.READ)
        elif isinstance(value, logging.Logger):
            use_of = self._attribute_use(frozenset({"level", "disabled"}))
        else:
            bases += [base for base in kind.__mro__ if base not in bases and not _is_users(base.__module__)]
            is_container = isinstance(value, Mapping | Sequence) and not _is_users(kind.__module__)
            is_whole = _package(kind.__module__) == _LIBRARY or is_container
            own = frozenset(_LAYER_TABLES if isinstance(value, Layer) else ())
            use_of = self._attribute_use(own.union(*(stored_by(base, with_init=True) for base in bases)))
        if kind.__dictoffset__ or issubclass(kind, threading.local):
            holder = Entries(vars(value), (lambda key: Use.READ) if is_whole else use_of, None)
            holder.is_whole, holder.is_attributes = is_whole, True
            if holder.target is not value and self._uses.get(id(holder.target)) is not Use.READ:
                self._hold(holder)
        slots = [
            name
            for base in kind.__mro__
            if "__slots__" in vars(base) and _is_users(base.__module__)
            for name, member in vars(base).items()
            if type(member) is types.MemberDescriptorType
        ]
        if slots:
            self._hold(Slots(value, use_of, slots))
        elif isinstance(value, Layer) and id(value) not in self.holders:  # wrappers assign to `__class__`
            self._hold(Slots(value, lambda name: Use.READ, ["__class__"]), follow=False)

    def _read_by_methods(self, bases: list[type]) -> frozenset[str]:
        """Return the attributes that are read by those methods of library classes that the function names."""
        methods = [pair for base in bases for pair in _methods(base) if not _is_unseen(pair[1])]
        read: set[str] = set()
        while called := [pair for pair in methods if pair[0] in self.names or pair[0] in read]:
            methods = [pair for pair in methods if pair not in called]
            read.update(*(uses_of(method.__code__).attributes for _, method in called))
        return frozenset(read)
