"""The autograd tape: what each op saves for backward, and how its gradient functions are called."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Any

from ..base import dtypes
from ..base.contexts import holding
from ..ir import TensorType, ops
from ..ir.schema import capturing
from ..ir.sizes import differ, known, larger, same
from . import placement, programs
from .calls import Call, owned
from .device_array import Accelerator
from .replay import Tiered
from .tensor import EagerTensor, Hooks, Storage, copy_of

_recording = ContextVar("recording", default=True)
_clock = itertools.count()

# If set, it stores a tensor for backward in a form of its own, and returns a function that fetches it.
packer: ContextVar[Callable[[EagerTensor], Callable[[], EagerTensor]] | None] = ContextVar(
    "packer", default=None
)

# These save a tensor that Paddle's do not, so programs may overwrite it before backward. It is copied then.
_SURVIVE_WRITES = frozenset(
    {"clip", "elementwise_pow", "tan", "pool2d", "pool3d"}
    | {"cross_entropy_with_softmax", "mean_cross_entropy", "huber_loss"}
)

is_recording = _recording.get
set_recording = _recording.set


def recording(enabled: bool) -> AbstractContextManager[None]:
    return holding(_recording, enabled)


def source_of(tensor: EagerTensor) -> Any:
    """Return where a tensor's gradient goes: to a record's result, to the leaf itself, or nowhere."""
    return (tensor.origin or tensor) if tensor.needs_grad else None


class Record:
    """A step of the forward pass. A subclass says how gradients go back through it."""

    gives_leaves_own_memory = False  # what `backward` returns for a leaf is not shared with anything
    inner: tuple[int, ...] = ()  # the positions of results that the record's other results were made from

    def __init__(self, name: str, inputs: Sequence[EagerTensor], outputs: Sequence[EagerTensor]) -> None:
        """Make this the origin of those `outputs` that can have a gradient."""
        self.name = name
        self.time = next(_clock)
        self.sources = [source_of(tensor) for tensor in inputs]
        self.output_types = [tensor.type for tensor in outputs]
        self.hooks: dict[int, Hooks] = {}
        for position, tensor in enumerate(outputs):
            if type(tensor.type) is TensorType and tensor.type.dtype in dtypes.INEXACT:
                tensor.needs_grad, tensor.origin = True, (self, position)

    def backward(self, grads: list[Any], wanted: tuple[bool, ...]) -> Sequence[Any]:
        """Take each output's gradient, or None, and return one for each input that is `wanted`, or None.

        Gradients may be views of one another, so nothing may write to them.
        """
        raise NotImplementedError

    def backward_in_steps(
        self, complete: Callable[[int], Any], send: Callable[[int, Any], None]
    ) -> Sequence[Any]:
        """As `backward`, for when a program looks at the gradient of an `inner` result.

        `send` adds to the gradient of the result at a position, and `complete` takes all of it.
        """
        raise NotImplementedError

    def release(self) -> None:
        """Drop what was saved for `backward`."""


class Saved:
    """A tensor kept for backward, which notices if it is overwritten meanwhile."""

    __slots__ = ("__weakref__", "data", "position", "storage", "survives_writes", "tensor", "version")

    def __init__(self, tensor: EagerTensor, position: int | None = None) -> None:
        """Give `position` for a record's own output. Holding that tensor itself would make a cycle."""
        self.storage, self.version, self.position = tensor.storage, tensor.storage.version, position
        is_lent = (lender := self.storage.lender) is not None and lender.value is tensor
        self.data: Any = None if is_lent else tensor.data
        self.tensor: Any = tensor if position is None else None
        self.survives_writes = False
        self.storage.add_reader(self)

    def take_copy(self, copies: dict[int, Any]) -> None:
        if self.data is not None or self.survives_writes:  # a lender's own writes only bring the data back
            data = self.tensor.data if self.data is None else self.data
            self.data, self.storage, self.version = copy_of(data, copies), Storage(), 0

    def restore(self, record: Record) -> EagerTensor:
        # The tensor's memory is another after `take_copy`, or after `x.data = y`.
        saved = self.tensor
        has_moved = saved is not None and saved._storage is not self.storage
        # A second derivative must reach a leaf itself, which no longer has the saved elements.
        is_lost = has_moved and is_recording() and saved is not None and source_of(saved) is saved
        if self.storage.version != self.version or is_lost or (has_moved and self.data is None):
            shape = (saved if self.data is None else self.data).shape
            raise RuntimeError(
                f"{record.name}: backward needs a tensor of shape {list(shape)} that was changed "
                "in place after the op ran. Change a copy of it, or change it after backward."
            )
        if saved is not None and not has_moved:
            if self.data is None and self.storage.lender:
                self.storage.lender.fetch(record)
            return saved
        tensor = EagerTensor(self.data)
        if saved is not None:
            tensor.needs_grad, tensor.origin = saved.needs_grad, saved.origin
        elif tensor.dtype in dtypes.INEXACT:
            tensor.needs_grad, tensor.origin = True, (record, self.position or 0)
        return tensor


