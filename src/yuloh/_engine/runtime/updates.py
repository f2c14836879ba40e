"""Updating many tensors in place by one rule, as an optimizer's step does."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..base import settings
from ..base.addresses import address_of
from ..base.dtypes import FLOAT32, at_least_float32
from ..eager import EagerTensor, overwrite, recording
from ..ir import Builder, TensorType, Undecided, unknown
from ..kernels.cpu import native, pool, update
from ..kernels.cpu.target import host
from ..kernels.elements import formula_for
from ..passes import simplify
from ..passes.fusion import is_elementwise, recipe_of
from ..passes.rewriter import rewrite
from .cpu.plan import chunk_count

Group: TypeAlias = tuple[Sequence[EagerTensor], Sequence[EagerTensor | float]]


class _Compiled(NamedTuple):
    address: int
    constants: list[float]  # the rule's own, which follow each group's numbers
    threads: int


class Update:
    """`rule(*states, *inputs)` is written in ops, and returns the new value of each state.

    An input is a tensor or a number. A number reaches the rule as a 0-D tensor, so it may change from step to
    step at no cost. A rule of elementwise ops runs as one kernel over all dense float32 groups.
    """

    def __init__(self, rule: Callable[..., Sequence[Any]]) -> None:
        self._rule = rule
        self._compiled: dict[tuple[bool, ...], _Compiled | None] = {}

    def run(self, groups: Sequence[Group]) -> None:
        """Apply the rule to each (states, inputs) pair, and write the results into the states.

        As in Paddle, a backward pass that saved one of them goes ahead with its new values.
        """
        tables: dict[tuple[bool, ...], tuple[list[int], list[float]]] = {}
        for states, inputs in groups:
            is_tensor = (True,) * len(states) + tuple([type(item) is EagerTensor for item in inputs])
            if is_tensor not in self._compiled:
                self._compiled[is_tensor] = self._compile(is_tensor)
            compiled, shape = self._compiled[is_tensor], states[0].shape
            arrays = [item.data for item in (*states, *inputs) if isinstance(item, EagerTensor)]
            if compiled is None or not all(
                array.shape == shape and array.dtype == FLOAT32 and array.flags.carray for array in arrays
            ):
                self._run_by_ops(states, inputs)
                continue
            table, numbers = tables.setdefault(is_tensor, ([], []))
            table += [arrays[0].size, *map(address_of, arrays)]
            numbers += [item for item in inputs if not isinstance(item, EagerTensor)] + compiled.constants
        for is_tensor, (table, numbers) in tables.items():
            self._launch(
                self._compiled[is_tensor], np.array(table, np.int64).reshape(-1, 1 + sum(is_tensor)), numbers
            )

    def _launch(self, compiled: Any, table: Any, numbers: list[float]) -> None:
        sizes, scalars = table[:, 0].tolist(), np.array(numbers, np.float32)
        items = sum(-(-size // update.BLOCK) for size in sizes)
        arguments = [address_of(table), address_of(scalars), len(table)]
        call = np.array(
            [
                compiled.address,
                items,
                chunk_count(items, sum(sizes), compiled.threads),
                len(arguments),
                0,
                *arguments,
            ],
            np.int64,
        )
        pool.run_table(address_of(call), address_of(call) + call.nbytes, 0, compiled.threads)

    def _compile(self, is_tensor: tuple[bool, ...]) -> _Compiled | None:
        if not native.is_in_use():
            return None
        builder, size = Builder(), unknown()
        try:
            with builder.active():
                args = [builder.argument(TensorType((size,) * flag, FLOAT32)) for flag in is_tensor]
                builder.block.results = list(self._rule(*args))
        except Undecided:
            return None
        block = rewrite(builder.block, simplify.RULES)
        constants = block.free_values()
        if not all(map(is_elementwise, block.nodes)) or any(
            value.type != TensorType((), FLOAT32) for value in constants
        ):
            return None
        recipe, numbers = recipe_of(block.nodes, block.args + constants)
        formula = formula_for(recipe, block.args + constants)
        if formula is None or any(value.dtype != FLOAT32 for value in block.results):
            return None
        variant = {
            "formula": formula,
            "is_tensor": is_tensor + (False,) * len(constants),
            "results": tuple(numbers[value] for value in block.results),
        }
        threads = settings.thread_count()
        try:
            address = update.update.address(host(), variant)
            pool.run_table(0, 0, 0, threads)  # loads the pool's code while the ops can still take over
        except native.Unavailable:
            native.available()
            return None
        return _Compiled(address, [float(np.asarray(value.data)) for value in constants], threads)

    def _run_by_ops(self, states: Sequence[EagerTensor], inputs: Sequence[EagerTensor | float]) -> None:
        dtype = at_least_float32(states[0].dtype)
        tensors = [
            item if isinstance(item, EagerTensor) else EagerTensor(np.asarray(item, dtype)) for item in inputs
        ]
        with recording(False):
            values = [result.data.copy() for result in self._rule(*states, *tensors)]
        for state, value in zip(states, values, strict=True):
            overwrite(state, value, noticed=False)
