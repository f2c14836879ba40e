"""`Capture`: one trace of a function, with when it applies and what it does to Python objects."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from operator import is_
from typing import Any

from .._engine.capture import Program, Tracer
from .._engine.ir import TensorType, Undecided, known
from .._engine.ir.schema import special_mode, using
from .._engine.ir.sizes import Symbol
from ..tensor._tensor import Tensor, wrap
from . import _chance
from ._arguments import Arguments, is_plain_tensor
from ._changes import Changes
from ._errors import is_users_file
from ._guard import Guard, Place
from ._holders import Keyed
from ._syntax import converted
from ._templates import Template, Templates, Unrepeatable
from ._uses import Use
from ._walking import stored_by
from ._watching import Watch


class Lifted(Exception):
    """A place turned out to get a new tensor on each call. Trace again, with its tensor as an input."""


class Capture:
    """`lifted` are the places, such as attributes, whose tensors are looked up on each call.

    If this raises, the caller must restore `watch`.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        arguments: Arguments,
        types: Sequence[TensorType],
        watch: Watch,
        lifted: set[Place],
        *,
        full_graph: bool,
    ) -> None:
        self.types = types
        places = [
            (holder, key, value)
            for holder in watch.holders.values()
            if isinstance(holder, Keyed)
            for key, value in holder.before.items()
            if is_plain_tensor(value) and holder.use_of(key) is Use.READ
            if (id(holder.target), key) in lifted or (value._value.needs_grad and value._value.origin)
        ]
        self._lifted = [
            (holder.get, holder.source, key, (value._value.type, value._value.needs_grad))
            for holder, key, value in places
        ]
        self._stores: list[Callable[[list[Tensor]], Any]] = []
        reals = [*arguments.tensors, *(value for _, _, value in places)]
        tracer, mode = Tracer(taping=True), special_mode(None)
        tracer.stands_for_eager = not full_graph
        with tracer.active():
            inputs = [
                _stand_in(tracer, real, types[number] if number < len(types) else real._value.type)
                for number, real in enumerate(reals)
            ]
            values = [handle._value for handle in inputs]
            stand_ins = dict(zip(map(id, arguments.tensors), inputs, strict=False))
            given = Arguments(*arguments.replaced(lambda tensor: stand_ins[id(tensor)]))
            lifting = [*zip(places, inputs[len(types) :], strict=True)]
            for (holder, key, _), handle in lifting:
                holder.put(key, handle)
            with ExitStack() as stack:
                stack.enter_context(using(mode))
                stack.enter_context(_sizes_sealed(tracer))
                target = converted(function)
                stack.enter_context(_chance.refusing(watch.mentions()))
                returned = target(*given.args, **given.named)
            for (holder, key, real), handle in lifting:
                if holder.get(holder.source, key, None) is handle:
                    holder.put(key, real)
            _check_given(given, inputs)
            _check_effects(tracer, watch)
            templates = Templates(tracer, watch, inputs)
            self._returned = templates.of(returned)
            for number, (handle, value) in enumerate(zip(inputs, values, strict=True)):
                if handle._value is not value:
                    self._stores.append(_rebinding(number, templates.of(handle._value)))
            changes = Changes(watch, templates, {(id(holder.target), key) for holder, key, _ in places})
            if not lifted.issuperset(changes.to_lift):
                lifted.update(changes.to_lift)
                raise Lifted
            self._stores += changes.stores
            self._program = Program(tracer, templates.outputs)
            if Changes(watch, templates, set()).has_traced or watch.chance.have_moved():
                raise Undecided("a hook or a PyLayer's backward keeps a tensor, or draws a random number")
        changes.undo_flags()
        self.guard = Guard(watch.holders.values(), changes.skipped, changes.added, changes.counted)

    def fits(self, types: Sequence[TensorType]) -> bool:
        """Tell whether the symbolic sizes can stand for those in `types`."""
        sizes: dict[Any, int] = {}
        return all(
            size == own if known(own) else size > 0 and sizes.setdefault(own, size) == size
            for traced, real in zip(self.types, types, strict=True)
            for own, size in zip(traced.shape, real.shape, strict=True)
        )

    def inputs(self, tensors: list[Tensor]) -> list[Tensor] | None:
        """Return what `run` takes, or None if this capture is out of date."""
        for get, source, key, traced in self._lifted:
            tensor = get(source, key, None)
            if not is_plain_tensor(tensor) or (tensor._value.type, tensor._value.needs_grad) != traced:
                return None
            tensors = [*tensors, tensor]
        return tensors if self.guard.holds() and self._program.holds([t._value for t in tensors]) else None

    def first_inputs(self, tensors: list[Tensor]) -> list[Tensor]:
        return [*tensors, *(get(source, key, None) for get, source, key, _ in self._lifted)]

    def run(self, inputs: list[Tensor]) -> Any:
        made = [*inputs, *map(wrap, self._program.attempt([tensor._value for tensor in inputs]))]
        for store in self._stores:
            store(made)
        return self._returned(made)


