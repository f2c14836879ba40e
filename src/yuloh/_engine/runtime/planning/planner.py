"""`Planner`: the mode in which calling an op schedules the work that computes it."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...base import limits
from ...base.dtypes import BOOL, FLOAT32, UINT8, Array, DType
from ...eager import evaluate
from ...ir import Op, TensorType, known
from ...ir.checking import check_results
from ...kernels.cache import release
from ...kernels.elements import NATIVE_DTYPES, Formula, Recipe, Step, formula_for
from ...ops.unary import BY_OPERANDS
from ...passes import FUSED
from .arena import place_buffers
from .storage import WeightStore, aligned_copy
from .views import Buffer, Sizes, View, axis_order, dense_strides, matching_axes, strides_of

# These read nothing of their inputs but the types.
SHAPE_OPS = frozenset({"shape", "shape64", "numel", "prior_box", "density_prior_box", "anchor_generator"})
_COPY = Recipe()
_COMPILED_NUMBERS = NATIVE_DTYPES - {BOOL}


class CannotPlan(Exception):
    """These inputs need the nodes to be run one at a time."""


class Tail(NamedTuple):
    """Elementwise work on an op's result, which its kernel may do before storing. None is that result."""

    recipe: Recipe
    inputs: list[View | None]

    def given(self, result: View) -> list[View]:
        return [result if view is None else view for view in self.inputs]


class HostStep(NamedTuple):
    """An op that its reference kernel runs, between launches."""

    op: Op
    args: dict[str, Any]
    outputs: list[View]
    types: tuple[Any, ...]  # of the results, as `op.infer` gave them


class Nested(NamedTuple):
    """A finished plan as a step of another. `buffers` says what each of its slots stands for."""

    plan: Any
    buffers: list[Buffer]


class Repeated(NamedTuple):
    """A finished plan, run once for each slice of its inputs and outputs along their first axis."""

    plan: Any
    slices: int
    arenas: View  # one for each thread
    inputs: Sequence[View]
    outputs: Sequence[View]


class Lowering(NamedTuple):
    """`function(planner, out, **args)` plans an op whose results have the types `out`, or returns None.

    If `takes_tail`, it also gets `tail`, which may be None, and returns the result with the tail applied.
    """

    function: Callable[..., Any]
    takes_tail: bool = False


class Lowerings(dict[str, Lowering]):
    def add(
        self, *op_names: str, takes_tail: bool = False
    ) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
        def register(function: Callable[..., Any]) -> Callable[..., Any]:
            self.update(dict.fromkeys(op_names, Lowering(function, takes_tail)))
            return function

        return register


