"""A layer or function as a model's graph, with its parameters frozen in."""

from __future__ import annotations

import gc
import inspect
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from .._engine import eager
from .._engine.capture import Tracer
from .._engine.capture.tracer import open_type
from .._engine.eager import EagerTensor
from .._engine.ir import Graph, Undecided
from .._engine.ir.sizes import Symbol
from ..framework._dtypes import engine_dtype
from ..nn import Layer
from ..tensor._parameter import EagerParamBase
from ..tensor._tensor import Tensor, wrap
from ..utils._nests import flatten, pack_sequence_as
from ._errors import where
from ._input_spec import InputSpec
from ._static_function import StaticFunction
from ._syntax import converted
from ._translated_layer import TranslatedLayer
from ._watching import restoring


def export(
    function: Any, args: Sequence[Any], named: dict[str, Any], output_spec: Sequence[Any] | None
) -> tuple[Graph, dict[str, Tensor]]:
    """Trace a layer, in eval mode and with its hooks, or a function. Also return each parameter's tensor.

    Among the nested arguments, specs, tensors and arrays become the graph's inputs, and anything else is
    passed as it is. `output_spec` picks outputs by position.
    """
    original = function._function if isinstance(function, StaticFunction) else function
    owner = original if isinstance(original, Layer) else getattr(original, "__self__", None)
    layers = owner.sublayers(include_self=True) if isinstance(owner, Layer) else []
    specs = _named_specs(original, args, named)
    names = _Names(
        _own_tensors(layers), {spec.name for spec in flatten(specs) if isinstance(spec, InputSpec)}
    )
    tracer = Tracer(taping=False, names=names)
    try:
        with _evaluating(layers), restoring(original, specs), eager.recording(True), tracer.active():
            before = _own_tensors(layers)
            args, named = pack_sequence_as(specs, [_stand_in(tracer, spec) for spec in flatten(specs)])
            outputs = _chosen(_output_tensors(tracer, converted(original)(*args, **named)), output_spec)
            graph = tracer.graph(outputs, [f"fetch_name_{index}" for index in range(len(outputs))])
            _warn_of_writes(tracer, names, graph, before, _own_tensors(layers))
    except Undecided as error:
        place = f"\n  at {line}" if (line := where(error)) else ""
        raise RuntimeError(f"The model cannot be exported: {error}.{place}") from error
    _release_statistics(graph, layers, names)
    tensors = {name: names.tensors[name] for name in graph.parameters()}
    graph.frozen = frozenset(
        name for name, item in tensors.items() if not (isinstance(item, EagerParamBase) and item.trainable)
    )
    return graph, tensors


def _release_statistics(graph: Graph, layers: list[Layer], names: _Names) -> None:
    """As in Paddle, a batch norm that is saved while it trains will train in the loaded layer too."""
    norms = [layer for layer in layers if layer.training and vars(layer).get("_use_global_stats", 0) is None]
    means = {names.get(layer._mean._value) for layer in norms}
    for node in graph.body.walk():
        if node.op.name == "batch_norm" and node.args["mean"].name in means - {None}:
            node.args["use_global_stats"] = False


def _warn_of_writes(
    tracer: Tracer, names: _Names, graph: Graph, before: list[Tensor], after: list[Tensor]
) -> None:
    """A model's file is a function of its inputs, and keeps nothing from one run to the next."""
    writes = [*tracer.take_writes(), *(write for stage in tracer.stages for write in stage.writes)]
    changed = {names.get(home) or "a tensor" for home, _ in writes if isinstance(home, EagerTensor)}
    kept = set(map(id, after))
    # A tensor that is replaced before it is read, as weight norm's result is, carries nothing over.
    replaced = {names.get(tensor._value) for tensor in before if id(tensor) not in kept}
    changed |= replaced & graph.parameters().keys()
    if changed:
        warnings.warn(
            f"The function changes {', '.join(sorted(changed))}, and that cannot be saved: each run of the "
            "model starts from the present values.",
            stacklevel=5,
        )


def _own_tensors(layers: list[Layer]) -> list[Tensor]:
    tables = (table for layer in layers for table in (layer._parameters, layer._buffers))
    return [tensor for table in tables for tensor in table.values() if tensor is not None]