def _stand_in(tracer: Tracer, real: Tensor, type: Any) -> Tensor:
    handle = wrap(None)
    vars(handle).update(vars(real), _value=tracer.argument(type, real=real._value))
    return handle


def _rebinding(number: int, template: Template) -> Callable[[list[Tensor]], None]:
    return lambda made: setattr(made[number], "_value", template(made))


@contextmanager
def _sizes_sealed(tracer: Tracer) -> Iterator[None]:
    """As a dict's key or in text, a symbolic size would pass silently for another number."""

    def sealed(method: Callable[..., Any]) -> Callable[..., Any]:
        def call(size: Any, *style: str) -> Any:
            if is_users_file(sys._getframe(1).f_code.co_filename):
                raise tracer.refusal("a size that is known only at run time is used as a key or in text")
            return method(size, *style)

        return call

    plain = {name: vars(Symbol)[name] for name in ("__hash__", "__repr__", "__format__")}
    for name, method in plain.items():
        setattr(Symbol, name, sealed(method))
    try:
        yield
    finally:
        for name, method in plain.items():
            setattr(Symbol, name, method)


def _check_given(given: Arguments, inputs: list[Tensor]) -> None:
    """The function had a copy of its arguments, so what it did to them would be lost."""
    now = Arguments(given.args, given.named)
    if now.key != given.key or not all(map(is_, now.tensors, given.tensors)):
        raise Undecided("it changes a list, dict, array or record that was passed to it")
    if not all(map(is_plain_tensor, inputs)):
        raise Undecided("it adds an attribute to a tensor from outside")


def _check_effects(tracer: Tracer, watch: Watch) -> None:
    for error in tracer.refusals:
        if error.__traceback__ and is_users_file(error.__traceback__.tb_frame.f_code.co_filename):
            raise error  # the function caught it, and took a path that it would not take eagerly
    if tracer.made_parameter:
        raise Unrepeatable("it makes a new parameter on each call")
    if watch.clear_caches():
        raise Unrepeatable("it puts a tensor in a functools cache")
    if watch.chance.have_moved():
        raise Undecided("it draws random numbers from outside Paddle")
    if watch.have_modes_changed():
        raise Undecided("it leaves the default dtype or the grad mode changed")
    for receiver in tracer.receivers:
        holder, name = watch.holders.get(id(vars(receiver))), type(receiver).__name__
        if not isinstance(holder, Keyed):
            raise Unrepeatable(f"it steps a {name} that it has just made")
        changing = set[str]().union(*(stored_by(base, with_init=False) for base in type(receiver).__mro__))
        numbers = [key for key in changing if isinstance(holder.before.get(key), int | float)]
        if keys := [*holder.changes(), *(key for key in numbers if holder.use_of(key) is Use.READ)]:
            raise Undecided(f"it both steps a {name} and uses its {keys[0]}")