class Planner:
    """What every back end's planner shares. A subclass supplies `lowerings` and `launch_formula`.

    Each op goes the first way that works: computed now if its inputs are known, by its lowering, as an
    elementwise formula, by its decomposition, or as a host step.
    """

    lowerings: Lowerings
    formula_dtypes = NATIVE_DTYPES
    epilogue_dtypes = frozenset({FLOAT32})  # that a kernel's epilogue may store
    is_on_host = False  # and so under the limit on memory
    threads = 1
    repeats = 1  # how many slices of the batch the plan will be run on

    def __init__(self, weights: dict[Hashable, Any]) -> None:
        self.steps: list[Any] = []
        self.constant_bytes = 0  # held by this plan alone
        self._weights = weights  # the model's weights by their identities, and what is derived from them
        self._buffers: list[Buffer] = []

    def launch_formula(self, formula: Formula, inputs: Sequence[View], out: View) -> None:
        """Schedule `out = formula(*inputs)`, with the inputs broadcast. `out` is not empty."""
        raise NotImplementedError

    def formula_for(self, recipe: Recipe, inputs: Sequence[Any]) -> Formula | None:
        return formula_for(recipe, inputs, self.formula_dtypes)

    def lowering_for(self, op: Op, inputs: Sequence[View], types: tuple[Any, ...]) -> Lowering | None:
        return self.lowerings.get(op.name)

    # Memory

    def allocate(self, shape: Sizes, dtype: DType, order: Sequence[int] | None = None) -> View:
        """Return a new dense tensor, whose axes lie in memory in `order`."""
        self._buffers.append(buffer := Buffer(math.prod(shape) * dtype.itemsize))
        if buffer.size > limits.SMALL and self.is_on_host:
            limits.check_memory(buffer.size, f"A tensor of shape {list(shape)}")
        return View(shape, dtype, buffer, dense_strides(shape, order))

    def weight(self, data: Array) -> View:
        """Return a view of one of the graph's constants. What is derived from it is shared among plans."""
        if (entry := self._weights.get(id(data))) is None:
            # The entry holds `data` itself, so that its identity is not used again, even if it was copied.
            view = self._stored(data) if data.flags.aligned else self.weight(data.copy())
            entry = self._weights.setdefault(id(data), (view, data))
        return entry[0]

    def constant(self, data: Array) -> View:
        self.constant_bytes += data.nbytes
        limits.check_memory(self.constant_bytes, "The constants for these shapes")
        return self._stored(data)

    def _stored(self, data: Array) -> View:
        if not data.flags.aligned:
            data = data.copy()
        return View(data.shape, data.dtype, Buffer(constant=data), strides_of(data), data=data)

    def derived(self, source: View, key: Hashable, derive: Callable[[Array], Array]) -> View:
        """Return `derive(source.data)`, dense and aligned. For a weight it is computed once per model."""
        assert source.data is not None
        if id(source.data) not in self._weights:
            return self.constant(aligned_copy(derive(source.data)))
        key = (id(source.data), key)
        if (data := self._weights.get(key)) is None:
            store = self._weights.setdefault(WeightStore, WeightStore())
            data = self._weights.setdefault(key, store.copy(derive(source.data)))
            release(source.data)
        return self.weight(data)

    def is_weight(self, data: Array) -> bool:
        return id(data) in self._weights

    def schedule(self, step: Any, views: Sequence[View]) -> None:
        """Append a step that reads or writes `views`."""
        position = len(self.steps)
        for view in views:
            buffer = view.buffer
            if buffer.first_use < 0:
                buffer.first_use = position
            buffer.last_use = position
        self.steps.append(step)

    def withdraw(self, steps: slice) -> None:
        """Remove some steps. Their buffers may live longer than they need to, but never shorter."""
        del self.steps[steps]
        count = steps.stop - steps.start

        def moved(position: int) -> int:
            return position if position < steps.start else max(position - count, steps.start)

        for buffer in self._buffers:
            buffer.first_use, buffer.last_use = moved(buffer.first_use), moved(buffer.last_use)

    def nest(self, plan: Any, inputs: Sequence[View], output_sizes: Sequence[int]) -> list[Buffer]:
        """Append a finished plan as one step, and return the buffers that its slots stand for."""
        arena, *outputs = own = [*map(Buffer, (plan.arena_size, *output_sizes))]
        for buffer in own:
            buffer.first_use = buffer.last_use = len(self.steps)
        self._buffers += own
        buffers = [arena, *[view.buffer for view in inputs], *outputs]
        self.schedule(Nested(plan, buffers), inputs)
        return buffers

    def repeat(self, plan: Any, slices: int, inputs: Sequence[View], outputs: Sequence[View]) -> None:
        arenas = self.allocate((self.threads, plan.arena_size), UINT8)
        self.schedule(Repeated(plan, slices, arenas, inputs, outputs), [arenas, *inputs, *outputs])

    def place(self) -> int:
        """Lay out the arena, and return its size."""
        size = place_buffers(buffer for buffer in self._buffers if buffer.slot == 0 and buffer.first_use >= 0)
        if self.is_on_host:
            limits.check_memory(size, "The model's working memory for these shapes")
        return size

    # Copies and layouts

    def copy(self, source: View, target: View) -> None:
        if (formula := self.formula_for(_COPY, [source])) is None:
            self.copy(_as_bytes(source), _as_bytes(target))
        elif target.size:
            self.launch_formula(formula, [source], target)

    def copied(self, view: View, order: Sequence[int] | None = None) -> View:
        """Return a dense copy in a buffer of its own, with its axes lying in `order`."""
        out = self.allocate(view.shape, view.dtype, order)
        self.copy(view, out)
        return out

    def dense(self, view: View, order: Sequence[int] | None = None) -> View:
        """Return `view` with its axes lying in `order` without gaps, copying it only if they do not."""
        return view if view.is_dense(order) else self.copied(view, order)

    def reshape(self, view: View, shape: Sizes) -> View:
        """Reshape. If that needs a copy, the fastest axis in memory stays the fastest."""
        if not view.size:
            return self.allocate(shape, view.dtype)
        if (reshaped := view.reshaped(shape)) is None:
            rank = {axis: position for position, axis in enumerate(view.axis_order())}
            runs = sorted(
                (old for old, _ in matching_axes(view.shape, shape)),
                key=lambda old: max(map(rank.__getitem__, old)),
            )
            order = [axis for run in runs for axis in run]
            reshaped = self.dense(
                view, [axis for axis in range(view.ndim) if axis not in order] + order
            ).reshaped(shape)
        assert reshaped is not None
        return reshaped

    # Ops

    def apply(self, op: Op, args: dict[str, Any], tail: Tail | None = None) -> Any:
        if op is FUSED:
            return self.elementwise(args["recipe"], args["inputs"])
        has_computed_attributes = False
        for name in _attribute_names(op):
            arg = args[name]
            if type(arg) is View or (type(arg) is tuple and View in map(type, arg)):
                has_computed_attributes = True
                args[name] = op.attribute_from_data(
                    name, [*map(_known_data, arg if type(arg) is tuple else [arg])]
                )
        inputs: list[View] = []

        def type_of(view: View) -> TensorType:
            inputs.append(view)
            return view.type

        typed_args = op.map_inputs(type_of, args)
        if op.name in SHAPE_OPS:
            result = self._evaluate(op, op.map_inputs(_blank, args))
        elif (
            not op.random
            and op.name not in ("full", "full_like")
            and all(view.data is not None for view in inputs)
        ):
            result = self._evaluate(op, op.map_inputs(_known_data, args))
        else:
            check_results(op, types := op.infer(typed_args), is_on_host=self.is_on_host)
            lowering = self.lowering_for(op, inputs, types) if all(view.size for view in inputs) else None
            if lowering and lowering.takes_tail:
                if (result := lowering.function(self, op.unpack(types), tail=tail, **args)) is not None:
                    return result
                lowering = None
            result = lowering and lowering.function(self, op.unpack(types), **args)
            if has_computed_attributes and op.name in BY_OPERANDS and inputs[0].dtype in _COMPILED_NUMBERS:
                result = BY_OPERANDS[op.name](**args)  # so that a new size compiles nothing
            if result is None:
                result = self._without_lowering(op, args, inputs, types)
        return self.finish(result, tail)

    def finish(self, result: View, tail: Tail | None) -> View:
        """Do a tail as a pass of its own."""
        return result if tail is None else self.elementwise(tail.recipe, tail.given(result))

    def elementwise(self, recipe: Recipe, inputs: list[View]) -> View:
        if (
            not all(view.data is not None for view in inputs)
            and (out := self._try_formula(recipe, inputs)) is not None
        ):
            return out
        return FUSED.function(inputs, recipe)

    def _try_formula(self, recipe: Recipe, inputs: list[View]) -> View | None:
        shape, formula = broadcast_shape(inputs), self.formula_for(recipe, inputs)
        if shape is None or formula is None:
            return None
        leader = max(inputs, key=lambda view: (view.size, view.data is None))
        order = axis_order(shape, leader.strides_as(shape)) if leader.shape == shape else None
        out = self.allocate(shape, formula.result_dtype, order)
        if out.size:
            self.launch_formula(formula, inputs, out)
        return out

    def _evaluate(self, op: Op, args: dict[str, Any]) -> Any:
        def constant(data: Any) -> View:
            if not isinstance(data, np.ndarray):
                raise CannotPlan
            return self.constant(data)

        return op.unpack(op.map_results(constant, evaluate(op, args)))

    def _without_lowering(
        self, op: Op, args: dict[str, Any], inputs: list[View], types: tuple[Any, ...]
    ) -> Any:
        if op.element is not None and len(inputs) == len(op.inputs):
            attributes = tuple((name, arg) for name, arg in args.items() if name not in op.inputs)
            recipe = Recipe([Step(op.name, tuple(range(len(inputs))), attributes)])
            if (out := self._try_formula(recipe, inputs)) is not None:
                return out
        if op.is_composite:
            return op.function(**args)

        def allocate(type: Any) -> View:
            if not isinstance(type, TensorType) or not known(*type.shape):
                raise CannotPlan
            return self.allocate(*type)

        results = op.map_results(allocate, types)
        outputs = op.flat_results(results)
        self.schedule(HostStep(op, args, outputs, types), inputs + outputs)
        return op.unpack(results)


def broadcast_shape(views: Sequence[View]) -> Sizes | None:
    return _broadcast_shape(*[view.shape for view in views])


@functools.lru_cache(maxsize=256)
def _broadcast_shape(*shapes: Sizes) -> Sizes | None:
    shape = [1] * max(map(len, shapes))
    for own in shapes:
        for axis, size in enumerate(own, len(shape) - len(own)):
            if size != 1:
                if shape[axis] not in (1, size):
                    return None
                shape[axis] = size
    return tuple(shape)


@functools.cache
def _attribute_names(op: Op) -> list[str]:
    return [name for name in op.parameters if name not in op.inputs]


def _blank(view: View) -> Array:
    return np.broadcast_to(np.zeros((), view.dtype), view.shape)


def _known_data(item: Any) -> Any:
    if not isinstance(item, View):
        return item
    if item.data is None:
        raise CannotPlan
    return item.data


def _as_bytes(view: View) -> View:
    width = view.dtype.itemsize
    strides = (*(stride * width for stride in view.strides), 1)
    return View((*view.shape, width), np.dtype(np.uint8), view.buffer, strides, view.offset * width)
