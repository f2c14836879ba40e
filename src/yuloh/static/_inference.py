"""Programs to and from model files."""

from __future__ import annotations

import dataclasses
import io
import os
from pathlib import Path
from typing import Any

import numpy as np

from .._engine import eager, formats
from .._engine.base.replacing import replacing
from .._engine.capture.loaded import copied, trained_names
from .._engine.capture.tracer import port_for
from .._engine.eager import EagerTensor
from .._engine.formats.loading import load_program_alone
from .._engine.formats.weights import read_combined
from .._engine.ir import Block, Graph, Node, Op, Port, Value, ops
from .._engine.ir.schema import tracing
from ..jit._saving import format_version
from ..tensor._parameter import new_parameter
from ..tensor._tensor import Tensor
from ._actions import ACTIONS
from ._executor import Executor, program_of
from ._host_calls import PRINT
from ._program import Program
from ._recorder import Recorder, declarations
from ._scope import global_scope
from ._slicing import in_test_mode, needed

_SAVE_OPTIONS = frozenset(
    {"program", "clip_extra", "legacy_format", "skip_prune_program", "separate_parameters"}
)


def _variables(name: str, given: Any) -> list[Tensor]:
    items = [*given] if isinstance(given, list | tuple) else [given]
    if not all(isinstance(item, Tensor) for item in items):
        raise ValueError(f"{name} must be a variable or a list of variables.")
    return items


def _options(caller: str, kwargs: dict[str, Any]) -> Program:
    if unknown := kwargs.keys() - _SAVE_OPTIONS - {"format"}:
        raise ValueError(f"{caller} has no option {min(unknown)!r}.")
    if kwargs.get("separate_parameters") or kwargs.get("skip_prune_program"):
        raise NotImplementedError(f"{caller} does not support separate_parameters or skip_prune_program.")
    return program_of(kwargs.get("program"))


def _inference_block(program: Program, feed_vars: Any, fetch_vars: Any) -> Block:
    recorder = program._recorder
    feeds = [
        recorder.feeds.get(variable.name, program._values("feed_vars", [variable])[0])
        for variable in _variables("feed_vars", feed_vars)
    ]
    results = program._values("fetch_vars", _variables("fetch_vars", fetch_vars))
    ports = recorder.root.ports
    args, results = (
        [*values, *(lod for value in values if value in ports and (lod := ports[value][1]) is not None)]
        for values in (feeds, results)
    )
    nodes = needed([node for node in recorder.body.nodes if set(feeds).isdisjoint(node.outputs)], results)
    if any(node.op in ACTIONS for node in nodes):
        raise NotImplementedError("A model whose outputs need gradients cannot be saved for inference.")
    block = Block(args, [*map(in_test_mode, nodes)], results)
    for value in block.free_values():
        if value.data is None and value not in recorder.stored:
            raise ValueError(f"fetch_vars need the input {value.name!r}, which is not among feed_vars.")
    return block


def _silent_node(op: Op, args: dict[str, Any], *rest: Any) -> Node:
    return Node(ops.assign, {"x": args["x"]}, *rest) if op is PRINT else Node(op, args, *rest)


def _graph(program: Program, feed_vars: Any, fetch_vars: Any, *, with_values: bool = True) -> Graph:
    recorder, scope = program._recorder, global_scope()
    block = _inference_block(program, feed_vars, fetch_vars)
    stored = {value: recorder.stored[value] for value in block.free_values() if value in recorder.stored}
    holders = {
        load: scope._holder(variable) if with_values else variable for load, variable in stored.items()
    }
    with tracing(None):
        constants = {
            load: Value(load.type, np.asarray(holder._value.data, order="C"), holder.name)
            for load, holder in holders.items()
        }

    def port(values: list[Value], index: int, name: str, is_input: bool) -> Port:
        known, lod = recorder.root.ports.get(values[index], (None, None))
        if known is None or (not is_input and values[index] in block.args):
            known = port_for(name, index, values[index])
        return dataclasses.replace(known, index=index, lod_index=None if lod is None else values.index(lod))

    inputs = [
        port(block.args, at, item.name, True) for at, item in enumerate(_variables("feed_vars", feed_vars))
    ]
    count = len(_variables("fetch_vars", fetch_vars))
    outputs = [port(block.results, at, f"fetch_name_{at}", False) for at in range(count)]
    frozen = frozenset(variable.name for variable in stored.values() if not variable.trainable)
    return Graph(copied(block, constants, _silent_node), inputs, outputs, frozen)


def save_inference_model(
    path_prefix: str, feed_vars: Any, fetch_vars: Any, executor: Executor, **kwargs: Any
) -> None:
    """Save the part of `program=`, or of the default one, that leads from `feed_vars` to `fetch_vars`."""
    if not isinstance(path_prefix, str | os.PathLike) or os.fspath(path_prefix).endswith(("/", os.sep)):
        raise ValueError(
            f"save_inference_model: path_prefix must be like 'folder/name', not {path_prefix!r}."
        )
    graph = _graph(_options("save_inference_model", kwargs), feed_vars, fetch_vars)
    Path(path_prefix).parent.mkdir(parents=True, exist_ok=True)
    with tracing(None):
        formats.save_model(graph, Path(path_prefix), format_version(kwargs.get("format")))