class _Packed:
    """Stands in for `Saved` while there is a `packer`. It holds none of the tensor's memory."""

    def __init__(self, tensor: EagerTensor, position: int | None = None) -> None:
        pack = packer.get()
        assert pack is not None
        self._fetch, self._position = pack(tensor), position
        self._source = source_of(tensor) if position is None else None

    def restore(self, record: Record) -> EagerTensor:
        source = self._source if self._position is None else (record, self._position)
        if type(source) is EagerTensor and is_recording():  # a second derivative must reach the leaf itself
            return source
        tensor = EagerTensor(self._fetch().data)
        if type(source) is tuple and tensor.dtype in dtypes.INEXACT:
            tensor.needs_grad, tensor.origin = True, source
        return tensor


class _Backward:
    """The gradient functions that one call needs for some of its inputs, as one function."""

    def __init__(self, call: Call, wanted: tuple[bool, ...]) -> None:
        op = call.op
        self._call, self._wanted = call, wanted
        self._input_numbers = call.arguments(itertools.count())
        self._output_numbers = dict(
            zip(op.output_names, call.structured(range(len(call.output_types))), strict=True)
        )
        self._gradients = [
            gradient
            for gradient in op.gradients
            if any(
                wanted[number] for name in gradient.inputs for number in _as_list(self._input_numbers[name])
            )
        ]
        reads = {name for gradient in self._gradients for name in gradient.reads}
        self._reads = reads
        self.inputs = [
            number for name in op.inputs if name in reads for number in _as_list(self._input_numbers[name])
        ]
        self.outputs, self.grads = (
            [
                number
                for name, numbers in self._output_numbers.items()
                if name + suffix in reads
                for number in _as_list(numbers)
            ]
            for suffix in ("", "_grad")
        )
        self._programs: dict[Any, Callable[[], programs.Program | None]] = {}

    def run(self, tensors: list[EagerTensor]) -> list[Any]:
        """Take the saved inputs, the saved outputs and the outputs' gradients."""
        if placement.opened and not capturing():
            with placement.on(device := placement.device_among([tensor.data for tensor in tensors])):
                return self._run(tensors, device)
        return self._run(tensors, None)

    def _run(self, tensors: list[EagerTensor], device: Accelerator | None) -> list[Any]:
        if is_recording() or capturing():
            return self._function(*tensors)
        types: Any = tuple([tensor.type for tensor in tensors])
        if (find := self._programs.get((types, device))) is None:
            compiler = device or programs.compiler_for([*types, *self._call.input_types])
            compiled = compiler.compile(self._function, types) if compiler else None
            find = (lambda: compiled) if device else Tiered(self._function, types, compiled).program
            self._programs[types, device] = find
        if (program := find()) is None:
            return self._function(*tensors)
        results = program([tensor.data for tensor in tensors])
        pairs = zip(results, self._call.input_types, strict=True)
        return type(results)([None if data is None else EagerTensor(data, own) for data, own in pairs])

    def _function(self, *tensors: Any) -> list[Any]:
        call, supply = self._call, iter(tensors)
        inputs, outputs, grads = (
            {number: next(supply) for number in numbers}
            for numbers in (self.inputs, self.outputs, self.grads)
        )
        available = dict(call.typed_args)
        for name in call.op.inputs:
            available[f"{name}_type"] = call.typed_args[name]
            available[name] = _pick(inputs, self._input_numbers[name])
        for name, numbers in self._output_numbers.items():
            available[name], available[f"{name}_grad"] = _pick(outputs, numbers), _pick(grads, numbers)
        shares: list[Any] = [None] * len(self._wanted)
        for gradient in self._gradients:
            returned = gradient.function(**{name: available[name] for name in gradient.reads})
            for name, grad in zip(
                gradient.inputs, returned if len(gradient.inputs) > 1 else [returned], strict=True
            ):
                for number, share in zip(_as_list(self._input_numbers[name]), _as_list(grad), strict=False):
                    if self._wanted[number] and share is not None:
                        shares[number] = reduce_to(share, call.input_types[number])
        return shares


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _pick(tensors: dict[int, Any], numbers: Any) -> Any:
    return [*map(tensors.get, numbers)] if isinstance(numbers, list) else tensors.get(numbers)


