"""Updating many tensors in place by one rule, as an optimizer's step does."""

from __future__ import annotations

from array import array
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
    row_words: int  # a size, and the address of each tensor
    constants: tuple[float, ...]  # the rule's own, which follow each group's numbers
    threads: int


class Update:
    """`rule(*states, *inputs)` is written in ops, and returns the new value of each state.

    An input is a tensor or a number. A number reaches the rule as a 0-D tensor, so it may change from step to
    step at no cost. A rule of elementwise ops runs as one kernel over all dense float32 groups.
    """

    def __init__(self, rule: Callable[..., Sequence[Any]]) -> None:
        self._rule = rule
        self._compiled: dict[tuple[Any, ...], _Compiled | None] = {}

    def run(self, groups: Sequence[Group]) -> None:
        """Apply the rule to each (states, inputs) pair, and write the results into the states.

        As in Paddle, a backward pass that saved one of them goes ahead with its new values.
        """
        tables: dict[_Compiled, tuple[list[int], list[float]]] = {}
        for states, inputs in groups:
            row, numbers, shape = [states[0].data.size], list[Any](), states[0].data.shape
            for item in (*states, *inputs):
                if type(item) is not EagerTensor:
                    numbers.append(item)
                elif (data := item.data).shape == shape and data.dtype == FLOAT32 and data.flags.carray:
                    row.append(address_of(data))
            kinds = (len(states), *map(type, inputs))
            if kinds not in self._compiled:
                is_tensor = (True,) * len(states) + tuple(kind is EagerTensor for kind in kinds[1:])
                self._compiled[kinds] = self._compile(is_tensor)
            if (compiled := self._compiled[kinds]) is None or len(row) != compiled.row_words:
                self._run_by_ops(states, inputs)
                continue
            table, scalars = tables.get(compiled) or tables.setdefault(compiled, ([], []))
            table += row
            scalars += numbers
            scalars += compiled.constants
        for compiled, (table, scalars) in tables.items():
            _launch(compiled, table, scalars)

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
        own = tuple(float(np.asarray(value.data)) for value in constants)
        return _Compiled(address, 1 + sum(is_tensor), own, threads)

    def _run_by_ops(self, states: Sequence[EagerTensor], inputs: Sequence[EagerTensor | float]) -> None:
        dtype = at_least_float32(states[0].dtype)
        tensors = [
            item if isinstance(item, EagerTensor) else EagerTensor(np.asarray(item, dtype)) for item in inputs
        ]
        with recording(False):
            values = [result.data.copy() for result in self._rule(*states, *tensors)]
        for state, value in zip(states, values, strict=True):
            overwrite(state, value, noticed=False)


def _launch(compiled: _Compiled, rows: list[int], numbers: list[float]) -> None:
    sizes, table, scalars = rows[:: compiled.row_words], array("q", rows), array("f", numbers)
    items = sum([-(-size // update.BLOCK) for size in sizes])
    # Threads would race on a tensor that is in two groups.
    is_repeated = len(set(rows[1 :: compiled.row_words])) < len(sizes)
    chunks = 1 if is_repeated else chunk_count(items, sum(sizes), compiled.threads)
    arguments = [table.buffer_info()[0], scalars.buffer_info()[0], len(sizes)]
    call = array("q", [compiled.address, items, chunks, len(arguments), 0, *arguments])
    start = call.buffer_info()[0]
    pool.run_table(start, start + 8 * len(call), 0, compiled.threads)