def normalize_program(program: Program, feed_vars: Any, fetch_vars: Any, **kwargs: Any) -> Program:
    """Return a clone for inference that has only what leads from `feed_vars` to `fetch_vars`."""
    if not isinstance(program, Program):
        raise TypeError(f"normalize_program needs a Program, not {type(program).__name__}.")
    _options("normalize_program", kwargs)
    clone = program.clone(for_test=True)
    recorder = clone._recorder
    recorder.body.nodes = _inference_block(clone, feed_vars, fetch_vars).nodes
    recorder.forget_stores([*recorder.stores()])
    clone.feed_target_names = [variable.name for variable in _variables("feed_vars", feed_vars)]
    clone.fetch_targets = _variables("fetch_vars", fetch_vars)
    return clone


def serialize_program(feed_vars: Any, fetch_vars: Any, **kwargs: Any) -> bytes:
    """Return the program file that `save_inference_model` would write."""
    graph = _graph(_options("serialize_program", kwargs), feed_vars, fetch_vars, with_values=False)
    with tracing(None):
        return formats.encode_model(graph, format_version(kwargs.get("format")))[0]


def serialize_persistables(feed_vars: Any, fetch_vars: Any, executor: Executor, **kwargs: Any) -> bytes:
    """Return the params file that `save_inference_model` would write."""
    graph = _graph(_options("serialize_persistables", kwargs), feed_vars, fetch_vars)
    with tracing(None):
        return formats.encode_model(graph, format_version(kwargs.get("format")))[1]


def _adopt(program: Program, graph: Graph) -> Program:
    """Make a graph the whole of a program, which then owns its parameters."""
    recorder, body = program._recorder, graph.body
    recorder.body.nodes, trained = [*body.nodes], trained_names(graph)
    for value in body.free_values():
        if value.name and value.data is not None:
            tensor = EagerTensor(np.broadcast_to(value.data, value.data.shape))  # read-only
            recorder.keep(new_parameter(tensor, value.name, trainable=value.name in trained), value)
    for port in graph.inputs:
        recorder.feed(
            port, body.args[port.index], None if port.lod_index is None else body.args[port.lod_index]
        )
    program.feed_target_names = [port.name for port in graph.inputs]
    program.fetch_targets = []
    for port in graph.outputs:
        lod = None if port.lod_index is None else body.results[port.lod_index]
        program.fetch_targets.append(variable := recorder.port_variable(port, body.results[port.index], lod))
        recorder.mark_untaped(variable._value, body.results[port.index])
    return program


def as_program(graph: Graph) -> Program:
    with tracing(None):
        return _adopt(Program(), graph)


def _publish(recorder: Recorder) -> None:
    """Put loaded parameters in the global scope. One that a program declared there takes their values."""
    scope = global_scope()
    for variable in recorder.stored.values():
        held = scope._find(variable.name)
        if held is not None and held._value in declarations and held._value.type == variable._value.type:
            eager.overwrite(held._value, variable._value.data)
        else:
            scope._variables[variable.name] = variable


def _read(path_prefix: Any, model: Any, params: Any) -> Graph:
    if path_prefix is None:
        if not isinstance(model, bytes):
            raise ValueError(
                "load_inference_model: without a path, model_filename must be the program's bytes."
            )
        return formats.load_model_from_memory(model, params or b"")
    folder = Path(path_prefix)
    found, weights = formats.locate(folder if model is None else folder / model)
    if params is not None and not (weights := folder / params).is_file():
        weights = folder / f"{params}.pdiparams" if Path(f"{weights}.pdiparams").is_file() else weights
    return formats.load_model(found, weights)


def load_inference_model(path_prefix: Any, executor: Executor, **kwargs: Any) -> list[Any]:
    """Load a model of any format. Return the program, the names of its inputs, and its output variables.

    `model_filename` and `params_filename` name files in the folder `path_prefix`, or with None are bytes.
    """
    if unknown := kwargs.keys() - {"model_filename", "params_filename"}:
        raise ValueError(f"load_inference_model has no option {min(unknown)!r}.")
    with tracing(None):
        graph = _read(path_prefix, kwargs.get("model_filename"), kwargs.get("params_filename"))
        program = _adopt(Program(), graph)
        _publish(program._recorder)
    return [program, [*program.feed_target_names], [*program.fetch_targets]]


def deserialize_program(data: bytes) -> Program:
    """Return the program in a model file's bytes. It can run after `deserialize_persistables`."""
    with tracing(None):
        program = _adopt(Program(), load_program_alone(data))
    program._source = bytes(data) if program._recorder.stored else None
    return program


def deserialize_persistables(program: Program, data: bytes, executor: Executor) -> None:
    """Give a program's parameters the values in a params file's bytes."""
    recorder = program_of(program)._recorder
    read = set(
        Block([], recorder.body.nodes, program._values("program", program.fetch_targets)).free_values()
    )
    declared: Any = {variable.name: load.type for load, variable in recorder.stored.items() if load in read}
    with tracing(None):
        if program._source is None:
            return program.set_state_dict(read_combined(io.BytesIO(data), "The params buffer", declared))
        weights = formats.load_model_from_memory(program._source, data).parameters()
        for variable in recorder.stored.values():
            array = weights[variable.name]
            variable._value.data = np.broadcast_to(array, array.shape)
        program._source = None
        _publish(recorder)


def save_to_file(path: str, content: bytes) -> None:
    """Write bytes to a file, which is replaced only once they are all written."""
    if not isinstance(content, bytes):
        raise ValueError(f"save_to_file: content must be bytes, not {type(content).__name__}.")
    with replacing(Path(path)) as stream:
        stream.write(content)


def load_from_file(path: str) -> bytes:
    """Return a file's bytes."""
    return Path(path).read_bytes()
