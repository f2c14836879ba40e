"""The planner of frozen models, which has no host steps to fall back on."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from ...base.dtypes import INT64, Array
from ...ir import Op, TensorType, known
from ...ir.schema import using
from ...kernels.cpu import indexing
from ...kernels.cpu.target import Target
from ..cpu.indexing import wrap_by_kernel
from ..cpu.planner import LOWERINGS, CpuPlanner
from ..planning import stand_ins
from ..planning.planner import CannotPlan, HostStep, Lowering, Lowerings, Tail
from ..planning.views import Buffer, View, dense_strides

# What a table's places count from. Each input has a slot, from the last of these on.
ARENA, STORED, MADE, STATUS, OUTPUTS, INPUTS = range(6)

_LINE = 64
_MOST_ENLARGEMENT = 1 << 19  # bytes that storing weights ready for their kernels may add to a model

# Lowerings for the calls that would otherwise be host steps.
STAND_INS = Lowerings(stand_ins.STAND_INS)
# `function(**args)` for ops whose attributes may be tensors that are not known when planning.
BY_TENSORS: dict[str, Callable[..., View]] = {}


class ModelBuffer(Buffer):
    """Its slot is one of those above even in a nested plan, which numbers its other slots for itself."""

    __slots__ = ()


class Check(NamedTuple):
    """The message of a failed check. Unless `after` is None, the value at fault goes between the two."""

    before: str
    after: str | None = None


@dataclasses.dataclass
class Shared:
    """What all the plans of one model have in common."""

    target: Target
    weights: dict[Hashable, Any] = dataclasses.field(default_factory=dict)
    checks: dict[Check, int] = dataclasses.field(default_factory=dict)  # numbered from 1
    refused: dict[str, str] = dataclasses.field(default_factory=dict)  # the reason, by op
    looked_up: set[int] = dataclasses.field(default_factory=set)  # weights that are stored as they are
    repacked: dict[Hashable, View] = dataclasses.field(default_factory=dict)
    enlargement: int = 0
    makers: list[FrozenPlanner] = dataclasses.field(default_factory=list)  # fill the slot MADE, once
    made_size: int = 0


def _wrap_index(
    planner: FrozenPlanner, out: TensorType, index: View, size: int, op_name: str, from_end: bool, what: str
) -> View | None:
    if size < 1:
        return None
    result, strays = wrap_by_kernel(planner, index, int(size), from_end)
    bounds = f"[{-size if from_end else 0}, {size})"
    planner.check(strays, Check(f"{op_name}: {what} ", f" is out of range. It must be in {bounds}."))
    return result


class FrozenPlanner(CpuPlanner):
    """Notes in `shared.refused` what it cannot compile, and goes on if it can, so that all are named."""

    def __init__(self, shared: Shared, threads: int) -> None:
        super().__init__(shared.weights, shared.target, threads)
        self.lowerings = Lowerings(LOWERINGS | {"wrap_index": Lowering(_wrap_index)})
        self.shared = shared
        self._status = View((2,), INT64, ModelBuffer(2 * INT64.itemsize, slot=STATUS), (1,))
        self._applying: list[str] = []

    def check(self, faults: View, check: Check) -> None:
        """Fail the run, once it is over, if any of `faults` is not 0. Later kernels must be safe even so."""
        number = self.shared.checks.setdefault(check, len(self.shared.checks) + 1)
        faults = self.dense(stand_ins.as_dtype(faults, INT64))
        self.launch(indexing.note_fault, 1, faults.size, [faults, self._status, faults.size, number])

    def refuse(self, name: str, reason: str) -> None:
        users = [user for user in self._applying if not user.startswith("fused")]
        if users and users[0] != name:
            name, reason = users[0], f"it needs {name}, and {reason}"
        self.shared.refused.setdefault(name, reason)

    def move(self, view: View, slot: int, start: int) -> int:
        """Have a tensor lie dense at `start` in a slot, and return where the next may start."""
        buffer, size = view.buffer, view.size * view.dtype.itemsize
        is_own = buffer.slot == ARENA and buffer.constant is None
        if not (is_own and buffer.size == size and view.offset == 0 and view.is_dense()):
            buffer = Buffer(size)
            self.copy(view, View(view.shape, view.dtype, buffer, dense_strides(view.shape)))
        buffer.slot, buffer.start = slot, start
        return start + size + -size % _LINE

    def repacked(
        self,
        source: View,
        key: Hashable,
        derive: Callable[[Array], Array],
        by_kernels: Callable[[CpuPlanner, View], View],
    ) -> View:
        """Leave it to be made when the library starts, if storing it would take much more room."""
        assert source.data is not None
        shared, identity = self.shared, (id(source.data), key)
        if not self.is_weight(source.data):
            return self.derived(source, key, derive)
        if identity not in shared.repacked:
            with using(maker := FrozenPlanner(shared, 1)):
                result = by_kernels(maker, source.within(source.buffer))
            size = source.data.nbytes
            growth = result.size * result.dtype.itemsize - (
                0 if id(source.data) in shared.looked_up else size
            )
            is_large = 2 * growth > size
            shared.enlargement += growth * is_large
            if not is_large or shared.enlargement <= _MOST_ENLARGEMENT:
                result = self.derived(source, key, derive)
            else:
                buffer = ModelBuffer(slot=MADE)
                buffer.start, shared.made_size = shared.made_size, maker.move(result, MADE, shared.made_size)
                result = View(result.shape, result.dtype, buffer, dense_strides(result.shape))
                shared.makers.append(maker)
            shared.repacked[identity] = result
        return shared.repacked[identity]

    def apply(self, op: Op, args: dict[str, Any], tail: Tail | None = None) -> Any:
        if op.name == "embedding" and args["weight"].data is not None and args["x"].data is None:
            self.shared.looked_up.add(id(args["weight"].data))
        self._applying.append(op.name)
        try:
            if op.name in BY_TENSORS and any(
                type(arg) is View and arg.data is None for name, arg in args.items() if name not in op.inputs
            ):
                return self.finish(BY_TENSORS[op.name](**args), tail)
            return super().apply(op, args, tail)
        except CannotPlan:
            self.refuse(op.name, "its sizes or attributes depend on the data")
            raise
        finally:
            self._applying.pop()

    def _without_lowering(
        self, op: Op, args: dict[str, Any], inputs: list[View], types: tuple[Any, ...]
    ) -> Any:
        results = op.flat_results(types)
        has_index = any(type(index := args.get(name)) is View and index.size for name in ("index", "indices"))
        if not has_index and all(
            isinstance(type, TensorType) and known(*type.shape) and not type.size for type in results
        ):
            return op.unpack(op.map_results(lambda type: self.allocate(*type), types))
        stand_in = STAND_INS.get(op.name)
        if stand_in and (result := stand_in.function(self, op.unpack(types), **args)) is not None:
            return result
        return super()._without_lowering(op, args, inputs, types)

    def schedule(self, step: Any, views: Any) -> None:
        if not isinstance(step, HostStep):
            super().schedule(step, views)
        elif step.op.random:
            self.refuse(step.op.name, "it draws random numbers")
        else:
            types = ", ".join(str(view.type) for view in views if view not in step.outputs)
            self.refuse(step.op.name, f"it has no kernel for {types}")
