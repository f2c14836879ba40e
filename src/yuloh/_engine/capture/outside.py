"""What a captured function does to the world outside it: the real tensors that it reads and writes, the
gradients that it leaves, and the calls that must really be made each time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..eager import EagerTensor, placement
from ..eager.device_array import Accelerator, DeviceArray
from ..ir import Undecided, Value, type_of
from ..ir.measuring import MeasuringBuilder
from .cells import DATA, GRAD, HOOKS, Cell, GradOf, Home, Scope


@dataclass
class Stage:
    """The nodes up to `end`, which read `loads`. After them come the writes, the gradients and the call."""

    loads: dict[Value, Home] = field(default_factory=dict)
    end: int = 0
    writes: list[tuple[Home, Value]] = field(default_factory=list)
    grads: list[tuple[Home, Value]] = field(default_factory=list)
    call: Callable[..., None] | None = None
    operands: list[Home | Value] = field(default_factory=list)
    flags: dict[EagerTensor, bool] = field(default_factory=dict)  # whether real tensors needed gradients then


class Outside:
    """The part of a tracer that deals with real tensors. With `names`, they are frozen into the graph.

    Those that `names` has become parameters, and others literals. Otherwise all are the graph's arguments.
    """

    def __init__(self, names: dict[EagerTensor, str] | None) -> None:
        self.builder = MeasuringBuilder()
        self.body = self.builder.block
        self.root = self.scope = Scope()
        self.names = names
        self.stages = [Stage()]
        self.homes: dict[EagerTensor, Home] = {}  # for real tensors, and for the arguments' stand-ins
        self.cells: dict[Home, Cell] = {}
        self.read_homes: set[Home] = set()
        self.grad_guards: dict[int | EagerTensor, bool] = {}  # whether each had a gradient before the call
        self.arguments: list[EagerTensor | None] = []  # the real ones, where known
        self.differentiated: set[Home] = set()  # those that a gradient was taken with respect to
        self.receivers: list[Any] = []  # the objects whose methods are really called
        self.refusals: list[Undecided] = []
        self.made_parameter = False
        self.has_read_places = False  # so the trace holds only while its tensors stay where they are
        self._dirty: dict[Cell, None] = {}
        self._grads: dict[Home, EagerTensor] = {}
        self._with_grads: set[Home] = set()
        self._were_grads_dropped = False
        self._dropped: set[Home | Value] = set()

    def refusal(self, reason: str) -> Undecided:
        """Return an error to raise. It is kept, since the function may catch it and so go another way."""
        self.refusals.append(error := Undecided(reason))
        return error

    def tensor_on(self, cell: Cell) -> EagerTensor:
        tensor = EagerTensor(cell, cell.type or Ellipsis)  # type: ignore[arg-type]
        tensor.type = cell.type
        return tensor

    def argument(self, type: Any, name: str | None = None, real: EagerTensor | None = None) -> EagerTensor:
        """Return a stand-in for the next argument of the function."""
        home = len(self.arguments)
        self.arguments.append(real)
        tensor = self.tensor_on(self._new_cell(home, type, name))
        tensor.needs_grad = real is not None and real.needs_grad
        self.homes[tensor] = home
        return tensor

    def is_outside(self, tensor: EagerTensor) -> bool:
        """Tell whether a tensor is real, or stands for one."""
        return tensor in self.homes or type(DATA.__get__(tensor)) is not Cell

    def home_of(self, tensor: EagerTensor) -> Home:
        self.get_data(tensor)
        return self.homes[tensor]

    def device_of(self, tensor: EagerTensor) -> Accelerator | None:
        """Return where a tensor will be. What the function makes is where its plan runs."""
        self.has_read_places = True
        if not placement.opened:
            return None
        home = self.homes.get(tensor, tensor)
        home = home.owner if type(home) is GradOf else home
        real = self.arguments[home] if type(home) is int else home
        if isinstance(real, EagerTensor) and type(data := DATA.__get__(real)) is not Cell:
            return placement.device_of(data)
        reals = [DATA.__get__(item) for item in (*self.arguments, *self.homes) if item is not None]
        reals = [data for data in reals if type(data) is not Cell]
        return placement.device_among(reals) if reals else placement.current()

    def _new_cell(self, home: Home, type: Any, name: str | None = None) -> Cell:
        cell = self.cells[home] = Cell(self._load(home, type, name), self.root, home=home)
        return cell

    def _load(self, home: Home, type: Any, name: str | None = None) -> Value:
        if self.names is not None and isinstance(home, EagerTensor):
            return self.builder.constant(np.array(DATA.__get__(home), order="C"), self.names.get(home))
        self.body.args.append(value := Value(type, name=name))
        self.stages[-1].loads[value] = home
        return value

    # Elements

    def read(self, cell: Cell) -> Value:
        if not cell.scope.is_open:
            if cell.value is None or cell.value.data is None:
                raise Undecided("a tensor is used outside the branch or loop that made it")
            cell.scope = self.root
        if cell.version != cell.memory.version:
            raise Undecided(
                "a tensor is used after a view of its memory was changed in place; clone one of them"
            )
        if cell.home is not None and cell not in self._dirty:
            self.read_homes.add(cell.home)
            if cell.value is None:
                cell.value = self._load(cell.home, cell.type)
        assert cell.value is not None
        return cell.value

    def write(self, cell: Cell, value: Value) -> None:
        if cell.memory.home is not None and cell.home is None and self.names is None:
            raise Undecided("a view of a tensor from outside the function is changed in place")
        if cell.scope is not self.scope and cell not in self.scope.old_values:
            self.scope.old_values[cell] = self.read(cell)
        if cell.home is not None:
            self._dirty[cell] = None
        cell.memory.version += 1
        cell.value, cell.version = value, cell.memory.version

    def has_writes(self) -> bool:
        return bool(self._dirty)

    def take_writes(self) -> list[tuple[Home, Value]]:
        """Return what has been written to real tensors since this was last called."""
        writes = [(cell.home, self.read(cell)) for cell in self._dirty if cell.home is not None]
        self._dirty.clear()
        return writes

    def get_data(self, tensor: EagerTensor) -> Cell:
        data = DATA.__get__(tensor)
        if type(data) is Cell:
            return data
        if tensor not in self.homes:
            if tensor.needs_grad and tensor.origin is not None and self.names is None:
                raise Undecided("the function uses a result that needs a gradient, and is not an argument")
            if not tensor.is_shared and not (data.flags.c_contiguous and data.flags.writeable):
                DATA.__set__(tensor, data.copy(order="C"))  # `settle` cannot do it now
            self.homes[tensor] = tensor
            self._new_cell(tensor, tensor.type)
        return self.cells[tensor]

    def set_data(self, tensor: EagerTensor, data: Any) -> None:
        if hasattr(tensor, "is_shared") and (self.is_outside(tensor) or self.scope is not self.root):
            raise Undecided("a tensor from outside the function, branch or loop is given other memory")
        if isinstance(data, np.ndarray | np.generic | DeviceArray):
            data = Cell(Value(type_of(data), np.asarray(data)), self.scope)
        DATA.__set__(tensor, data)

    # Gradients

    def get_hooks(self, tensor: EagerTensor) -> Any:
        """A real tensor's hooks run when the gradient really reaches it."""
        return None if self.is_outside(tensor) else HOOKS.__get__(tensor)

    def set_hooks(self, tensor: EagerTensor, hooks: Any) -> None:
        if hooks is not None and self.is_outside(tensor):
            raise Undecided("a hook is put on a tensor from outside the function")
        HOOKS.__set__(tensor, hooks)

    def get_grad(self, tensor: EagerTensor) -> EagerTensor | None:
        if not self.is_outside(tensor):
            return GRAD.__get__(tensor)
        home: Any = self.home_of(tensor)
        if self.stages[-1].grads:
            self.end_stage()
        if home not in self._with_grads:
            real = self.arguments[home] if type(home) is int else home
            if self._were_grads_dropped or home in self._dropped or real is None or self.names is not None:
                raise Undecided("a gradient is read that may not exist")
            if not self.grad_guards.setdefault(home, GRAD.__get__(real) is not None):
                return None
        if home not in self._grads:
            grad = self._grads[home] = self.tensor_on(self._new_cell(GradOf(home), tensor.type))
            self.homes[grad] = GradOf(home)
        return self._grads[home]

    def set_grad(self, tensor: EagerTensor, grad: EagerTensor | None) -> None:
        if not self.is_outside(tensor):
            GRAD.__set__(tensor, grad)
        elif grad is None:
            self.effect(lambda real: GRAD.__set__(real, None), [tensor], drops_grads=True)
        else:
            self.effect(GRAD.__set__, [tensor, grad])
            self._with_grads.add(self.home_of(tensor))

    def leave_grad(self, tensor: EagerTensor, grad: Value) -> None:
        self._require_root("backward")
        if self._dirty and any(type(cell.home) is GradOf for cell in self._dirty):
            self.end_stage()
        self.stages[-1].grads.append((home := self.home_of(tensor), grad))
        real = self.arguments[home] if type(home) is int else home
        if not isinstance(real, EagerTensor) or real.origin is None:
            self._with_grads.add(home)
        else:  # it goes on through the real tape, to leaves that are not known here
            self._were_grads_dropped = True

    # Calls

    def effect(
        self, call: Callable[..., None], tensors: Sequence[EagerTensor] = (), *, drops_grads: bool = False
    ) -> None:
        """Have `call` really made here on each run, with real tensors. It may change those from outside.

        With `drops_grads` it may remove the gradients of `tensors` or, if there are none, any gradient.
        """
        self._require_root("a call that acts outside the function")
        operands = [
            self.home_of(tensor) if self.is_outside(tensor) else self.read(self.get_data(tensor))
            for tensor in tensors
        ]
        self.stages[-1].call, self.stages[-1].operands = call, operands
        self.end_stage()
        if drops_grads and operands:
            self._dropped.update(operands)
            self._with_grads.difference_update(operands)
        elif drops_grads:
            self._were_grads_dropped = True
            self._with_grads.clear()

    def end_stage(self) -> None:
        self._require_root("a gradient from outside the function")
        stage = self.stages[-1]
        stage.end, stage.writes = len(self.body.nodes), self.take_writes()
        stage.flags = {tensor: tensor.needs_grad for tensor, home in self.homes.items() if home is tensor}
        self.stages.append(Stage())
        for cell in self.cells.values():
            # A parameter may change between stages, and its views would with it. An argument is left alone.
            if type(cell.home) is not int or cell.home in stage.operands:
                is_current = cell.version == cell.memory.version
                cell.memory.version += 1
                cell.value, cell.version = None, cell.version + is_current

    def _require_root(self, what: str) -> None:
        if self.scope is not self.root:
            raise Undecided(f"{what} cannot be captured inside a branch or loop on a tensor")
