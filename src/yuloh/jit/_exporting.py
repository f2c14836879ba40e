"""A layer or function as a model's graph, with its parameters frozen in."""

from __future__ import annotations

import gc
import inspect
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from .._engine import eager
from .._engine.capture import Tracer
from .._engine.capture.tracer import open_type
from .._engine.eager import EagerTensor
from .._engine.ir import Graph
from .._engine.ir.sizes import Symbol
from ..framework._dtypes import engine_dtype
from ..nn import Layer
from ..tensor._parameter import EagerParamBase
from ..tensor._tensor import Tensor, wrap
from ..utils._nests import flatten, pack_sequence_as
from ._input_spec import InputSpec
from ._syntax import converted


def graph_of(function: Any, input_spec: Sequence[Any], output_spec: Sequence[Any] | None = None) -> Graph:
    """Trace a layer, in eval mode and with its hooks, or a function.

    `input_spec` has an item per positional argument, nested as that is. Specs, tensors and arrays become the
    graph's inputs, and anything else is passed as it is. `output_spec` picks outputs by position.
    """
    owner = function if isinstance(function, Layer) else getattr(function, "__self__", None)
    layers = owner.sublayers(include_self=True) if isinstance(owner, Layer) else []
    names = _Names(tensor for layer in layers for tensor in _own_tensors(layer))
    tracer = Tracer(taping=False, names=names)
    specs = _named_specs(function, input_spec)
    names.taken.update(spec.name for spec in flatten(specs) if isinstance(spec, InputSpec))
    with _evaluating(layers), eager.recording(True), tracer.active():
        args = pack_sequence_as(specs, [_stand_in(tracer, spec) for spec in flatten(specs)])
        outputs = _chosen(_output_tensors(tracer, converted(function)(*args)), output_spec)
        graph = tracer.graph(outputs, [f"fetch_name_{index}" for index in range(len(outputs))])
    graph.frozen = frozenset(name for name in graph.parameters() if name not in names.trained)
    return graph


def _own_tensors(layer: Layer) -> list[Tensor]:
    return [
        tensor for tensor in (*layer._parameters.values(), *layer._buffers.values()) if tensor is not None
    ]


class _Names(dict[EagerTensor, str]):
    """The file's name for each parameter and buffer. Two that share a name, as copies may, are told apart."""

    def __init__(self, tensors: Iterable[Tensor]) -> None:
        self.taken: set[str | None] = set()
        self.trained: set[str] = set()
        self._own = {tensor._value: tensor for tensor in tensors}
        self._others: dict[EagerTensor, Tensor] | None = None

    def get(self, value: EagerTensor, default: Any = None) -> Any:
        if value not in self and (tensor := self._own.get(value, self._elsewhere(value))) is not None:
            self[value] = _unused(tensor.name, self.taken)
            if isinstance(tensor, EagerParamBase) and value.needs_grad:
                self.trained.add(self[value])
        return super().get(value, default)

    def _elsewhere(self, value: EagerTensor) -> Tensor | None:
        """A function may reach a parameter in any way, and an engine tensor does not know its handle."""
        if self._others is None and value not in self._own:
            found = (item for item in gc.get_objects() if issubclass(type(item), EagerParamBase))
            self._others = {item._value: item for item in found if hasattr(item, "_value")}
        return (self._others or {}).get(value)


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


def _named_specs(function: Any, input_spec: Sequence[Any]) -> list[Any]:
    """Return the arguments with a spec for every tensor, and a name of its own on every spec."""
    if not isinstance(input_spec, list | tuple):
        raise TypeError(f"input_spec must be a list or tuple, not {type(input_spec).__name__}.")
    given = [spec.name for spec in flatten(input_spec) if isinstance(spec, InputSpec) and spec.name]
    if twice := [name for name in given if given.count(name) > 1]:
        raise ValueError(f"input_spec has two inputs named {twice[0]!r}.")
    taken, named = set(given), []
    for parameter, argument in zip(_parameter_names(function, input_spec), input_spec, strict=True):
        leaves = flatten(argument)
        for index, leaf in enumerate(leaves):
            if isinstance(leaf, InputSpec | Tensor | np.ndarray):
                name = leaf.name if isinstance(leaf, InputSpec) else None
                name = name or _unused(parameter if leaf is argument else f"{parameter}_{index}", taken)
                leaves[index] = InputSpec(leaf.shape, leaf.dtype or "float32", name)
        named.append(pack_sequence_as(argument, leaves))
    return named


def _parameter_names(function: Callable[..., Any], args: Sequence[Any]) -> list[str]:
    try:
        signature = inspect.signature(function.forward if isinstance(function, Layer) else function)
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
                f"A result of type {type(item).__name__} is no tensor, so it is not saved.", stacklevel=4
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