def reduce_to(grad: Any, type: TensorType) -> Any:
    """Undo broadcasting and promotion, so that gradient functions need not."""
    if grad.ndim != type.ndim or not all(map(same, grad.shape, type.shape)):
        if same(grad.size, 0) or same(type.size, 0):
            return ops.full(type.shape, 0, type.dtype)
        padded = (1,) * (grad.ndim - type.ndim) + type.shape
        sizes, axes = list[int](), []
        for own, full in zip(padded, grad.shape, strict=False):
            if differ(own, full) or (same(own, 1) and not known(full)):
                axes.append(len(sizes))
            elif not known(own) and own is not full:  # it may be 1, so sum as many copies as there are
                axes.append(len(sizes))
                sizes += [full // larger(own, 1), own]
                continue
            sizes.append(full)
        grad = ops.reshape(grad, sizes) if len(sizes) > len(padded) else grad
        grad = ops.reshape(ops.sum(grad, axes) if axes else grad, type.shape)
    return grad if grad.dtype == type.dtype else ops.cast(grad, type.dtype)


def _to_save(call: Call, tensor: EagerTensor) -> EagerTensor:
    """Copy a slice with gaps, as Paddle does: programs count on it for `x[:, 0] = clip(x[:, 0])`.

    Paddle does not copy matmul's operands, and a leaf must stay itself.
    """
    data = tensor.data
    if not tensor.is_shared or data.flags.c_contiguous or call.op.name == "matmul":
        return tensor
    span = sum(abs(step) * (size - 1) for step, size in zip(data.strides, data.shape, strict=True))
    if span < data.nbytes or source_of(tensor) is tensor:
        return tensor
    copy = EagerTensor(data.copy(), tensor.type, needs_grad=tensor.needs_grad)
    copy.origin = tensor.origin
    return copy


class _OpRecord(Record):
    """One op call. It keeps only the tensors that the needed gradient functions name."""

    gives_leaves_own_memory = True

    def __init__(self, call: Call, inputs: Sequence[EagerTensor], outputs: Sequence[EagerTensor]) -> None:
        super().__init__(call.op.name, inputs, outputs)
        self._call = call
        needed = self._backward_for(tuple([source is not None for source in self.sources]))
        keep: Any = Saved if packer.get() is None else _Packed
        self._inputs = {number: keep(_to_save(call, inputs[number])) for number in needed.inputs}
        self._outputs = {number: keep(outputs[number], number) for number in needed.outputs}
        self._is_released = False
        if keep is Saved and self.name in _SURVIVE_WRITES:
            for saved in (*self._inputs.values(), *self._outputs.values()):
                saved.survives_writes = True

    def _backward_for(self, wanted: tuple[bool, ...]) -> _Backward:
        if wanted not in self._call.backwards:
            self._call.backwards[wanted] = _Backward(self._call, wanted)
        return self._call.backwards[wanted]

    def backward(self, grads: list[Any], wanted: tuple[bool, ...]) -> Sequence[Any]:
        if not self._call.op.gradients:
            raise NotImplementedError(f"{self.name} has no gradient. Detach its inputs, or use another op.")
        if self._is_released:
            raise RuntimeError(
                f"{self.name}: an earlier backward pass freed what it saved. To go through a graph "
                "twice, pass retain_graph=True the first time."
            )
        needed = self._backward_for(wanted)
        tensors = [self._inputs[number].restore(self) for number in needed.inputs]
        tensors += [self._outputs[number].restore(self) for number in needed.outputs]
        for number in needed.grads:
            shape, dtype = self.output_types[number]
            tensors.append(ops.full(shape, 0, dtype) if grads[number] is None else grads[number])
        shares = needed.run(tensors)
        if isinstance(shares, programs.Fresh):
            return shares
        for number, share in enumerate(shares):
            if share is not None and type(self.sources[number]) is EagerTensor and not share.needs_grad:
                others = [
                    tensor.data
                    for tensor in (*tensors, *shares[:number], *shares[number + 1 :])
                    if tensor is not None
                ]
                shares[number] = EagerTensor(owned(share.data, others), share.type)
        return shares

    def release(self) -> None:
        if self._inputs or self._outputs:
            self._inputs, self._outputs, self._is_released = {}, {}, True


def record(call: Call, inputs: Sequence[EagerTensor], outputs: Sequence[EagerTensor]) -> None:
    """Put an op call on the tape, unless its results are constant in its inputs."""
    op = call.op
    if not op.is_constant and not (op.random and not op.gradients):
        _OpRecord(call, inputs, outputs)
