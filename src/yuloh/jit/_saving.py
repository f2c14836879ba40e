"""`jit.save`."""

from __future__ import annotations

import dataclasses
import inspect
import os
import pickle
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .._engine.base.file_sets import replace_files
from .._engine.formats import encode_model, save_model
from .._engine.ir import Block, Graph
from ..framework._flags import flag
from ..nn import Layer
from ..tensor._parameter import EagerParamBase
from ..tensor._tensor import Tensor
from ..utils._nests import flatten, map_structure
from ._exporting import export
from ._input_spec import InputSpec
from ._static_function import StaticFunction
from ._translated_layer import TranslatedLayer

_VERSIONS = {"json": 3, "pdmodel": 2}


@dataclasses.dataclass
class _Options:
    output_spec: Any = None
    input_names_after_prune: Sequence[str] | None = None
    skip_forward: bool = False
    combine_params: bool = False
    separate_parameters: bool = False
    format: str | None = None
    output_names: Sequence[str] | None = None
    # These change no result. As in Paddle, a layer's hooks are saved whatever `with_hook` says.
    with_hook: bool = False
    clip_extra: bool = True
    skip_prune_program: bool = False

    @property
    def version(self) -> int:
        return format_version(self.format)


def format_version(format: str | None) -> int:
    """Return the version of the format that is asked for, or that the environment selects."""
    if (name := format or ("json" if flag("FLAGS_enable_pir_api") else "pdmodel")) not in _VERSIONS:
        raise ValueError(f"The format to save in is {name!r}, but must be 'json' or 'pdmodel'.")
    return _VERSIONS[name]


def save(layer: Any, path: Any, input_spec: Sequence[Any] | None = None, **configs: Any) -> None:
    """Export a layer or a function as `path`.json and `path`.pdiparams. A layer is traced in eval mode.

    `input_spec` has an InputSpec, a tensor or a plain value for each argument, nested as that is. Without
    it, the specs are those given to `to_static`, or else those of its last call. A layer's other `to_static`
    methods are saved as `path`.METHOD.json.

    `output_spec` lists the positions of the outputs to keep, `input_names_after_prune` the inputs to keep,
    and `skip_forward` leaves out a `forward` that is not `to_static`. Two options are not in Paddle:
    `format='pdmodel'` writes the 2.x format, and `output_names` names the outputs.
    """
    if unknown := [name for name in configs if name not in _Options.__annotations__]:
        raise ValueError(f"jit.save has no option {', '.join(unknown)}.")
    if not callable(layer) or isinstance(layer, type):
        raise TypeError(f"jit.save needs a layer or a function, not {layer!r}.")
    if not os.path.basename(path):
        raise ValueError(f"jit.save: {path!r} is a folder. Add the prefix of the files' names to it.")
    options, layer = _Options(**configs), _unwrapped(layer)
    version, functions = options.version, _functions(layer, input_spec, options)
    graphs, tensors = {}, dict[str, Tensor]()
    for method, function in functions.items():
        own = options if method == "forward" else _Options()
        graphs[method], used = _graph(layer, method, function, input_spec, own)
        tensors |= used
    _write(Path(path), version, graphs, _info(layer, graphs, tensors) if version == 2 else None)


def forward_graph(layer: Any, input_spec: Any, output_spec: Any = None, output_names: Any = None) -> Graph:
    """Return the graph that `save` would write for a function, or for a layer's `forward`."""
    options = _Options(output_spec=output_spec, output_names=output_names)
    layer = _unwrapped(layer)
    return _graph(layer, "forward", layer, input_spec, options)[0]


def _unwrapped(layer: Any) -> Any:
    """What spreads a layer over ranks, as DataParallel does, is no part of the model."""
    return _unwrapped(layer._exported()) if hasattr(type(layer), "_exported") else layer


def _functions(layer: Any, input_spec: Any, options: _Options) -> dict[str, Any]:
    if options.separate_parameters:
        raise NotImplementedError(
            "jit.save: separate_parameters is not supported. `yuloh convert` writes a file per parameter."
        )
    if not isinstance(layer, Layer):
        return {"forward": layer}
    if isinstance(layer, TranslatedLayer):
        names = [*layer._methods]
    else:
        members = ((name, inspect.getattr_static(layer, name, None)) for name in dir(layer))
        names = [name for name, member in members if isinstance(member, StaticFunction)]
    others = {name: getattr(layer, name) for name in names if name != "forward"}
    if properties := [name for name, method in others.items() if getattr(method, "is_property", False)]:
        raise NotImplementedError(
            f"jit.save: {properties[0]} is to_static(property=True), which is not saved."
        )
    if others and input_spec is not None:
        raise ValueError(
            f"jit.save: input_spec must be None, since {', '.join(others)} would be saved too. Give each "
            "method's spec to its to_static."
        )
    if others and options.combine_params:
        raise NotImplementedError("jit.save: with several methods, combine_params is not supported.")
    if "forward" in names or not (options.skip_forward or isinstance(layer, TranslatedLayer)):
        return {"forward": layer} | others
    if not others:
        raise ValueError("jit.save: with skip_forward, the layer has no to_static method to save.")
    return others


