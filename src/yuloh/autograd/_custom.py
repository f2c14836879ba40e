"""A PyLayer's call on the tape."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from .._engine import eager
from .._engine.eager import EagerTensor, Record
from .._engine.eager.tape import packer, source_of
from .._engine.eager.tensor import copy_of
from ..framework._modes import static_recorder
from ..tensor._gradients import as_gradient
from ..tensor._ops import C
from ..tensor._tensor import Tensor, wrap
from ..utils._nests import rebuilt


def _slots(items: Sequence[Any]) -> list[Any]:
    """Return the items that take part in backward: tensors, and lists of them as lists."""
    slots: list[Any] = []
    for item in items:
        if isinstance(item, Tensor):
            slots.append(item)
        elif isinstance(item, list | tuple) and (tensors := [x for x in item if isinstance(x, Tensor)]):
            slots.append(tensors)
    return slots


def _flat(slots: Sequence[Any]) -> list[Any]:
    return [item for slot in slots for item in (slot if isinstance(slot, list) else [slot])]


def _lengths(slots: Sequence[Any]) -> list[int | None]:
    return [len(slot) if isinstance(slot, list) else None for slot in slots]


class Inputs:
    """The tensors among a call's arguments, as they were before it ran."""

    def __init__(self, args: Sequence[Any]) -> None:
        slots = _slots(args)
        self.lengths, self.tensors = _lengths(slots), _flat(slots)
        self.values = [tensor._value for tensor in self.tensors]
        self._versions = {tensor: tensor._value.storage.version for tensor in self.tensors}

    def was_changed(self, tensor: Tensor) -> bool:
        version = tensor._value.storage.version
        return self._versions.get(tensor, version) != version


class _Kept:
    """A tensor that forward saved. `position` is its place among the outputs, if it has one."""

    survives_writes = _is_copy = False

    def __init__(self, tensor: Tensor, position: int | None) -> None:
        self._position, self._storage = position, tensor._value.storage
        self._version, self._source = self._storage.version, source_of(tensor._value)
        self._unpack: Callable[[], EagerTensor] | None = None
        if pack := packer.get():
            self._unpack = pack(tensor._value)
        else:
            self._tensor = tensor
            self._storage.add_reader(self)

    def take_copy(self, copies: dict[int, Any]) -> None:
        if (value := self._tensor._value).storage is self._storage and self._storage.lender is None:
            copy = EagerTensor(copy_of(value.data, copies), value.type)
            self._unpack, self._storage, self._version = lambda: copy, copy.storage, 0
            self._is_copy = True

    def _changed(self, record: Record) -> RuntimeError:
        return RuntimeError(
            f"{record.name}: a tensor that forward saved was changed in place afterwards. Change a copy of "
            "it, or change it after backward."
        )

    def restore(self, record: Record) -> Tensor:
        has_moved = self._unpack is None and self._tensor._value.storage is not self._storage
        if has_moved or self._storage.version != self._version:
            raise self._changed(record)
        if self._unpack is None and self._position is None:
            return self._tensor
        value = (self._tensor._value if self._unpack is None else self._unpack()).alias()
        source = self._source if self._position is None else (record, self._position)
        if isinstance(source, EagerTensor):  # a second derivative must reach the leaf itself
            if not self._is_copy:
                return wrap(source)
            if eager.is_recording():
                raise self._changed(record)
            return wrap(value)
        value.needs_grad, value.origin = source is not None, source
        return wrap(value)


