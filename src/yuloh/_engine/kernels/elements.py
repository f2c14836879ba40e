"""Chains of elementwise ops, compiled as one expression from each op's `per_element` function."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..base import dtypes
from ..base.dtypes import DType
from ..ir import TensorType, registry
from ..ir.catalogue import CUSTOM_PREFIX
from . import lang

NATIVE_DTYPES = frozenset(
    {dtypes.FLOAT32, dtypes.FLOAT64, dtypes.BOOL, dtypes.INT8, dtypes.UINT8, dtypes.INT16} | dtypes.INDICES
)


class Step(NamedTuple):
    """An op on earlier values, which are numbered: first the recipe's inputs, then each step's result."""

    op: str
    inputs: tuple[int, ...]
    attributes: tuple[tuple[str, Any], ...]

    def arguments(self, values: Sequence[Any]) -> dict[str, Any]:
        inputs = zip(registry[self.op].inputs, self.inputs, strict=True)
        return {name: values[index] for name, index in inputs} | dict(self.attributes)


def _versioned(op: str) -> str:
    return f"{op}@{registry[op].edition}" if op.startswith(CUSTOM_PREFIX) else op


class Recipe:
    """Steps whose last result is the output. With none, the output is the first input."""

    def __init__(self, steps: Sequence[Step] = ()) -> None:
        self.steps = tuple(steps)
        # Comparing text tells 0.0 from -0.0 and 1 from 1.0, and finds NaN equal to itself.
        self._text = "; ".join(
            f"{_versioned(op)}{list(inputs)}{dict(attributes) or ''}" for op, inputs, attributes in steps
        )

    def __repr__(self) -> str:
        return f"({self._text})"

    def __hash__(self) -> int:
        return hash(self._text)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Recipe) and self._text == other._text


@dataclass(frozen=True, eq=False)
class Formula:
    """A recipe with a dtype for each of its values. Get one from `formula_for`."""

    recipe: Recipe
    dtypes: tuple[DType, ...]

    @property
    def result_dtype(self) -> DType:
        return self.dtypes[-1]

    def __call__(self, *inputs: lang.Expr) -> lang.Expr:
        return self.values(*inputs)[-1]

    def values(self, *inputs: lang.Expr) -> list[lang.Expr]:
        """Return the inputs, and then each step's result."""
        values = list(inputs)
        for step in self.recipe.steps:
            element = registry[step.op].element
            assert element is not None
            args = step.arguments(values)
            tensors = {
                name: arg for name, arg in args.items() if isinstance(arg, lang.Expr) and name != "condition"
            }
            if not step.op.startswith(CUSTOM_PREFIX):  # a program's own op promotes as NumPy does
                common = functools.reduce(dtypes.promote, (arg.dtype for arg in tensors.values()))
                common = dtypes.at_least_float32(common)  # each step's result is rounded, as in the reference
                args |= {name: lang.cast(arg, common) for name, arg in tensors.items()}
            result = element(**{name: args[name] for name in _parameters(element)})
            if result is NotImplemented:
                raise NotImplementedError(f"{step.op} has no kernel for these dtypes")
            values.append(lang.cast(result, self.dtypes[len(values)]))
        return values


class Access(NamedTuple):
    """Which ways one of an epilogue's other inputs varies."""

    by_row: bool
    by_column: bool


class Epilogue(NamedTuple):
    """A formula that a kernel applies to the matrix that it makes, before storing it."""

    formula: Formula
    accesses: tuple[Access | None, ...]  # for each of its inputs; None stands for the kernel's own result


@functools.cache
def _parameters(function: Any) -> tuple[str, ...]:
    return tuple(inspect.signature(function).parameters)


def formula_for(
    recipe: Recipe, inputs: Sequence[Any], supported: frozenset[DType] = NATIVE_DTYPES
) -> Formula | None:
    """Return the recipe typed for these tensors, or None if it cannot be compiled in `supported` dtypes."""
    return _formula(recipe, tuple([(tensor.dtype, bool(tensor.shape)) for tensor in inputs]), supported)


@functools.cache
def _formula(
    recipe: Recipe, inputs: tuple[tuple[DType, bool], ...], supported: frozenset[DType]
) -> Formula | None:
    # Whether a tensor is 0-D can change what it promotes to.
    types = [TensorType((1,) * has_axes, dtype) for dtype, has_axes in inputs]
    for step in recipe.steps:
        types += registry[step.op].infer(step.arguments(types))
    formula = Formula(recipe, tuple(type.dtype for type in types))
    if not supported.issuperset(formula.dtypes):
        return None
    try:
        lang.define("trial", [lang.Type(dtype) for dtype, _ in inputs], formula)
    except NotImplementedError:
        return None
    return formula
