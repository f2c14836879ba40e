"""`Watch`: the Python state that a function may reach, noted before it is traced so as to be put back."""

from __future__ import annotations

import gc
import os
import threading
import types
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

from .._engine.base.generator import default_generator
from .._engine.capture.cells import DATA, Cell
from .._engine.eager import EagerTensor, tape
from .._engine.ir.sizes import Symbol
from ..framework._dtypes import default_dtype, set_default_dtype
from ..tensor._tensor import Tensor
from ..utils import unique_name
from ._chance import Generators
from ._holders import ATOMS, MISSING, Keyed
from ._uses import Use
from ._walking import Walk


def is_traced(value: Any) -> bool:
    """Tell whether this is a tensor without elements, or a symbolic size."""
    value = value._value if isinstance(value, Tensor) else value
    return type(value) is Symbol or (type(value) is EagerTensor and type(DATA.__get__(value)) is Cell)


class Watch(Walk):
    def __init__(self, function: Any, args: Any) -> None:
        super().__init__([function, args])
        self.chance = Generators(self.generators)
        self._modes = default_dtype(), tape.is_recording()
        self._random_state = default_generator.state
        self._names_given = Walk([unique_name.generator]).holders.values()

    def mentions(self) -> Iterator[str]:
        yield from (*self.names, *self.global_names)
        named = (types.BuiltinFunctionType, types.FunctionType, type)
        yield from (item.__name__ for item in self.found.values() if type(item) in named)

    def have_modes_changed(self) -> bool:
        return self._modes != (default_dtype(), tape.is_recording())

    def leaves(self, root: Any) -> Iterator[Any]:
        """Yield the tensors, symbolic sizes and objects from before the call that `root` is made of."""
        seen, pending = set(), [root]
        while pending:
            if type(item := pending.pop()) in ATOMS or id(item) in seen:
                continue
            seen.add(id(item))
            if id(item) in self.found or isinstance(item, Tensor | EagerTensor | Symbol):
                yield item
            elif type(item) is types.FunctionType:
                pending += [item.__closure__, item.__defaults__]
            elif not isinstance(item, type | types.ModuleType):
                pending += gc.get_referents(item)

    def clear_caches(self) -> bool:
        """Empty each `functools` cache that has kept a traced tensor, and tell whether there was one."""
        spoilt = [cache for cache in self.caches if any(map(is_traced, self.leaves(gc.get_referents(cache))))]
        for cache in spoilt:
            cache.cache_clear()
        return bool(spoilt)

    def _accept_others_changes(self) -> None:
        """An attribute that the function never names was changed by another thread, if there is one."""
        for holder in self.holders.values() if threading.active_count() > 1 else ():
            if isinstance(holder, Keyed):
                for key, value in holder.changes().items():
                    if holder.use_of(key) is not Use.NONE or any(map(is_traced, self.leaves(value))):
                        continue
                    if value is MISSING:
                        holder.before.pop(key, None)
                    else:
                        holder.before[key] = value

    def restore(self) -> None:
        self._accept_others_changes()
        for holder in (*self.holders.values(), *self._names_given):
            holder.restore()
        self.clear_caches()
        self.chance.restore()
        set_default_dtype(self._modes[0])
        tape.set_recording(self._modes[1])
        default_generator.state = self._random_state


class _Traces:
    lock = threading.RLock()
    watches: ClassVar[list[Watch]] = []  # of the traces that the lock's holder is in


@contextmanager
def tracing_alone(function: Any, args: Any) -> Iterator[Watch]:
    """A trace puts stand-ins into shared objects and rolls those back, so one thread at a time makes one."""
    with _Traces.lock:
        _Traces.watches.append(watch := Watch(function, args))
        try:
            yield watch
        finally:
            _Traces.watches.pop()


def _undo_parents_traces() -> None:
    """A trace that another thread was making will never end in a forked child."""
    if _Traces.lock.acquire(blocking=False):
        _Traces.lock.release()
        return
    _Traces.lock = threading.RLock()
    while _Traces.watches:
        for holder in _Traces.watches.pop().holders.values():
            holder.restore()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_undo_parents_traces)


@contextmanager
def restoring(function: Any, args: Any) -> Iterator[Watch]:
    """After this block, put back the Python state that `function` can reach, also through `args`."""
    watch = Watch(function, args)
    try:
        yield watch
    finally:
        watch.restore()
