"""Updating many tensors in place by one rule, as an optimizer's step does."""

from __future__ import annotations

import ctypes
from array import array
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..base import settings
from ..base.addresses import address_of
from ..base.dtypes import FLOAT32, FLOAT64, Array, at_least_float32
from ..eager import EagerTensor, overwrite, placement, recording
from ..ir import ops
from ..kernels.cpu import guard, native, pool, update
from ..kernels.cpu.target import host
from .cpu.plan import chunk_count
from .rules import Group, Rule, formula_of


class _Compiled(NamedTuple):
    address: int
    row_words: int  # a size, and the address of each tensor
    constants: tuple[float, ...]  # the rule's own, which follow each group's numbers
    threads: int
    is_guarded: bool


class Update:
    """`rule(*states, *inputs)` is written in ops, and returns the new value of each state.

    An input is a tensor or a number. A number reaches the rule as a 0-D tensor, so it may change from step to
    step at no cost. A rule of elementwise ops runs as one kernel over all dense float32 groups, and on a
    GPU over dense groups of other dtypes too. There an input may be a 0-D tensor that serves for a number.
    """

    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._compiled: dict[tuple[Any, ...], _Compiled | None] = {}

    def run(self, groups: Sequence[Group]) -> None:
        """Apply the rule to each (states, inputs) pair, and write the results into the states.

        A backward pass that saved one of them goes ahead with its old values.
        """
        for states, _ in groups:
            for state in states:
                if (storage := state._storage) is not None and storage.readers:
                    storage.announce_write(noticed=False)
        if placement.opened:
            from .gpu.updates import run_updates

            groups = run_updates(self._rule, groups)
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
        traced = formula_of(self._rule, [FLOAT32] * len(is_tensor), is_tensor)
        if traced is None or {*traced.formula.dtypes[: len(is_tensor) + len(traced.constants)]} != {FLOAT32}:
            return None
        variant = {
            "formula": traced.formula,
            "is_tensor": is_tensor + (False,) * len(traced.constants),
            "results": traced.results,
        }
        threads = settings.thread_count()
        try:
            address = update.update.address(host(), variant)
            pool.run_table(0, 0, 0, threads)  # loads the pool's code while the ops can still take over
        except native.Unavailable:
            native.available()
            return None
        return _Compiled(address, 1 + sum(is_tensor), traced.constants, threads, guard.is_on())

    def _run_by_ops(self, states: Sequence[EagerTensor], inputs: Sequence[EagerTensor | float]) -> None:
        dtype = at_least_float32(states[0].dtype)
        tensors = [
            item if isinstance(item, EagerTensor) else EagerTensor(np.asarray(item, dtype)) for item in inputs
        ]
        with recording(False):
            values = [result.data.copy() for result in self._rule(*states, *tensors)]
        for state, value in zip(states, values, strict=True):
            overwrite(state, value, noticed=False)


SCALE = Update(lambda tensor, factor: [tensor * factor])
_COPY = Update(lambda target, source: [source])


def overwrite_all(pairs: Iterable[tuple[EagerTensor, Any]]) -> None:
    """As `overwrite` for each (tensor, data), none of which overlap. On a GPU, most are one launch."""
    groups = []
    for target, data in pairs:
        if placement.device_of(data) and placement.device_of(target.data) and data.dtype == target.dtype:
            target.storage.announce_write()
            groups.append(((target,), (EagerTensor(data),)))
        else:
            overwrite(target, data)
    if groups:
        _COPY.run(groups)


def joint_norm(tensors: Sequence[EagerTensor]) -> EagerTensor:
    """Return the L2 norm of all the elements as a 0-D float64, without waiting for the GPU that has them."""
    from .gpu.updates import partial_squares

    with recording(False):
        partials, others = partial_squares([tensor for tensor in tensors if tensor.size])
        for tensor in others:
            sizes = ops.abs(ops.cast(tensor, at_least_float32(tensor.dtype)))
            partials.append(ops.cast(ops.sum(sizes * sizes), FLOAT64))
        first, *rest = map(ops.sum, partials or [EagerTensor(np.zeros(()))])
        return ops.sqrt(sum(rest, first))


def _launch(compiled: _Compiled, rows: list[int], numbers: list[float]) -> None:
    sizes, table, scalars = rows[:: compiled.row_words], array("q", rows), array("f", numbers)
    items = sum([-(-size // update.BLOCK) for size in sizes])
    # Threads would race on a tensor that is in two groups.
    is_repeated = len(set(rows[1 :: compiled.row_words])) < len(sizes)
    chunks = 1 if is_repeated else chunk_count(items, sum(sizes), compiled.threads)
    if compiled.is_guarded:
        _launch_guarded(compiled, items, chunks, np.array(table), np.array(scalars))
        return
    arguments = [table.buffer_info()[0], scalars.buffer_info()[0], len(sizes)]
    pool.run_call(compiled.address, items, chunks, arguments, compiled.threads)


def _launch_guarded(compiled: _Compiled, items: int, chunks: int, table: Array, scalars: Array) -> None:
    rows = table.reshape(-1, compiled.row_words)
    pointers = [guard.pointer_to(rows), guard.pointer_to(scalars, is_writable=False)]
    for size, *starts in rows.tolist():
        pointers += [guard.Pointer(start, start, start + size * FLOAT32.itemsize) for start in starts]

    def call(addresses: list[int]) -> None:
        moved = np.column_stack([rows[:, 0], np.reshape(addresses[2:], (len(rows), -1))])
        ctypes.memmove(addresses[0], moved.tobytes(), rows.nbytes)
        pool.run_call(compiled.address, items, chunks, [*addresses[:2], len(rows)], compiled.threads)

    guard.run("kernel update", pointers, call)
