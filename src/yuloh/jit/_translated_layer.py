"""`TranslatedLayer`: an exported model as a layer."""

from __future__ import annotations

import types
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from .._engine.capture.loaded import Loaded, trained_names
from .._engine.eager import EagerTensor
from .._engine.ir import Graph, Port
from ..nn import Layer
from ..tensor._ops import from_numpy
from ..tensor._parameter import new_parameter
from ..tensor._placing import on_selected_device
from ..tensor._tensor import Tensor, wrap
from ..utils import unique_name
from ._input_spec import InputSpec


class TranslatedLayer(Layer):
    """What `jit.load` returns. It starts in eval mode, and can be trained like any other layer.

    It takes a tensor or array for each of the model's inputs, and returns a tensor or a list of several.
    Its state dict has the keys `param_0`, `param_1` and so on, in the order of the file's names.
    """

    def __init__(self, programs: Mapping[str, Graph], persistable_vars: Collection[str] = ()) -> None:
        """`programs` has a graph for each method. `persistable_vars` names the weights that are buffers."""
        super().__init__()
        self._methods = {name: Loaded(graph) for name, graph in programs.items()}
        self._keys: dict[str, dict[str, str]] = {}  # for each method, the member that holds each weight
        stored: dict[str, str] = {}
        for method, graph in programs.items():
            trained, keys = trained_names(graph), self._keys.setdefault(method, {})
            for name, data in sorted(graph.parameters().items()):
                if name not in stored or getattr(self, stored[name])._value.data.tobytes() != data.tobytes():
                    stored[name] = self._add_weight(name, data, name in persistable_vars)
                keys[name] = stored[name]
                if name in trained and name not in persistable_vars:
                    self._parameters[keys[name]].trainable = True
            if method != "forward":
                setattr(self, method, types.MethodType(_method(method), self))
        self.eval()

    def _add_weight(self, name: str, data: Any, is_buffer: bool) -> str:
        # An optimizer tells parameters apart by name, and a new layer may well have one of the file's.
        value, own_name = on_selected_device(np.array(data, order="C"))._value, unique_name.generate(name)
        if is_buffer:
            buffer: Any = wrap(value)
            buffer.name = own_name
            self.register_buffer(key := f"buffer_{len(self._buffers)}", buffer)
        else:
            key = f"param_{len(self._parameters)}"
            self.add_parameter(key, new_parameter(value, own_name, trainable=False))
        return key

    def forward(self, *inputs: Any) -> Any:
        """Run the model."""
        return self._run("forward", inputs)

    def program(self, method_name: str = "forward") -> Any:
        """Return a method as a static program, in eval mode and with a copy of the present weights."""
        from ..static._inference import as_program

        loaded = self._loaded(method_name)
        weights = {name: tensor._value for name, tensor in self._weights(method_name).items()}
        if (graph := loaded.with_weights(weights)) is None:
            raise ValueError("program: a weight no longer has the shape or dtype that it was loaded with.")
        return as_program(graph)

    def _run(self, method: str, inputs: tuple[Any, ...]) -> Any:
        loaded = self._loaded(method)
        ports = loaded.graph.inputs
        if len(inputs) != len(ports):
            names = [port.name for port in ports]
            raise ValueError(f"The model takes the inputs {names}, but was given {len(inputs)}.")
        weights = {name: tensor._value for name, tensor in self._weights(method).items()}
        values = [*map(_checked, ports, inputs)]
        try:
            outputs = loaded.run(values, weights, self.training)
        except ValueError as error:
            if type(error) is not ValueError:
                raise
            held = "; ".join(map(_described, ports, values))
            raise ValueError(f"The model cannot run on this data: {held}. {error}") from error
        return wrap(outputs[0]) if len(outputs) == 1 else [*map(wrap, outputs)]

    def _weights(self, method: str) -> dict[str, Tensor]:
        """Return a method's parameters and buffers, by their names in the file."""
        members = self._parameters | self._buffers
        return {name: members[key] for name, key in self._keys[method].items()}

    def _loaded(self, method: str) -> Loaded:
        if method not in self._methods:
            raise ValueError(f"The model has no method {method!r}. It has {', '.join(self._methods)}.")
        return self._methods[method]

    def _input_spec(self, method_name: str = "forward") -> list[InputSpec]:
        return [*map(_spec, self._loaded(method_name).graph.inputs)]

    def _output_spec(self, method_name: str = "forward") -> list[InputSpec]:
        return [*map(_spec, self._loaded(method_name).graph.outputs)]


def _method(name: str) -> Any:
    def method(self: TranslatedLayer, *inputs: Any) -> Any:
        return self._run(name, inputs)

    method.__name__ = name
    return method


def _spec(port: Port) -> InputSpec:
    return InputSpec(port.shape or (), port.dtype, port.name)


def _described(port: Port, value: EagerTensor) -> str:
    declared = "" if port.shape is None else f", and the model declares {list(port.shape)}"
    return f"input {port.name!r} has shape {list(value.shape)}{declared}"


def _checked(port: Port, given: Any) -> EagerTensor:
    if not isinstance(given, Tensor | np.ndarray):
        raise TypeError(f"Input {port.name!r} must be a Tensor or an array, not {type(given).__name__}.")
    if isinstance(given, np.ndarray):
        dtype = given.dtype if given.dtype.isnative else given.dtype.newbyteorder("=")
        given = from_numpy(np.array(given, dtype, order="C"))
    value: EagerTensor = given._value
    if port.dtype is not None and value.dtype != port.dtype:
        raise ValueError(f"Input {port.name!r} is {value.dtype.name}, but the model takes {port.dtype.name}.")
    if port.shape is not None and value.ndim != len(port.shape):
        raise ValueError(
            f"Input {port.name!r} has shape {list(value.shape)}, but the model takes {list(port.shape)}."
        )
    return value