class _Names(dict[EagerTensor, str]):
    """The file's name for each parameter and buffer. Two that share a name, as copies may, are told apart."""

    def __init__(self, tensors: Iterable[Tensor], taken: set[Any]) -> None:
        self.tensors: dict[str, Tensor] = {}
        self._taken = taken
        self._others: dict[EagerTensor, Tensor] | None = None
        for tensor in tensors:
            self._add(tensor)

    def _add(self, tensor: Tensor) -> None:
        if tensor._value not in self:
            name = self[tensor._value] = _unused(tensor.name, self._taken)
            self.tensors[name] = tensor

    def get(self, value: EagerTensor, default: Any = None) -> Any:
        if value not in self:
            if self._others is None:
                # A function may reach a parameter in any way, and an engine tensor does not know its handle.
                found = (item for item in gc.get_objects() if issubclass(type(item), EagerParamBase))
                self._others = {item._value: item for item in found if hasattr(item, "_value")}
            if value in self._others:
                self._add(self._others[value])
        return super().get(value, default)


def _unused(name: str, taken: set[Any]) -> str:
    candidates = (f"{name}_{number}" if number else name for number in range(len(taken) + 1))
    taken.add(name := next(candidate for candidate in candidates if candidate not in taken))
    return name


@contextmanager
def _evaluating(layers: list[Layer]) -> Iterator[None]:
    modes = [layer.training for layer in layers]
    try:
        if layers:
            layers[0].eval()
        yield
    finally:
        for layer, mode in zip(layers, modes, strict=True):
            layer.training = mode


def _named_specs(function: Any, args: Sequence[Any], named: dict[str, Any]) -> list[Any]:
    """Return the arguments with a spec for every tensor, and a name of its own on every spec."""
    if not isinstance(args, list | tuple):
        raise TypeError(f"input_spec must be a list or tuple, not {type(args).__name__}.")
    given = [spec.name for spec in flatten([args, named]) if isinstance(spec, InputSpec) and spec.name]
    if twice := [name for name in given if given.count(name) > 1]:
        raise ValueError(f"input_spec has two inputs named {twice[0]!r}.")
    taken = set(given)

    def with_names(parameter: str, argument: Any) -> Any:
        leaves = flatten(argument)
        for index, leaf in enumerate(leaves):
            if isinstance(leaf, InputSpec | Tensor | np.ndarray):
                name = leaf.name if isinstance(leaf, InputSpec) else None
                name = name or _unused(parameter if leaf is argument else f"{parameter}_{index}", taken)
                leaves[index] = InputSpec(leaf.shape, leaf.dtype or "float32", name)
        return pack_sequence_as(argument, leaves)

    positional = [*map(with_names, _parameter_names(function, args), args)]
    return [positional, {key: with_names(key, argument) for key, argument in named.items()}]


def _parameter_names(function: Any, args: Sequence[Any]) -> list[str]:
    if isinstance(function, TranslatedLayer):
        stored = [str(spec.name) for spec in function._input_spec()]
        if len(stored) != len(args):
            raise ValueError(f"input_spec has {len(args)} items, but the model's inputs are {stored}.")
        return stored
    function = function.forward if isinstance(function, Layer) else function
    try:
        signature = inspect.signature(
            function._function if isinstance(function, StaticFunction) else function
        )
    except ValueError:
        return [f"input_{index}" for index in range(len(args))]
    try:
        bound = signature.bind_partial(*args)
    except TypeError:
        raise ValueError(f"input_spec has {len(args)} items, too many for {signature}.") from None
    names = []
    for name, value in bound.arguments.items():
        is_many = signature.parameters[name].kind is inspect.Parameter.VAR_POSITIONAL
        names += [f"{name}_{index}" for index in range(len(value))] if is_many else [name]
    return names


def _stand_in(tracer: Tracer, spec: Any) -> Any:
    if not isinstance(spec, InputSpec):
        return spec
    return wrap(tracer.argument(open_type(spec.shape, engine_dtype(spec.dtype)), spec.name))


def _output_tensors(tracer: Tracer, returned: Any) -> list[EagerTensor]:
    outputs = []
    for item in flatten(returned):
        if isinstance(item, Tensor):
            outputs.append(item._value)
        elif isinstance(item, Symbol):
            outputs.append(tracer.size_as_tensor(item))
        elif item is not None:
            warnings.warn(
                f"A result of type {type(item).__name__} is no tensor, so it is not saved.", stacklevel=5
            )
    if not outputs:
        raise ValueError("The function returns no tensor, so there is nothing to save.")
    return outputs


def _chosen(outputs: list[EagerTensor], output_spec: Sequence[Any] | None) -> list[EagerTensor]:
    if output_spec is None:
        return outputs
    if not isinstance(output_spec, list | tuple):
        raise TypeError(f"output_spec must be a list, not {type(output_spec).__name__}.")
    count = len(outputs)
    if len(output_spec) == count and all(isinstance(item, Tensor | InputSpec) for item in output_spec):
        return outputs
    if not output_spec or not all(isinstance(item, int) and -count <= item < count for item in output_spec):
        raise ValueError(f"output_spec must list positions among the {count} outputs, such as [0].")
    return [outputs[index] for index in output_spec]
