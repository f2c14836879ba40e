"""One launch over many tensors on a GPU: an optimizer's step, or the squares for their joint norm."""

from __future__ import annotations

import functools
import struct
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...base import settings
from ...base.dtypes import FLOAT64, FLOATS, DType, at_least_float32
from ...eager import EagerTensor
from ...eager.device_array import DeviceArray
from ...kernels.gpu import update
from ...kernels.gpu.kernel import MAX_ELEMENTS, THREADS
from ..rules import Group, Rule, formula_of
from .backend import GpuBackend
from .device import Address, Command
from .planner import GpuPlanner, Launch

_Operands = tuple[tuple[str, DType], ...]


class _Kernel(NamedTuple):
    function: Any
    row: struct.Struct
    constants: tuple[float, ...]  # that end each row


class _Table:
    def __init__(self, gpu: Any, kernel: _Kernel) -> None:
        self._gpu, self._kernel = gpu, kernel
        self._rows: list[bytes] = []
        self.blocks = 0

    def add(self, size: int, *words: float) -> None:
        self._rows.append(self._kernel.row.pack(self.blocks, size, *words, *self._kernel.constants))
        self.blocks += -(-size // update.BLOCK)

    def launch(self, *further: Address) -> None:
        table, count = self._gpu.upload(np.frombuffer(b"".join(self._rows), np.int64)), len(self._rows)
        arguments = [Address(table.address), count, count.bit_length(), *further]
        self._gpu.launch([Command(self._kernel.function, self.blocks, THREADS, arguments)])


def _is_plain(data: Any, gpu: Any) -> bool:
    """Tell whether a kernel can go through the data as a run of vectors."""
    if type(data) is not DeviceArray or data.base.device is not gpu:
        return False
    flags = data.flags
    return flags.c_contiguous and flags.aligned and 0 < data.size <= MAX_ELEMENTS


def launch_of(rule: Rule, operands: _Operands) -> tuple[Launch, tuple[float, ...]] | None:
    """Return the kernel that applies a rule to such operands, and the rule's constants."""
    kinds, dtypes = zip(*operands, strict=True)
    has_axes = [kind == update.TENSOR for kind in kinds]
    if (traced := formula_of(rule, dtypes, has_axes, GpuPlanner.formula_dtypes)) is None:
        return None
    kinds += (update.NUMBER,) * len(traced.constants)
    variant = {"formula": traced.formula, "kinds": kinds, "results": traced.results}
    return Launch(update.update, variant, 0, ()), traced.constants


def _loaded(gpu: Any, launch: Launch, kinds: Sequence[str], constants: tuple[float, ...] = ()) -> _Kernel:
    (function,) = GpuBackend(gpu.device).functions([launch])
    words = "".join("d" if kind == update.NUMBER else "Q" for kind in kinds)
    return _Kernel(function, struct.Struct(f"=qq{words}"), constants)


@functools.cache
def _update_kernel(gpu: Any, rule: Rule, operands: _Operands) -> _Kernel | None:
    if "reference" in settings.debug_flags() or (found := launch_of(rule, operands)) is None:
        return None
    return _loaded(gpu, found[0], found[0].variant["kinds"], found[1])


def _row(group: Group, gpu: Any) -> tuple[_Operands, list[float]] | None:
    """Return a group's operands and their words, or None if the kernel cannot reach them."""
    states, inputs = group
    shape, number = states[0].data.shape, (update.NUMBER, at_least_float32(states[0].dtype))
    operands, words = [], list[Any]()
    for position, item in enumerate((*states, *inputs)):
        if not isinstance(item, EagerTensor):
            operands.append(number)
            words.append(item)
            continue
        data = item.data
        is_whole = data.shape == shape
        if not _is_plain(data, gpu) or (not is_whole and data.shape):
            return None
        if position < len(states) and not (is_whole and data.is_writeable):
            return None
        operands.append((update.TENSOR if is_whole else update.ELEMENT, data.dtype))
        words.append(data.address)
    return tuple(operands), words


def run_updates(rule: Rule, groups: Sequence[Group]) -> list[Group]:
    """Apply a rule to the groups that are on a GPU and suit its kernel. Return the others."""
    tables: dict[Any, _Table | None] = {}
    written: set[int] = set()  # blocks run side by side, so a tensor that comes twice must wait its turn
    others = []
    for group in groups:
        data, table = group[0][0].data, None
        if not data.size:
            continue
        if type(data) is DeviceArray and data.address not in written and (row := _row(group, data.device)):
            if (key := (data.device, row[0])) not in tables:
                kernel = _update_kernel(data.device, rule, row[0])
                tables[key] = kernel and _Table(data.device, kernel)
            if table := tables[key]:
                table.add(data.size, *row[1])
                written.add(data.address)
        if table is None:
            others.append(group)
    for table in filter(None, tables.values()):
        table.launch()
    return others


@functools.cache
def _squares_kernel(gpu: Any, dtype: DType) -> _Kernel:
    return _loaded(gpu, Launch(update.sum_squares, {"dtype": dtype}, 0, ()), [update.TENSOR])


def partial_squares(tensors: Sequence[EagerTensor]) -> tuple[list[EagerTensor], list[EagerTensor]]:
    """Return float64 vectors that add up to the squares of most tensors on a GPU, and the other tensors."""
    chosen, others, partials = defaultdict(list), [], []
    for tensor in tensors:
        data = tensor.data
        if type(data) is DeviceArray and data.dtype in FLOATS and _is_plain(data, data.device):
            chosen[data.device, data.dtype].append(data)
        else:
            others.append(tensor)
    for (gpu, dtype), arrays in chosen.items():
        table = _Table(gpu, _squares_kernel(gpu, dtype))
        for data in arrays:
            table.add(data.size, data.address)
        out = DeviceArray.empty(gpu, (table.blocks,), FLOAT64)
        table.launch(Address(out.address))
        partials.append(EagerTensor(out))
    return partials, others