class _Call(Record):
    def __init__(self, layer: Any, context: Any, inputs: Inputs, slots: list[Any], values: list[Any]) -> None:
        super().__init__(layer.__name__, inputs.values, values)
        self._backward, self._context = layer.backward, context
        self._input_lengths, self._output_lengths = inputs.lengths, _lengths(slots)
        self._input_types = [value.type for value in inputs.values]
        positions: dict[Tensor, int] = {}
        for position, (tensor, value) in enumerate(zip(_flat(slots), values, strict=True)):
            if any(tensor is constant for constant in context._constants):
                value.needs_grad, value.origin = False, None
            elif value.needs_grad and not any(tensor is given for given in inputs.tensors):
                positions[tensor] = position
        self._kept = [
            _Kept(item, positions.get(item)) if isinstance(item, Tensor) else item
            for item in context._to_save
        ]
        context._to_save = context._constants = ()

    def backward(self, grads: list[Any], wanted: tuple[bool, ...]) -> Sequence[Any]:
        if (context := self._context) is None:
            raise RuntimeError(
                f"{self.name}: an earlier backward pass freed what it saved. To go through a graph twice, "
                "pass retain_graph=True the first time."
            )
        supply = iter([self._given(*pair) for pair in zip(grads, self.output_types, strict=True)])
        args = [
            next(supply) if length is None else tuple(next(supply) for _ in range(length))
            for length in self._output_lengths
        ]
        context._to_save = tuple(item.restore(self) if type(item) is _Kept else item for item in self._kept)
        try:
            shares = self._flat_shares(self._backward(context, *args))
        finally:
            context._to_save = ()
        whose = f"{self.name}.backward: the gradient of an input"
        return [
            as_gradient(whose, share, type) if is_wanted and share is not None else None
            for share, type, is_wanted in zip(shares, self._input_types, wanted, strict=True)
        ]

    def _given(self, grad: EagerTensor | None, type: Any) -> Tensor | None:
        if grad is None:
            return C.full(type.shape, 0, type.dtype) if self._context._materializes else None
        return C.assign(wrap(grad))  # gradients in flight share memory, and the program may write to this

    def _flat_shares(self, returned: Any) -> list[Any]:
        lengths = self._input_lengths
        shares = list(returned) if isinstance(returned, list | tuple) else [returned]
        if len(lengths) == 1 and lengths[0] == len(shares) and not isinstance(shares[0], list | tuple):
            shares = [shares]
        # Like Paddle, allow trailing inputs that need no gradient to go unanswered.
        answered = sum(1 if length is None else length for length in lengths[: len(shares)])
        if any(share is not None for share in shares[len(lengths) :]) or any(
            source is not None for source in self.sources[answered:]
        ):
            raise ValueError(
                f"{self.name}.backward must return {len(lengths)} gradients, one for each tensor or list of "
                f"tensors that forward took, but returned {len(shares)}."
            )
        flat: list[Any] = []
        for length, share in zip(lengths, shares, strict=False):
            if length is None:
                flat.append(share)
            elif share is None or (isinstance(share, list | tuple) and len(share) == length):
                flat += share or [None] * length
            else:
                raise ValueError(
                    f"{self.name}.backward must return a list of {length} for a list of tensors."
                )
        return flat + [None] * (len(self.sources) - answered)

    def release(self) -> None:
        self._context, self._kept = None, []


def record(layer: Any, context: Any, inputs: Inputs, returned: Any) -> Any:
    """Return what a PyLayer's forward returned, with its tensors on the tape if any input is."""
    if not eager.is_recording() or not any(value.needs_grad for value in inputs.values):
        return returned
    items = returned if isinstance(returned, list | tuple) else [returned]
    if not (slots := _slots(items)):
        raise ValueError(f"{layer.__name__}.forward must return at least one Tensor.")
    if recorder := static_recorder():
        results = [C.assign(tensor) for tensor in _flat(slots)]
        recorder.bar_gradients(layer.__name__, [result._value for result in results])
    else:
        # Aliases go on the tape, since an output may be an input, or be saved by the record that made it.
        results = [wrap(tensor._value.alias()) for tensor in _flat(slots)]
        _Call(layer, context, inputs, slots, [result._value for result in results])
    supply = iter(results)

    def on_tape(item: Any) -> Any:
        if not isinstance(item, Tensor):
            return item
        result = next(supply)
        if inputs.was_changed(item) and item._value.origin is not None:
            item._value = result._value
            return item
        return result

    taped = [
        rebuilt(item, map(on_tape, item)) if isinstance(item, list | tuple) else on_tape(item)
        for item in items
    ]
    return rebuilt(returned, taped) if items is returned else taped[0]
