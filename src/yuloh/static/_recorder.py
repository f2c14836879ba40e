"""`Recorder`: the tracer that writes a static program. In static mode it stands in for eager mode."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._engine import eager
from .._engine.capture import Tracer
from .._engine.capture.cells import DATA, Cell, Memory, Scope
from .._engine.eager import EagerTensor
from .._engine.ir import Node, Port, Value
from .._engine.ir.schema import tracing
from ..framework._modes import naming_hooks, static_recorder
from ..tensor._parameter import EagerParamBase, new_parameter
from ..tensor._tensor import Tensor, wrap
from ..utils import unique_name
from ._actions import STORE, action


@dataclass(eq=False)
class Declaration:
    """A variable that outlives a run, and what the startup program does to it."""

    variable: EagerParamBase
    steps: list[Callable[[Tensor], Any]]
    is_parameter: bool = True
    is_training_state: bool = False  # a clone for testing leaves it alone
    added_to: str | None = None  # an older release saved the variable of this name without this one
    optimizers: list[Any] = field(default_factory=list)
    scope: Any = None  # where `variable` itself lives. Any other scope gets a copy


declarations: weakref.WeakValueDictionary[EagerTensor, Declaration] = weakref.WeakValueDictionary()


class Family(Scope):
    """The outermost block of a program and its clones, which accept each other's variables."""

    def __init__(self, recorder: Recorder) -> None:
        super().__init__()
        self.recorder = recorder
        self.named: dict[str, Tensor] = {}
        self.made: list[EagerTensor] = []
        self.barred: dict[Value, str] = {}  # the results of PyLayers, with their names
        self.earlier: dict[Value, Value] = {}  # what a variable held before it was given this value
        self.ports: dict[Value, tuple[Port, Value | None]] = {}  # inputs and loaded outputs, with their LoD


