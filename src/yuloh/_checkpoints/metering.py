"""An unpickler that keeps time and memory in proportion to the file.

A few bytes can ask for `bytearray(10**12)`, or name one value twice at each of sixty levels.
"""

from __future__ import annotations

import collections
import io
import pickle
import struct
import types
from collections.abc import Callable, Iterable
from typing import Any, BinaryIO, ClassVar

import numpy as np

from .._engine.base.limits import Allowance

_ITEM_BYTES = 40  # that Python takes for a small value in a container
_DEEPEST = 2000  # Hashing or freeing a much deeper value overflows the C stack.
_CONTAINERS = (tuple, list, set, frozenset, collections.deque)
_Handler = Callable[[Any], None]


class MeteredUnpickler(pickle._Unpickler):
    """It is the one written in Python, since only that lets each step be checked."""

    dispatch: ClassVar[dict[int, _Handler]] = pickle._Unpickler.dispatch.copy()
    stack: list[Any]
    metastack: list[list[Any]]
    read: Callable[[int], bytes]

    def __init__(self, stream: BinaryIO) -> None:
        start = stream.tell()
        size = stream.seek(0, io.SEEK_END) - start
        stream.seek(start)

        def read(count: int) -> bytes:
            if count > size:
                raise EOFError
            return stream.read(count)

        def whole_line() -> bytes:
            if not (line := stream.readline()).endswith(b"\n"):
                raise EOFError
            return line

        source = types.SimpleNamespace(read=read, readline=whole_line)
        super().__init__(source, encoding="latin1")  # as NumPy needs for files from Python 2
        self.allowance = Allowance(size)
        self._depths: dict[int, tuple[int, Any]] = {}  # Each holds its value, so that no identity recurs.

    def is_metered(self, function: Any) -> bool:
        """Tell whether a call is charged for its arguments."""
        raise NotImplementedError

    def charge(self, value: Any, kinds: Any = (dict, *_CONTAINERS)) -> None:
        """Count `value` as if every part of it were copied, looking into containers of these kinds."""
        pending = [value]
        while pending:
            if isinstance(item := pending.pop(), kinds):
                self.allowance.spend(_ITEM_BYTES * len(item))
                pending += [*item, *item.values()] if isinstance(item, dict) else item
            elif isinstance(item, np.ndarray):
                self.allowance.spend(max(item.nbytes, item.size))
            elif isinstance(item, range):
                self.allowance.spend(_ITEM_BYTES * len(item))
            elif isinstance(item, str | bytes | bytearray):
                self.allowance.spend(len(item))

    def _charge_call(self, function: Any, args: Any, named: Any = None) -> None:
        if not isinstance(args, tuple | list):
            raise pickle.UnpicklingError("a call has no arguments")
        if not self.is_metered(function):
            return
        self.charge((args, named))
        is_bytes = function is bytes or function is bytearray  # Given a number, these make so many zeros.
        if is_bytes and (named or not all(isinstance(arg, str | bytes | list) for arg in args)):
            raise pickle.UnpicklingError("it asks for bytes that it does not hold")

    def _instantiate(self, klass: Any, args: Any) -> None:
        self._charge_call(klass, args)
        super()._instantiate(klass, args)  # type: ignore[misc]

    def _note_depth(self, parts: Iterable[Any]) -> None:
        """`parts` have just become parts of the value on top of the stack."""
        depths, value = self._depths, self.stack[-1]
        depth = 1 + max((depths[id(part)][0] for part in parts if id(part) in depths), default=0)
        if depth > _DEEPEST:
            raise pickle.UnpicklingError("its values are nested too deeply")
        if depth > depths.get(id(value), (0,))[0]:
            depths[id(value)] = depth, value

    def _bytearray(self) -> None:
        """The inherited handler fills memory before it knows that the file is long enough."""
        (length,) = struct.unpack("<Q", self.read(8))
        if len(data := self.read(length)) < length:
            raise EOFError
        self.stack.append(bytearray(data))

    def set_state(self) -> None:
        super().load_build()  # type: ignore[misc]

    dispatch[pickle.BYTEARRAY8[0]] = _bytearray
    dispatch[pickle.BUILD[0]] = lambda self: self.set_state()


def _around(*opcodes: bytes) -> Callable[[Callable[[MeteredUnpickler, _Handler, bytes], None]], None]:
    """Wrap the handlers of some opcodes."""

    def install(wrapper: Callable[[MeteredUnpickler, _Handler, bytes], None]) -> None:
        def wrapped(handler: _Handler, opcode: bytes) -> _Handler:
            return lambda self: wrapper(self, handler, opcode)

        for opcode in opcodes:
            MeteredUnpickler.dispatch[opcode[0]] = wrapped(MeteredUnpickler.dispatch[opcode[0]], opcode)

    return install


@_around(pickle.GET, pickle.BINGET, pickle.LONG_BINGET, pickle.DUP)
def _repeat(self: MeteredUnpickler, handler: _Handler, opcode: bytes) -> None:
    """A tuple is hashed and walked anew wherever it occurs, and an array becomes a tensor each time."""
    handler(self)
    if isinstance(self.stack[-1], tuple | np.ndarray):
        self.charge(self.stack[-1], tuple)


@_around(pickle.REDUCE, pickle.NEWOBJ, pickle.NEWOBJ_EX)
def _call(self: MeteredUnpickler, handler: _Handler, opcode: bytes) -> None:
    self._charge_call(*self.stack[-3 if opcode == pickle.NEWOBJ_EX else -2 :])
    handler(self)


@_around(pickle.SETITEM, pickle.SETITEMS)
def _set_items(self: MeteredUnpickler, handler: _Handler, opcode: bytes) -> None:
    """No pickler assigns to a sequence, and a list that is put into a slice of itself doubles."""
    target = self.stack[-3] if opcode == pickle.SETITEM else self.metastack[-1][-1]
    if isinstance(target, list | bytearray | np.ndarray):
        raise pickle.UnpicklingError("it assigns to a sequence")
    handler(self)


# How many values each takes off the stack, or 0 for all since the mark.
_TAKEN = {
    **dict.fromkeys([pickle.TUPLE, pickle.LIST, pickle.DICT, pickle.FROZENSET, pickle.OBJ, pickle.INST], 0),
    **dict.fromkeys([pickle.APPENDS, pickle.SETITEMS, pickle.ADDITEMS], 0),
    **dict.fromkeys([pickle.TUPLE1, pickle.APPEND, pickle.REDUCE, pickle.NEWOBJ, pickle.BUILD], 1),
    **dict.fromkeys([pickle.TUPLE2, pickle.SETITEM, pickle.NEWOBJ_EX], 2),
    pickle.TUPLE3: 3,
}


@_around(*_TAKEN)
def _nest(self: MeteredUnpickler, handler: _Handler, opcode: bytes) -> None:
    parts = self.stack[-_TAKEN[opcode] :]
    handler(self)
    self._note_depth(parts)
