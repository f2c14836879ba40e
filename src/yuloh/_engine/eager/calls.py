"""`Call`: an op specialised to its attributes and input types, so that repeating it repeats no checks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..base.quiet import quietly
from ..ir import Op, Undecided
from ..ir.schema import Kind
from . import programs
from .device_array import DeviceArray
from .parts import WITH_PARTS, tuned_parts
from .replay import Tiered, is_static, kernel_of
from .tensor import EagerTensor

_LOOKUPS = frozenset({"gather", "embedding"})


class Call:
    """Inputs and outputs are flat lists here. The way it runs depends only on what it is specialised to."""

    def __init__(self, op: Op, typed_args: dict[str, Any], *, tuned: bool) -> None:
        self.op, self.typed_args = op, typed_args
        self.input_types: list[Any] = []
        places = op.map_inputs(self._note_input, typed_args)
        # Which input the result is a view of, or the op writes to.
        self._source: int | None = places[op.view_of or op.mutates[0]] if op.view_of or op.mutates else None
        self.backwards: dict[tuple[bool, ...], Any] = {}  # by which inputs need a gradient
        self.on_devices: dict[Any, programs.Program | None] = {}
        self.views: dict[Any, tuple[Any, ...]] = {}  # how its result lies on a device, by how its input does
        self.types: tuple[Any, ...] | None = None
        self.is_compiled = False
        self._tuned = tuned
        self._kernel: programs.Program | None = None
        self._tiered: Tiered | None = None
        try:
            self.types = op.infer(typed_args)
        except Undecided:  # a composite whose sizes depend on data
            return
        self.output_types = op.flat_results(self.types)
        compiler = programs.compiler_for(self.input_types + self.output_types) if tuned else None
        if compiler and self._gains_from(compiler):
            self._kernel = compiler.compile(self.traced, self.input_types)
            self.is_compiled = self._kernel is not None
        if self._kernel is None and is_static(self.input_types + self.output_types):
            if not op.is_composite and op.name not in WITH_PARTS:
                kernel = kernel_of(op, typed_args, self.types)
                self._kernel = kernel if op.view_of else quietly(kernel)
            elif op.is_composite and op.gradients:
                self._tiered = Tiered(self.traced, self.input_types, None)

    def _note_input(self, type: Any) -> int:
        self.input_types.append(type)
        return len(self.input_types) - 1

    def kernel(self) -> programs.Program | None:
        """Return the whole op as a function of arrays, if it has that form by now."""
        return self._kernel or (self._tiered.program() if self._tiered else None)

    def _gains_from(self, compiler: programs.Compiler) -> bool:
        op = self.op
        if op.random:
            return compiler.has_kernel(op.name)
        if op.view_of or op.mutates or op.data_dependent or not self.input_types:
            return False
        if op.name in _LOOKUPS:  # a plan's check of the indices costs more than a short copy
            moved = self.output_types if op.name == "embedding" else self.input_types + self.output_types
            if all(item.size < 4 * programs.LARGE for item in moved):
                return False
        if op.is_composite:
            return bool(op.gradients)  # others run as their parts, which may be views
        # A number that changes from call to call would be compiled into a new kernel each time.
        takes_number = any(parameter.kind is Kind.SCALAR for parameter in op.parameters.values())
        return not takes_number if op.element else compiler.has_kernel(op.name)

    def traced(self, *inputs: Any) -> list[Any]:
        return self.op.flat_results(self.op.pack(self.op(**self.arguments(iter(inputs)))))

    def arguments(self, inputs: Iterator[Any]) -> dict[str, Any]:
        return self.op.map_inputs(lambda _: next(inputs), self.typed_args)

    def structured(self, outputs: Sequence[Any]) -> tuple[Any, ...]:
        assert self.types is not None
        supply = iter(outputs)
        return self.op.map_results(lambda _: next(supply), self.types)

    def run(self, kernel: programs.Program | None, inputs: Sequence[EagerTensor]) -> list[EagerTensor]:
        """Run the op by its `kernel()`. Only a primitive may be without one."""
        op, source = self.op, None
        if self._source is not None:
            source = inputs[self._source]
            source.settle()
            if op.mutates:
                source.storage.announce_write()
        arrays = [tensor.data for tensor in inputs]
        if kernel is None:
            assert self.types is not None
            with tuned_parts(self._tuned):
                results = op.flat_results(op.run_inferred(self.arguments(iter(arrays)), self.types))
            types = [None] * len(results)
        else:
            results, types = kernel(arrays), self.output_types
            if isinstance(results, programs.Fresh):
                return [*map(EagerTensor, results, types)]
        outputs = []
        for data, type in zip(results, types, strict=True):
            if source is not None and (not data.size or np.may_share_memory(data, source.data)):
                outputs.append(source.alias(data, type))
            else:
                arrays.append(data := owned(data, arrays))
                outputs.append(EagerTensor(data, type))
        return outputs

    def returned(self, outputs: list[EagerTensor]) -> Any:
        """Return flat outputs in the form that the op gives them."""
        return outputs[0] if self.op.outputs == ("out",) else self.op.unpack(self.structured(outputs))


def is_own(data: Any, others: Sequence[Any]) -> bool:
    """Tell whether an array is writeable memory that none of `others` shares."""
    if data.base is None:
        return data.flags.writeable and id(data) not in map(id, others)
    shares = (
        isinstance(other, np.ndarray | DeviceArray) and np.may_share_memory(data, other) for other in others
    )
    return data.flags.writeable and min(data.strides, default=1) > 0 and not any(shares)


def owned(data: Any, others: Sequence[Any]) -> Any:
    """Return `data`, copied unless it is memory of its own. A kernel may give a view where Paddle copies."""
    if not isinstance(data, np.ndarray | DeviceArray) or is_own(data, others):
        return data
    return data.copy(order="K" if min(data.strides, default=1) > 0 else "C")
