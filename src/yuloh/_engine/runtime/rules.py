"""An update rule that is written in elementwise ops, as one formula."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..base.dtypes import FLOATS, DType
from ..eager import EagerTensor
from ..ir import Builder, TensorType, Undecided, unknown
from ..kernels.elements import NATIVE_DTYPES, Formula, formula_for
from ..passes import simplify
from ..passes.fusion import is_elementwise, recipe_of
from ..passes.rewriter import rewrite

Rule: TypeAlias = Callable[..., Sequence[Any]]
Group: TypeAlias = tuple[Sequence[EagerTensor], Sequence[EagerTensor | float]]  # states and inputs


class RuleFormula(NamedTuple):
    formula: Formula  # of the rule's arguments, and then of its constants
    results: tuple[int, ...]  # which of the formula's values replace the first arguments
    constants: tuple[float, ...]


def formula_of(
    rule: Rule, dtypes: Sequence[DType], has_axes: Sequence[bool], supported: frozenset[DType] = NATIVE_DTYPES
) -> RuleFormula | None:
    """Trace a rule for such arguments. Return None if no kernel can apply it in place."""
    builder, size = Builder(), unknown()
    types = [TensorType((size,) * flag, dtype) for dtype, flag in zip(dtypes, has_axes, strict=True)]
    try:
        with builder.active():
            builder.block.results = list(rule(*map(builder.argument, types)))
    except Undecided:
        return None
    block = rewrite(builder.block, simplify.RULES)
    constants = block.free_values()
    if (
        not all(map(is_elementwise, block.nodes))
        or any(value.shape or value.dtype not in FLOATS for value in constants)
        or any(value.dtype != dtype for value, dtype in zip(block.results, dtypes, strict=False))
    ):
        return None
    recipe, numbers = recipe_of(block.nodes, block.args + constants)
    if (formula := formula_for(recipe, block.args + constants, supported)) is None:
        return None
    results = tuple(numbers[value] for value in block.results)
    return RuleFormula(formula, results, tuple(float(np.asarray(value.data)) for value in constants))
