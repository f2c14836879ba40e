"""The default mode: an op runs as soon as it is called."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ..base import dtypes
from ..base.dtypes import Array
from ..base.quiet import quiet
from ..ir import Op, TensorType
from ..ir.checking import check_results
from ..ir.schema import capturing, set_default_call, tracing, using
from ..ir.types import passing_type_of
from . import device_calls, placement, tape
from .calls import Call
from .device_array import on_host
from .tensor import EagerTensor

_MAX_CALLS = 4096  # in a generation
_COMPILED_WEIGHT = 6  # a compiled call counts as this many, since it keeps graphs and plans
_PLAIN = frozenset({int, float, bool, str, type(None)})
_SEQUENCES = (list, tuple)
_RANGES = frozenset({"arange", "range_v2", "linspace", "logspace"})  # their inputs are only numbers


class Eager:
    takes_shortcuts = True  # except while the profiler watches

    def __init__(self, *, tuned: bool) -> None:
        self._tuned = tuned
        # Two generations: a call is forgotten once a whole one has passed without it.
        self._calls: dict[Any, Call] = {}
        self._older_calls: dict[Any, Call] = {}
        self._weight = 0  # of the newer
        # For each way that a call was written: the call, and its inputs as constants or as tensors' numbers.
        self._spellings: dict[Any, tuple[Call, list[Any]]] = {}
        self._shortcut_types: list[dict[Any, TensorType | None]] = []

    def constant(self, data: Array) -> EagerTensor:
        return EagerTensor(data)

    def call(self, op: Op, positional: tuple[Any, ...], named: dict[str, Any]) -> Any:
        """Apply an op to arguments as they were written. A call like an earlier one skips binding them."""
        tensors: list[EagerTensor] = []
        key: list[Any] = [op, tuple(named)]
        for arg in (*positional, *named.values()) if named else positional:
            kind = type(arg)
            if kind is EagerTensor and type(arg.type) is TensorType:
                tensors.append(arg)
                key.append(arg.type)
            elif kind in _PLAIN or (kind in _SEQUENCES and _PLAIN.issuperset(map(type, arg))):
                key.append(repr(arg))
            elif isinstance(arg, np.dtype):
                key.append(arg.num)
            elif kind in _SEQUENCES and all(map(_is_plain_tensor, arg)):
                tensors += arg
                key.append(tuple([tensor.type for tensor in arg]))
            else:
                return self.apply(op, op.operands(self, positional, named))
        known = self._spellings.get(spelling := tuple(key))
        if known is not None:
            return self._run(known[0], [tensors[item] if type(item) is int else item for item in known[1]])
        args = op.operands(self, positional, named)
        call, inputs = self.specialise(op, args)
        written = [*zip(op.parameters, positional, strict=False), *named.items()]
        names = [
            name
            for name, arg in written
            for item in (arg if type(arg) in _SEQUENCES else (arg,))
            if type(item) is EagerTensor
        ]  # the parameter that each of `tensors` was given for
        has_other_list = any(type(args[name]) is list and name not in names for name in op.inputs)
        if (
            set(op.inputs).issuperset(names)
            and not has_other_list
            and (not op.view_of or op.view_of in names)
        ):
            sources: list[Any] = []
            for name in op.inputs:
                if args[name] is not None:
                    sources += [at for at, other in enumerate(names) if other == name] or [args[name]]
            if len(self._spellings) >= _MAX_CALLS:
                self._spellings.clear()
            self._spellings[spelling] = call, sources
        return self._run(call, inputs)

    def apply(self, op: Op, args: dict[str, Any]) -> Any:
        return self._run(*self.specialise(op, args))

    def _run(self, call: Call, inputs: list[EagerTensor]) -> Any:
        if placement.opened and self._tuned:
            device = placement.device_among([tensor.data for tensor in inputs])
            if device is None and (not inputs or call.op.name in _RANGES):
                device = placement.current()
            with placement.on(device):  # for what a composite makes from nothing
                return self._finish(
                    call, inputs, device_calls.run(call, device, inputs) if device else _on_cpu(call, inputs)
                )
        return self._finish(call, inputs, _on_cpu(call, inputs))

    def _finish(self, call: Call, inputs: list[EagerTensor], outputs: list[EagerTensor] | None) -> Any:
        """Without `outputs`, run a composite as its parts."""
        op = call.op
        if outputs is None and not op.gradients:
            return op.function(**call.arguments(iter(inputs)))
        if outputs is None:
            with tape.recording(False):
                results = op.pack(op.function(**call.arguments(iter(inputs))))
            # Its results go on the tape as a whole, so none may be one of its inputs.
            outputs = [EagerTensor(tensor.data.copy(order="K")) for tensor in op.flat_results(results)]
        if tape.is_recording() and True in [tensor.needs_grad for tensor in inputs]:
            tape.record(call, inputs, outputs)
        return call.returned(outputs)

    def specialise(self, op: Op, args: dict[str, Any]) -> tuple[Call, list[EagerTensor]]:
        """Return the call for these arguments, and its inputs. Tensors given as attributes become numbers."""
        inputs: list[EagerTensor] = []
        key: list[Any] = [op]
        is_reusable = True
        for name, arg in args.items():
            if name in op.inputs and arg is not None:
                for tensor in arg if type(arg) is list else (arg,):
                    if type(tensor) is not EagerTensor:
                        raise TypeError(f"{op.name}: {name} must be a Tensor, not {type(tensor).__name__}.")
                    inputs.append(tensor)
                    key.append(tensor.type)
                    is_reusable &= type(tensor.type) is TensorType
                key.append(name)
                continue
            if type(arg) is EagerTensor or (type(arg) is tuple and EagerTensor in map(type, arg)):
                data = [
                    item.data if type(item) is EagerTensor else item
                    for item in (arg if type(arg) is tuple else (arg,))
                ]
                args[name] = arg = op.attribute_from_data(name, on_host(data))
            # As text, 1 differs from 1.0 and True, and 0.0 from -0.0.
            key.append(arg if arg is None or type(arg) is str or isinstance(arg, np.dtype) else repr(arg))
            is_reusable &= not isinstance(arg, np.ndarray)
        call = self._calls.get(signature := tuple(key)) if is_reusable else None
        if call is None:
            call = self._older_calls.get(signature) if is_reusable else None
            call = call or Call(op, op.map_inputs(lambda tensor: tensor.type, args), tuned=self._tuned)
            if not self._tuned and call.types is not None:  # a part of a graph's composite node
                check_results(op, call.output_types)
            if is_reusable:
                self._remember(signature, call)
        return call, inputs

    def _remember(self, signature: Any, call: Call) -> None:
        if self._weight >= _MAX_CALLS:
            self._older_calls, self._calls, self._weight = self._calls, {}, 0
            self._spellings.clear()  # so that the calls still in use come this way again
        self._calls[signature] = call
        self._weight += _COMPILED_WEIGHT if call.is_compiled else 1

    def shortcut(self, op: Op) -> Callable[[EagerTensor, EagerTensor], EagerTensor]:
        """Return a quicker way to apply an elementwise op that takes two tensors and nothing else."""
        kernel = op.function
        result_types: dict[Any, TensorType | None] = {}  # None where the general path is needed
        self._shortcut_types.append(result_types)

        def apply(x: EagerTensor, y: EagerTensor) -> EagerTensor:
            try:
                result = result_types[x.type, y.type]
            except KeyError:
                call, _ = self.specialise(op, args := op.bind((x, y), {}))
                is_plain = len(args) == 2 and not op.is_composite and not call.is_compiled
                is_plain &= self.takes_shortcuts and x.dtype == y.dtype and x.dtype not in dtypes.HALVES
                if len(result_types) >= _MAX_CALLS:
                    result_types.clear()
                result = result_types[x.type, y.type] = call.output_types[0] if is_plain else None
            if (
                result is None
                or (placement.opened and placement.device_among((x.data, y.data)))
                or ((x.needs_grad or y.needs_grad) and tape.is_recording())
            ):
                return self.apply(op, op.bind((x, y), {}))
            return EagerTensor(np.asarray(quiet().run(kernel, x.data, y.data), result[1]), result)

        return apply

    def forget_shortcuts(self) -> None:
        for result_types in self._shortcut_types:
            result_types.clear()


def _is_plain_tensor(item: Any) -> bool:
    return type(item) is EagerTensor and type(item.type) is TensorType


def _on_cpu(call: Call, inputs: list[EagerTensor]) -> list[EagerTensor] | None:
    kernel = call.kernel()
    return call.run(kernel, inputs) if kernel is not None or not call.op.is_composite else None


EAGER = Eager(tuned=True)
_REFERENCE = Eager(tuned=False)
set_default_call(EAGER.call)


def evaluate(op: Op, args: dict[str, Any]) -> tuple[Any, ...]:
    """Run any op on NumPy data, with reference kernels alone. Results may be views of the inputs."""
    if not op.is_composite:
        check_results(op, types := op.infer(op.map_inputs(passing_type_of, args)))
        return op.run_inferred(args, types)
    with tracing(None), using(_REFERENCE):
        results = op.pack(_REFERENCE.apply(op, op.map_inputs(EagerTensor, args)))
        return op.map_results(lambda tensor: tensor.data, results)


def overwrite(target: EagerTensor, values: Any, *, noticed: bool = True) -> None:
    """Write `values`, broadcast and cast, into a tensor's memory. Its aliases see them.

    A backward pass that saved the tensor then fails or, if not `noticed`, goes ahead with the old values.
    """
    if tracer := capturing():
        tracer.overwrite(target, values)
        return
    if not target.data.flags.writeable or 0 in target.data.strides:
        target.settle()
    target.storage.announce_write(noticed=noticed)
    np.copyto(target.data, values, casting="unsafe")