def _graph(
    layer: Any, method: str, function: Any, input_spec: Any, options: _Options
) -> tuple[Graph, dict[str, Tensor]]:
    static = function.forward if isinstance(function, Layer) else function
    declared = static._input_spec if isinstance(static, StaticFunction) else None
    kept, output_names = options.input_names_after_prune, options.output_names
    if isinstance(layer, TranslatedLayer):
        if (
            not (input_spec or declared)
            and options.output_spec is None
            and kept is None
            and output_names is None
            and (found := _as_loaded(layer, method))
        ):
            return found
        declared = declared or layer._input_spec(method)
        if output_names is None and options.output_spec is None and not layer._forward_post_hooks:
            output_names = [str(spec.name) for spec in layer._output_spec(method)]
    args: Any = declared if input_spec is None else input_spec
    named: dict[str, Any] = {}
    if set() < set(_names(input_spec)) < set(_names(declared)) - {None}:
        args, kept = declared, _names(input_spec)  # some of to_static's inputs, picked by name
    elif args is None and isinstance(static, StaticFunction) and static._last_call is not None:
        args, named = map_structure(_unnamed, static._last_call)
    elif args is None and (args := _no_arguments(static)) is None:
        raise ValueError(
            f"jit.save does not know the inputs of {method}. Pass input_spec, give it to to_static, or call "
            "the to_static function once."
        )
    graph, tensors = export(function, args, named, options.output_spec)
    if output_names is not None:
        if isinstance(output_names, str) or len(output_names) != len(graph.outputs):
            raise ValueError(f"jit.save: output_names must list {len(graph.outputs)}, not {output_names!r}.")
        pairs = zip(graph.outputs, output_names, strict=True)
        graph.outputs = [dataclasses.replace(port, name=name) for port, name in pairs]
    return graph if kept is None else _with_inputs(graph, kept), tensors


def _as_loaded(layer: TranslatedLayer, method: str) -> tuple[Graph, dict[str, Tensor]] | None:
    """If only the weights have changed, the graph needs no tracing. It keeps its names and its LoD."""
    if layer._forward_pre_hooks or layer._forward_post_hooks or "forward" in vars(layer):
        return None
    tensors = layer._weights(method)
    graph = layer._loaded(method).with_weights({name: tensor._value for name, tensor in tensors.items()})
    return None if graph is None else (graph, tensors)


def _names(specs: Any) -> list[Any]:
    return [getattr(spec, "name", None) for spec in flatten(specs) if isinstance(spec, InputSpec | Tensor)]


def _unnamed(item: Any) -> Any:
    return InputSpec(item.shape, item.dtype) if isinstance(item, InputSpec) else item


def _no_arguments(function: Any) -> list[Any] | None:
    function = function._function if isinstance(function, StaticFunction) else function
    return None if inspect.signature(function).parameters else []


def _with_inputs(graph: Graph, names: Sequence[str]) -> Graph:
    body, known = graph.body, [port.name for port in graph.inputs]
    if strange := [name for name in names if name not in known]:
        raise ValueError(f"jit.save: {strange[0]!r} is not among the inputs {known}.")
    ports = [port for port in graph.inputs if port.name in names]
    pruned = Block([body.args[port.index] for port in ports], body.nodes, body.results)
    if needed := [value.name for value in pruned.free_values() if value.data is None]:
        raise ValueError(f"jit.save: the outputs need the input {needed[0]!r}, so it cannot be left out.")
    inputs = [dataclasses.replace(port, index=index) for index, port in enumerate(ports)]
    return dataclasses.replace(graph, body=pruned, inputs=inputs)


def _info(layer: Any, graphs: dict[str, Graph], tensors: dict[str, Tensor]) -> bytes:
    """Return the file that gives Paddle 2 each weight's state dict key, and says which are trained."""
    from .._engine.formats.legacy.writing import write_program

    state = layer.to_static_state_dict(use_hook=False) if isinstance(layer, Layer) else {}
    keys = {id(tensor): key for key, tensor in state.items()}
    info: dict[str, dict[str, Any]] = {}
    for graph in graphs.values():
        info |= pickle.loads(write_program(graph, 2)[2])
    for name in info.keys() & tensors.keys():
        info[name]["structured_name"] = keys.get(id(tensors[name]), name)
        if not isinstance(tensors[name], EagerParamBase):
            info[name].pop("trainable", None)  # this is what marks a buffer
    return pickle.dumps(info, protocol=2)


def _write(prefix: Path, version: int, graphs: dict[str, Graph], info: bytes | None) -> None:
    suffix, other = (".json", ".pdmodel") if version == 3 else (".pdmodel", ".json")
    extra: dict[str, bytes | None] = {} if info is None else {".pdiparams.info": info}
    for method, graph in graphs.items():
        if method != "forward":
            program, params = encode_model(graph, version)
            extra |= {
                f".{method}{suffix}": program,
                f".{method}{other}": None,
                f".{method}.pdiparams": params or None,
            }
    if "forward" in graphs:
        save_model(graphs["forward"], prefix, version, extra)
    else:
        replace_files(prefix.parent, {prefix.name + ending: data for ending, data in extra.items()})