class Recorder(Tracer):
    """The value that stands for a stored variable means what that holds at this point of the run."""

    is_static = True
    root: Family

    def __init__(self) -> None:
        super().__init__(taping=False)
        self.root = self.scope = Family(self)
        self.feeds: dict[str, Value] = {}
        self.pruned: set[str] = set()  # inputs that only the rest of the family has
        self.stored: dict[Value, EagerParamBase] = {}
        self.declared: dict[str, Declaration] = {}  # what running this program initialises
        self.startup = self
        self.element_types: dict[Cell, tuple[Any, bool]] = {}  # of tensor arrays, and whether one was read
        self.loads: dict[Cell, Value] = {}
        self._by_name: dict[str, EagerParamBase] = {}
        self._declarations: list[Declaration] = []  # keeps them in the weak `declarations`

    def copy(self) -> Recorder:
        copy = Recorder()
        copy.root = copy.scope = self.root
        copy.body.args, copy.body.nodes = [*self.body.args], [*self.body.nodes]
        copy.feeds, copy.declared = dict(self.feeds), dict(self.declared)
        copy.pruned = set(self.pruned)
        copy.differentiable, copy.contents = set(self.differentiable), self.contents
        copy.element_types = dict(self.element_types)
        for cell, load in self.loads.items():
            own = copy.keep(self.stored[load], load)
            if cell in self._dirty:
                copy.write(own, self.read(cell))
        return copy

    # Variables

    def tensor_on(self, cell: Cell) -> EagerTensor:
        if cell.home is None:  # a static program has no views
            cell.memory, cell.version = Memory(), 0
        self.root.made.append(tensor := super().tensor_on(cell))
        return tensor

    def feed(self, port: Port, value: Value, lod: Value | None = None) -> Tensor:
        self.body.args.append(value)
        self.feeds[port.name] = value
        return self.port_variable(port, value, lod)

    def port_variable(self, port: Port, value: Value, lod: Value | None) -> Tensor:
        self.root.ports.setdefault(value, (port, lod))
        variable = self.root.named[port.name] = wrap(self.tensor_of(value))
        variable.name = port.name
        return variable

    def read(self, cell: Cell) -> Value:
        is_foreign = isinstance(cell.scope, Family) and cell.scope is not self.root
        if is_foreign and (cell.value is None or cell.value.data is None):
            raise ValueError(
                "This variable belongs to another Program. Use it under that one's program_guard."
            )
        return super().read(cell)

    def write(self, cell: Cell, value: Value) -> None:
        if self.scope is self.root and cell.value is not None and cell.value is not value:
            self.root.earlier.setdefault(value, cell.value)
        super().write(cell, value)

    # Stored variables

    def declare(
        self, variable: EagerParamBase, initializer: Any, is_parameter: bool = True
    ) -> EagerParamBase:
        """Return the program's variable of this name: the one given, unless there already is one."""
        if (first := self._by_name.get(variable.name)) is not None:
            if first._value.type != variable._value.type:
                raise ValueError(
                    f"{variable.name} is {first._value.type}, and cannot be declared again as "
                    f"{variable._value.type}."
                )
            return first
        declaration = Declaration(variable, [lambda tensor: initializer(tensor, None)], is_parameter)
        declarations[variable._value] = self.startup.declared[variable.name] = declaration
        self.get_data(variable._value)
        return variable

    def initialise(self, tensor: EagerTensor, step: Callable[[Tensor], Any]) -> None:
        """Change a stored variable now, and again whenever the startup program runs."""
        if declaration := declarations.get(tensor):
            declaration.steps.append(step)
        with tracing(None):
            step(wrap(tensor))

    def overwrite(self, target: EagerTensor, values: Any) -> None:
        if isinstance(values, np.ndarray) and self.is_outside(target):
            values = values.copy()
            self.initialise(target, lambda tensor: eager.overwrite(tensor._value, values))
        else:
            super().overwrite(target, values)

    def get_data(self, tensor: EagerTensor) -> Cell:
        if type(data := DATA.__get__(tensor)) is Cell:
            return data
        if tensor not in self.cells:
            if declaration := declarations.get(tensor):
                variable = declaration.variable
            else:
                name = unique_name.generate("captured_tensor")
                variable = new_parameter(tensor, name, trainable=tensor.needs_grad)
            self.keep(variable, Value(tensor.type, name=variable.name))
        return self.cells[tensor]

    def keep(self, variable: EagerParamBase, load: Value) -> Cell:
        tensor = variable._value
        cell = self.cells[tensor] = Cell(load, self.root, home=tensor)
        self.homes[tensor], self.loads[cell] = tensor, load
        self.stored[load] = self._by_name[variable.name] = variable
        if declaration := declarations.get(tensor):
            self._declarations.append(declaration)
        return cell

    def find(self, name: str) -> Tensor | None:
        return None if name in self.pruned else self._by_name.get(name, self.root.named.get(name))

    def stores(self) -> dict[Value, Value]:
        """Return the values that stored variables are to get at the end of a run."""
        return {self.loads[cell]: self.read(cell) for cell in self._dirty}

    def forget_stores(self, loads: Sequence[Value]) -> None:
        for cell in [cell for cell in self._dirty if self.loads[cell] in loads]:
            cell.value = self.loads[cell]
            del self._dirty[cell]

    # Actions

    def add_action(self, node: Node) -> None:
        if self.scope is not self.root:
            raise NotImplementedError("Gradients and optimizers cannot be put inside cond or while_loop.")
        self.body.nodes.append(node)

    def store_now(self) -> None:
        for load, value in (stores := self.stores()).items():
            self.add_action(action(STORE, [load, value], None))
        self.forget_stores([*stores])

    def effect(
        self, call: Callable[..., None], tensors: Sequence[EagerTensor] = (), *, drops_grads: bool = False
    ) -> None:
        """Calls such as `seed` or a scheduler's `step` are no part of the program."""
        if not all(map(self.is_outside, tensors)):
            raise TypeError("This call needs a variable's elements. Fetch them with an Executor.")
        with tracing(None):
            call(*tensors)

    def bar_gradients(self, layer: str, results: Sequence[EagerTensor]) -> None:
        """A program cannot hold a PyLayer's backward, so asking for a gradient through it is an error."""
        for tensor in results:
            self.mark_untaped(tensor, value := self.read(tensor.data))
            self.root.barred[value] = layer

    def check_backward(self, outputs: Sequence[EagerTensor], inputs: Sequence[EagerTensor]) -> None:
        raise AssertionError("In static mode, use static.gradients, append_backward or Optimizer.minimize.")

    def append_backward(self, *args: Any) -> Any:
        from ._backward import append_backward

        return append_backward(*args)

    def append_update(self, *args: Any) -> Any:
        from ._backward import append_update

        return append_update(*args)


def family_of(variable: Tensor) -> Family | None:
    scope = getattr(data, "scope", None) if type(data := DATA.__get__(variable._value)) is Cell else None
    return scope if isinstance(scope, Family) else None


@contextmanager
def recording_for(variables: Sequence[Tensor]) -> Iterator[Recorder]:
    """Write to the variables' program, even from outside its guard."""
    recorder = require_static("This")
    family = next(filter(None, map(family_of, variables)), recorder.root)
    with tracing(recorder := recorder if family is recorder.root else family.recorder):
        yield recorder


def require_static(caller: str) -> Recorder:
    if (recorder := static_recorder()) is None:
        raise AssertionError(f"{caller} works only in static mode. Call paddle.enable_static() first.")
    return recorder


def _note_name(variable: Tensor, name: str) -> None:
    if family := family_of(variable):
        family.named[name] = variable


naming_hooks.append(_note_name)
