"""`Cache`: a function's captures. It picks one for each call, makes another, or runs the function eagerly."""

from __future__ import annotations

import logging
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from .._engine.base.contexts import holding
from .._engine.base.generator import default_generator
from .._engine.capture.steps import NotRun
from .._engine.capture.taped_arrays import NeedsReplay
from .._engine.eager import is_recording
from .._engine.ir import Undecided
from .._engine.ir.schema import special_mode
from ..framework._dtypes import default_dtype
from ..framework._modes import stands_for_graph
from ._arguments import Arguments, is_plain_tensor
from ._capture import Capture, Lifted
from ._errors import users_line, where
from ._guard import Guard, Place
from ._input_spec import InputSpec
from ._open_sizes import Types, candidates, open_axes
from ._templates import Unrepeatable
from ._watching import Watch, tracing_alone

_MAX_KEYS = 64
_MAX_PER_KEY = 8

# A capture runs up a debt, which runs pay off. A function that is too deep in debt is no longer captured.
_COST_OF_NEW_ARGUMENTS = 4
_COST_OF_NEW_STATE = 8
_MAX_DEBT = 64

logger = logging.getLogger("yuloh.jit")


@dataclass
class _Entry:
    """What there is for calls with one key."""

    specs: Any
    objects: list[Any]  # the key holds their ids
    captures: list[Capture] = field(default_factory=list)
    refusals: list[Guard] = field(default_factory=list)  # the states in which capture failed


@dataclass
class _Family:
    """What there is for calls that differ only in their sizes."""

    objects: list[Any]
    seen: list[Types] = field(default_factory=list)
    captures: list[Capture] = field(default_factory=list)
    may_open: bool = True


def _bounded(table: dict[Any, Any], key: Any, item: Any) -> Any:
    if key not in table and len(table) >= _MAX_KEYS:
        table.pop([*table][0], None)  # noqa: RUF015  (another thread may change it under an iterator)
    return table.setdefault(key, item)


def _put_first(items: list[Any], item: Any) -> None:
    items[:] = [item, *(other for other in items if other is not item)][:_MAX_PER_KEY]


