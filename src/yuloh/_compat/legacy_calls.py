"""Running a legacy op on tensors, by the same rules that translate it in model files."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from typing import Any

from .._engine.capture.replay import replay
from .._engine.formats import type_codes
from .._engine.formats.legacy.single import translate_op
from .._engine.formats.legacy.table import RULES
from .._engine.formats.program_writer import Operation
from .._engine.ir import Block, ops
from ..framework._dtypes import dtype, engine_dtype
from ..tensor._tensor import Tensor, wrap

Slots = tuple[tuple[str, int], ...]  # each slot's name, and how many tensors it holds


def run_legacy(
    name: str, inputs: Mapping[str, Sequence[Tensor]], counts: Mapping[str, int], attrs: Mapping[str, Any]
) -> dict[str, list[Tensor]]:
    """Return the tensors of each output slot in `counts`. A slot that the op leaves unset has none."""
    if name not in RULES:
        raise NotImplementedError(f"yuloh does not have the legacy op {name}.")
    for slot, tensors in inputs.items():
        if wrong := [type(item).__name__ for item in tensors if not isinstance(item, Tensor)]:
            raise TypeError(f"{name}: {slot} must be a Tensor, not {wrong[0]}.")
    values = [tensor._value for tensors in inputs.values() for tensor in tensors]
    plain = tuple((key, _plain(value)) for key, value in attrs.items() if value is not None)
    block, names = _translated(
        name,
        tuple((slot, len(tensors)) for slot, tensors in inputs.items()),
        tuple((value.ndim, value.dtype) for value in values),
        tuple(counts.items()),
        plain,
        repr(plain),  # as text, 1 differs from 1.0 and True
    )
    results = [ops.assign(item) if item in set(values) else item for item in replay(block, values, {})]
    found = dict(zip(names, map(wrap, results), strict=True))
    wanted = _variables("out", tuple(counts.items()))
    return {slot: [found[item] for item in variables if item in found] for slot, variables in wanted.items()}


def _plain(value: Any) -> Any:
    if isinstance(value, dtype):
        return type_codes.code_of(engine_dtype(value))
    if isinstance(value, Tensor):
        raise TypeError("A legacy op's attribute must be a number, a string or a list, not a Tensor.")
    return tuple(map(_plain, value)) if isinstance(value, list | tuple) else value


def _variables(side: str, slots: Slots) -> dict[str, list[str]]:
    return {slot: [f"{side}.{slot}.{index}" for index in range(count)] for slot, count in slots}


@functools.lru_cache(256)
def _translated(
    name: str, inputs: Slots, types: tuple[Any, ...], outputs: Slots, attrs: Any, _spelling: str
) -> tuple[Block, list[str]]:
    variables = _variables("in", inputs)
    typed = dict(zip([item for names in variables.values() for item in names], types, strict=True))
    return translate_op(Operation(name, variables, _variables("out", outputs), dict(attrs)), typed)
