"""`Program`: a graph that is built by calling ops in static mode."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._engine import ir
from .._engine.base.dtypes import Array
from .._engine.capture.cells import DATA, Cell
from .._engine.capture.tracer import open_type
from .._engine.ir import Value
from .._engine.ir.printer import format_block
from .._engine.ir.schema import tracing
from ..framework._dtypes import engine_dtype
from ..tensor._tensor import Tensor, wrap
from . import _stored
from ._recorder import Recorder, declarations, family_of
from ._scope import Scope, global_scope
from ._slicing import defined_in, needed, strip_training


class Operator(NamedTuple):
    """One of a program's ops, to look at."""

    type: str

    def name(self) -> str:
        return f"pd_op.{self.type}"


class Program:
    """Ops and variables, which an `Executor` runs."""

    def __init__(self) -> None:
        self._recorder = Recorder()
        self._runs: dict[Any, Any] = {}
        self._seed = 0
        self._source: bytes | None = None  # of a program that was deserialized, until it has its parameters
        self.feed_target_names: list[str] = []
        self.fetch_targets: list[Tensor] = []

    @property
    def random_seed(self) -> int:
        """Unless 0, the generator is seeded with this when the program initialises or first runs."""
        return self._seed

    @random_seed.setter
    def random_seed(self, seed: int) -> None:
        if not isinstance(seed, int):
            raise ValueError(f"A program's random_seed must be an integer, not {type(seed).__name__}.")
        self._seed = seed

    def global_seed(self, seed: int = 0) -> None:
        """Set `random_seed`."""
        self.random_seed = seed

    def clone(self, for_test: bool = False) -> Program:
        """Return a copy that shares the parameters, and takes this program's variables as its own.

        With `for_test` it has no optimizer steps, and ops such as dropout and batch norm do inference.
        """
        clone = Program()
        clone._recorder, clone._seed, clone._source = self._recorder.copy(), self._seed, self._source
        clone.feed_target_names, clone.fetch_targets = [*self.feed_target_names], [*self.fetch_targets]
        if for_test:
            strip_training(clone._recorder)
        return clone

    def _prune(self, targets: Any) -> Program:
        """Return a clone with only the ops and inputs that `targets` need. Export scripts call this."""
        clone = self.clone()
        recorder, body = clone._recorder, clone._recorder.body
        results = clone._values("_prune", targets if isinstance(targets, list | tuple) else [targets])
        recorder.forget_stores([*recorder.stores()])
        body.nodes = needed(body.nodes, results)
        read = set(ir.Block([], body.nodes, results).free_values())
        recorder.pruned |= {name for name, value in recorder.feeds.items() if value not in read}
        clone.feed_target_names = [name for name in clone.feed_target_names if name not in recorder.pruned]
        return clone

    def set_is_test_attr(self) -> None:
        """Make this program what `clone(for_test=True)` would give."""
        strip_training(self._recorder)
        self._runs.clear()

    def global_block(self) -> Block:
        """Return the outermost block, which is the only one that a program shows."""
        return Block(self)

    current_block = global_block

    @property
    def blocks(self) -> list[Block]:
        """A list of the outermost block alone."""
        return [Block(self)]

    def block(self, index: int) -> Block:
        """Return one of `blocks`."""
        return self.blocks[index]

    @property
    def num_blocks(self) -> int:
        """Always 1: branches and loops are inside their ops."""
        return 1

    def num_ops(self) -> int:
        """Return how many ops the outermost block has."""
        return len(self._recorder.body.nodes)

    def all_parameters(self) -> list[Tensor]:
        """Return the stored variables that are parameters."""
        return [
            variable
            for variable in self._stored()
            if (declaration := declarations.get(variable._value)) is None or declaration.is_parameter
        ]

    def list_vars(self) -> list[Tensor]:
        """Return the stored variables, the inputs, and the results of the outermost block."""
        family, defined = self._recorder.root, defined_in(self._recorder)
        handles = {variable._value: variable for variable in family.named.values()}
        made = (tensor for tensor in family.made if getattr(DATA.__get__(tensor), "value", None) in defined)
        return [*self._stored(), *(handles[tensor] if tensor in handles else wrap(tensor) for tensor in made)]

    def state_dict(self, mode: str = "all", scope: Scope | None = None) -> dict[str, Array]:
        """Return copies of the stored variables ("param"), the optimizers' state ("opt") or both."""
        if mode not in ("param", "opt", "all"):
            raise ValueError(f"state_dict: mode is {mode!r}, but must be param, opt or all.")
        scope = scope or global_scope()
        with tracing(None):
            holders = [scope._holder(variable) for variable in self._stored() if mode != "opt"]
            arrays = {holder.name: np.array(holder._value.data, order="C") for holder in holders}
            return arrays | ({} if mode == "param" else _stored.optimizer_state(self._recorder, scope))

    def set_state_dict(self, state_dict: Mapping[str, Any], scope: Scope | None = None) -> None:
        """Give variables and optimizers the entries that name them. If one does not fit, none changes."""
        if not isinstance(state_dict, Mapping):
            raise TypeError(f"set_state_dict needs a dict, not {type(state_dict).__name__}.")
        _stored.restore(self._recorder, self._stored(), state_dict, scope or global_scope())

    def to_string(self, throw_on_error: bool = False, with_details: bool = False) -> str:
        """Return the program as text, as `str` does."""
        return str(self)

    def __str__(self) -> str:
        recorder = self._recorder
        named = {**recorder.feeds, **{variable.name: load for load, variable in recorder.stored.items()}}
        lines = [
            f"initialise {name}: {item.variable._value.type}" for name, item in recorder.declared.items()
        ]
        args = {name: value for name, value in named.items() if value.data is None}
        lines += [f"%{number} is {name}" for number, name in enumerate(args)]
        block = ir.Block([*args.values()], recorder.body.nodes, [*recorder.stores().values()])
        return "\n".join([*lines, format_block(block)])

    def _stored(self) -> list[Any]:
        declared = (declaration.variable for declaration in self._recorder.declared.values())
        return [*dict.fromkeys([*self._recorder.stored.values(), *declared])]

    def _values(self, caller: str, items: Sequence[Any]) -> list[Value]:
        """Return what variables, or those of these names, hold when this program ends."""
        recorder, defined, values = self._recorder, defined_in(self._recorder), []
        for item in items:
            variable = recorder.find(item) if isinstance(item, str) else item
            if variable is None:
                raise ValueError(f"{caller}: the program has no variable named {item!r}.")
            if not isinstance(variable, Tensor):
                raise TypeError(f"{caller} takes variables or their names, not {type(item).__name__}.")
            cell = DATA.__get__(variable._value)
            if type(cell) is not Cell:
                own = recorder.find(variable.name)
                cell = recorder.cells.get((variable if own is None else own)._value)
            value = None if cell is None else cell.value
            while value is not None and value.data is None and value not in defined:
                value = recorder.root.earlier.get(value)
            if value is None:
                family = family_of(variable)
                where = "is not computed by" if family is recorder.root else "does not belong to"
                raise ValueError(f"{caller}: the variable {variable.name} {where} this program.")
            values.append(value)
        return values


class Block:
    """A program's outermost block. The blocks of `cond` and `while_loop` are not exposed."""

    idx = 0

    def __init__(self, program: Program) -> None:
        self.program = program

    @property
    def ops(self) -> list[Operator]:
        return [Operator(node.op.name) for node in self.program._recorder.body.nodes]

    @property
    def vars(self) -> dict[str, Tensor]:
        return {variable.name: variable for variable in self.program.list_vars()}

    def num_ops(self) -> int:
        return self.program.num_ops()

    def all_parameters(self) -> list[Tensor]:
        return self.program.all_parameters()

    def has_var(self, name: str) -> bool:
        return self.program._recorder.find(name) is not None

    def var(self, name: str) -> Tensor:
        if (variable := self.program._recorder.find(name)) is None:
            raise ValueError(f"The program has no variable named {name!r}.")
        return variable

    def create_var(self, name: str | None = None, shape: Any = (), dtype: Any = "float32") -> Tensor:
        """Return a variable that has no value yet, for `py_func` or `assign` to fill."""
        recorder = self.program._recorder
        variable = wrap(recorder.tensor_of(Value(open_type(shape, engine_dtype(dtype)))))
        if name is not None:
            variable.name, recorder.root.named[name] = name, variable
        return variable