class Cache:
    def __init__(self, function: Callable[..., Any], input_spec: Any, *, full_graph: bool) -> None:
        self._function, self._input_spec, self._full_graph = function, input_spec, full_graph
        self._entries: dict[Any, _Entry] = {}
        self._families: dict[Any, _Family] = {}
        self._lifted: set[Place] = set()
        self._debt = 0
        self._has_warned = self._was_unrepeatable = self._has_given_up = False
        self.latest: _Entry | None = None
        self.count = 0

    def call(self, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
        try:
            arguments = Arguments(args, named)
        except RecursionError:
            return self._fall_back(args, named, Undecided("an argument contains itself"))
        tensors = arguments.tensors
        types: Any = tuple([tensor._value.type for tensor in tensors])
        flags = tuple([(tensor._value.needs_grad, tensor._value.origin is None) for tensor in tensors])
        key = (arguments.key, flags, is_recording(), special_mode(None), default_dtype(), types)
        if (entry := self._entries.get(key)) is None:
            specs = arguments.replaced(lambda tensor: InputSpec(tensor._value.shape, tensor._value.dtype))
            entry = _bounded(self._entries, key, _Entry(specs, arguments.objects))
        self.latest = entry
        for position, capture in enumerate(entry.captures):
            if (inputs := capture.inputs(tensors)) is not None:
                if position:
                    _put_first(entry.captures, capture)
                self._debt -= 1
                return self._run(capture, inputs, arguments, entry)
        if any(guard.holds() for guard in entry.refusals):
            return self._run_refused(args, named)
        return self._miss(arguments, key, entry)

    def _run(self, capture: Capture, inputs: list[Any], arguments: Arguments, entry: _Entry) -> Any:
        state = default_generator.state
        try:
            return capture.run(inputs)
        except NotRun as stop:
            error = stop.__cause__
        default_generator.state = state
        if not isinstance(error, Exception):  # tensors share memory that the capture took to be apart
            return self._function(*arguments.args, **arguments.named)
        # Most likely the data is at fault, and then eager mode raises the error that the program expects.
        result = self._function(*arguments.args, **arguments.named)
        self._report(error)
        entry.captures[:] = [other for other in entry.captures if other is not capture]
        _put_first(entry.refusals, capture.guard)
        return result

    def _miss(self, arguments: Arguments, key: Any, entry: _Entry) -> Any:
        types, tensors = key[-1], arguments.tensors
        kin = (*key[:-1], *((type.dtype, type.ndim) for type in types))
        family = _bounded(self._families, kin, _Family(arguments.objects))
        for capture in family.captures:
            if capture.fits(types) and (inputs := capture.inputs(tensors)) is not None:
                _put_first(entry.captures, capture)
                self._debt -= 1
                return self._run(capture, inputs, arguments, entry)
        if self._has_given_up:
            del entry.captures[2:], entry.refusals[2:], family.captures[2:]  # checking them costs time too
            return self._function(*arguments.args, **arguments.named)
        is_new = not (entry.captures or entry.refusals)
        debt = max(self._debt, 0) + (_COST_OF_NEW_ARGUMENTS if is_new else _COST_OF_NEW_STATE)
        changed = [found for capture in entry.captures[:1] for found in capture.guard.differences()]
        self._lifted.update((id(target), name) for target, name, old in changed if is_plain_tensor(old))
        if debt > _MAX_DEBT and not self._full_graph:
            self._has_given_up = True
            names = [name for _, name, _ in changed if isinstance(name, str) and name != "cell_contents"]
            what = "its arguments keep" if is_new else f"{names[0] if names else 'what it reads'} keeps"
            return self._fall_back(arguments.args, arguments.named, Undecided(f"{what} changing"))
        family.seen = [*(earlier for earlier in family.seen[-_MAX_PER_KEY:] if earlier != types), types]
        with tracing_alone(self._function, arguments.objects) as watch:
            found = self._capture(arguments, types, family, watch)
        if isinstance(found, Capture):
            self._debt, self._was_unrepeatable = debt, False
            self.count += 1
            logger.info("to_static captured %s for %s", self._name, ", ".join(map(str, found.types)))
            _put_first(entry.captures, found)
            return self._run(found, found.first_inputs(tensors), arguments, entry)
        if isinstance(found, Unrepeatable) and not self._was_unrepeatable:
            self._was_unrepeatable = True
            return self._function(*arguments.args, **arguments.named)
        refusal = Guard(() if watch.problem else watch.holders.values())
        result = self._fall_back(arguments.args, arguments.named, found)
        self._debt = debt
        _put_first(entry.refusals, refusal)
        return result

    def _capture(
        self, arguments: Arguments, types: Types, family: _Family, watch: Watch
    ) -> Capture | Exception:
        if watch.problem:
            return Undecided(watch.problem)
        declared = open_axes(self._function, self._input_spec, arguments)
        for opened in candidates(types, declared, family.seen) if family.may_open else ():
            if isinstance(found := self._trace(arguments, opened, watch), Capture):
                _put_first(family.captures, found)
            if isinstance(found, Capture | Unrepeatable):
                return found
            logger.info("to_static could not leave sizes open in %s: %s", self._name, found)
        found = self._trace(arguments, types, watch)
        if isinstance(found, Capture) and candidates(types, declared, family.seen):
            family.may_open = False
        return found

    def _trace(self, arguments: Arguments, types: Types, watch: Watch) -> Capture | Exception:
        while True:
            try:
                return Capture(
                    self._function, arguments, types, watch, self._lifted, full_graph=self._full_graph
                )
            except BaseException as error:
                watch.restore()
                if not isinstance(error, Exception):
                    raise
                if not isinstance(error, Lifted):
                    return error

    @property
    def _name(self) -> str:
        return getattr(self._function, "__qualname__", type(self._function).__name__)

    def _fall_back(self, args: tuple[Any, ...], named: dict[str, Any], error: Exception) -> Any:
        if self._full_graph and not isinstance(error, Undecided):
            raise error
        if self._must_raise(error):
            self._report(error)
        result = self._run_refused(args, named)  # if this raises, the fault is the program's
        self._report(error)
        return result

    def _run_refused(self, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
        if not self._full_graph:
            return self._function(*args, **named)
        with holding(stands_for_graph, True):
            return self._function(*args, **named)

    def _must_raise(self, error: Exception) -> bool:
        return self._full_graph and not isinstance(error, NeedsReplay)

    def _report(self, error: Exception) -> None:
        if self._has_warned and not self._must_raise(error):
            return
        code = getattr(self._function, "__code__", None)
        file, line = users_line(error) or (
            (code.co_filename, code.co_firstlineno) if code else ("<unknown>", 0)
        )
        reason = str(error) if isinstance(error, Undecided) else f"{type(error).__name__}: {error}"
        detail = f"{reason.rstrip('.')}. See {where(error) or f'{file}, line {line}'}"
        if self._must_raise(error):
            raise RuntimeError(f"to_static cannot capture {self._name}: {detail}") from error
        self._has_warned = True
        warnings.warn_explicit(f"to_static runs {self._name} eagerly: {detail}", UserWarning, file, line)
