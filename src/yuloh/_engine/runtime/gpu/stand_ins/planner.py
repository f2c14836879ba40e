"""The planner that tries a stand-in before a host step, and what stand-ins share."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ....base.dtypes import COMPLEXES, HALVES, INT32, INT64, DType
from ....ir import Op, TensorType, known
from ....kernels import lang
from ....kernels.elements import Formula, Recipe, Step
from ....kernels.gpu import lines
from ....kernels.lang import Expr
from ...planning import stand_ins
from ...planning.planner import Lowerings, broadcast_shape
from ...planning.views import View
from ..planner import GpuPlanner
from ..widening import lower_widened

# Only `concat` is given an empty tensor, and only those in `_MOVING` a complex one.
STAND_INS = Lowerings(stand_ins.STAND_INS)

_MOVING = {
    "full_with_tensor",
    "concat",
    "share_data",
    "set_value_with_tensor",
    "tensor_unfold",
    "as_strided",
    "frame",
    "view_dtype",
}
_WRITING = {"scatter", "index_add", "put_along_axis", "set_value_with_tensor"}


class CompletePlanner(GpuPlanner):
    def _without_lowering(
        self, op: Op, args: dict[str, Any], inputs: list[View], types: tuple[Any, ...]
    ) -> Any:
        results = op.flat_results(types)
        if all(isinstance(type, TensorType) and known(*type.shape) for type in results):
            if op.name != "concat" and not all(tensor.size for tensor in (*inputs, *results)):
                result = self._with_empty(op, args, inputs, types)
            else:
                result = self._by_stand_in(op, args, {tensor.dtype for tensor in (*inputs, *results)}, types)
            if result is not None:
                return result
        return super()._without_lowering(op, args, inputs, types)

    def _by_stand_in(self, op: Op, args: dict[str, Any], dtypes: set[DType], types: tuple[Any, ...]) -> Any:
        if (own := STAND_INS.get(op.name)) is None or (dtypes & COMPLEXES and op.name not in _MOVING):
            return None
        if dtypes & HALVES and op.name not in _MOVING and not op.random:
            # An elementwise op has its formula for these.
            return None if op.element else lower_widened(op, own, self, op.unpack(types), **args)
        return own.function(self, op.unpack(types), **args)

    def _with_empty(self, op: Op, args: dict[str, Any], inputs: list[View], types: tuple[Any, ...]) -> Any:
        """Plan a call that has no element to read or none to write. Return None if it has both."""
        if op.is_composite:
            return None
        if not any(type.size for type in op.flat_results(types)):
            return op.unpack(op.map_results(lambda type: self.allocate(*type), types))
        if not op.random and not any(view.size for view in inputs):
            return self._evaluate(op, op.map_inputs(lambda view: np.empty(view.shape, view.dtype), args))
        return inputs[0] if op.name in _WRITING else None


@dataclasses.dataclass(frozen=True, eq=False)
class _Written(Formula):
    """A formula that is a function of scalars. Its recipe only names it, for the kernel cache."""

    function: Callable[..., Expr] = dataclasses.field(repr=False)

    def __call__(self, *inputs: Expr) -> Expr:
        attributes, results = dict(self.recipe.steps[0].attributes), []
        within = attributes.pop("within")
        for lane in range(inputs[0].type.lanes):
            scalars = [lang.lane(vector, lane) for vector in inputs]
            scalars = scalars if within is None else [lang.cast(scalar, within) for scalar in scalars]
            results.append(lang.cast(self.function(*scalars, **attributes), self.result_dtype))
        return lang.vector_of(results)


@functools.cache
def _written(function: Callable[..., Expr], dtypes: tuple[DType, ...], **attributes: Any) -> Formula:
    step = Step(f"{function.__module__}.{function.__name__}", (), tuple(attributes.items()))
    return _Written(Recipe([step]), dtypes, function)


def mapped(
    planner: GpuPlanner,
    function: Callable[..., Expr],
    inputs: Sequence[View],
    out: View | DType,
    within: DType | None = None,
    **attributes: Any,
) -> View:
    """Apply a kernel-language function to broadcast inputs, cast to `within`. Attributes are compiled in."""
    if not isinstance(out, View):
        shape = broadcast_shape(inputs)
        assert shape is not None
        out = planner.allocate(shape, out)
    dtypes = tuple(view.dtype for view in (*inputs, out))
    planner.launch_formula(_written(function, dtypes, within=within, **attributes), inputs, out)
    return out


def number(planner: GpuPlanner, value: Any, dtype: DType) -> View:
    """Return a number as an operand, so that another value needs no other kernel."""
    return planner.constant(np.array(value, dtype))


def counted_to(planner: GpuPlanner, count: int) -> View:
    out = planner.allocate((count,), INT64)
    planner.launch_items(lines.count_up, count, [count, out])
    return out


def positions_along(planner: GpuPlanner, x: View, axis: int) -> View:
    """Return each element's index on one axis, to be broadcast."""
    return planner.reshape(
        counted_to(planner, x.shape[axis]), (x.shape[axis], *[1] * len(x.shape[axis:][1:]))
    )


def in_words(x: View) -> View:
    """Widen bool and the narrow integers, which need no kernels of their own."""
    return stand_ins.as_dtype(x, INT32) if x.dtype.itemsize < 4 else x


def conformed(planner: GpuPlanner, views: Sequence[View], types: Sequence[TensorType]) -> tuple[View, ...]:
    """Give an op's results the shapes and dtypes that its shape rule promised."""
    pairs = zip(views, types, strict=True)
    return tuple(planner.reshape(stand_ins.as_dtype(view, type.dtype), type.shape) for view, type in pairs)
