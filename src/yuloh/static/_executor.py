"""`Executor`: runs programs."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from .._engine.base.dtypes import Array
from .._engine.eager import EagerTensor, placement
from .._engine.ir import Block, Node, Port, Value
from .._engine.ir.schema import tracing
from .._engine.ir.sizes import shapes_differ
from ..device._places import CPUPlace, CUDAPlace, device_or_current, find_gpu
from ..device.cuda import device_count
from ..framework._random import seed
from ..tensor._ops import rebind
from ..utils._nests import flatten
from ._actions import ACTIONS, STORE, UPDATE, Update
from ._defaults import default_main_program
from ._host_calls import PRINT, PY_FUNC
from ._program import Program
from ._running import Forward, Part, Training
from ._scope import DenseTensor, Scope, as_array, global_scope
from ._slicing import needed

_MAX_RUNS = 16


class BuildStrategy:
    """Takes Paddle's switches for fusion and memory reuse. None changes a result, and yuloh decides those."""


class ExecutionStrategy:
    """Takes Paddle 2's settings for an executor's threads and scopes. None has an effect."""


class CompiledProgram:
    """Stands for a program. Every program is compiled when it first runs."""

    def __init__(self, program_or_graph: Program, build_strategy: BuildStrategy | None = None) -> None:
        if not isinstance(program_or_graph, Program):
            raise TypeError(f"CompiledProgram needs a Program, not {type(program_or_graph).__name__}.")
        self._program = program_or_graph


def program_of(program: Any) -> Program:
    if isinstance(program, CompiledProgram):
        return program._program
    if program is not None and not isinstance(program, Program):
        raise TypeError(f"A Program is needed, not {type(program).__name__}.")
    return program or default_main_program()


def cpu_places(device_count: int | None = None) -> list[CPUPlace]:
    """Return that many CPU places, or as many as CPU_NUM says."""
    return [CPUPlace()] * (int(os.environ.get("CPU_NUM", "1")) if device_count is None else device_count)


def cuda_places(device_ids: Iterable[int] | None = None) -> list[CUDAPlace]:
    """Return the places of these GPUs, or of all."""
    return [
        find_gpu(index, "cuda_places")
        for index in (range(device_count() or 1) if device_ids is None else device_ids)
    ]


class Executor:
    """Runs programs in a place, by default on the selected device. Their variables move there."""

    def __init__(self, place: Any = None) -> None:
        self._gpu = device_or_current(place, "Executor")
        self.place = CUDAPlace(self._gpu.index) if self._gpu else CPUPlace()
        self._is_closed = False

    def close(self) -> None:
        """End the executor. It cannot run a program afterwards."""
        self._is_closed = True

    def run(
        self,
        program: Any = None,
        feed: Any = None,
        fetch_list: Any = None,
        feed_var_name: str = "feed",
        fetch_var_name: str = "fetch",
        scope: Scope | None = None,
        return_numpy: bool = True,
        use_program_cache: bool = False,
        use_prune: bool = False,
    ) -> list[Any]:
        """Run a program on `feed`, a dict of arrays, and return the values of the variables in `fetch_list`.

        With `use_prune`, an optimizer steps only if what `minimize` returned is in `fetch_list`.
        """
        if self._is_closed:
            raise RuntimeError("This Executor has been closed.")
        program, scope = program_of(program), scope or global_scope()
        if program._source is not None:
            raise RuntimeError("This program has no parameters yet. Call deserialize_persistables first.")
        if isinstance(feed, list | tuple) and len(feed) == 1:
            feed = feed[0]
        if not isinstance(feed := {} if feed is None else feed, Mapping):
            raise TypeError(
                f"Executor.run: feed must be a dict, or a list of one, not {type(feed).__name__}."
            )
        run = _run_for(program, [] if fetch_list is None else flatten(fetch_list), use_prune)
        if unknown := [name for name in feed if name not in program._recorder.feeds]:
            warnings.warn(f"The program has no input named {unknown[0]!r}, so it is not fed.", stacklevel=2)
        feeds = run.arguments(feed)
        with tracing(None), placement.on(self._gpu):
            for declaration in program._recorder.declared.values():
                scope._initialise(declaration)
            return run.results(feeds, scope, return_numpy)


def _run_for(program: Program, fetches: list[Any], prunes: bool) -> _Run:
    recorder = program._recorder
    items = [item for item in fetches if not isinstance(item, Update)]
    steps = tuple(item for item in fetches if isinstance(item, Update)) if prunes else None
    state = (len(recorder.body.nodes), len(recorder.root.earlier), len(recorder.stored), len(recorder.feeds))
    key = (
        *[item if isinstance(item, str) else getattr(item, "_value", None) for item in items],
        steps,
        state,
    )
    if program.random_seed and (recorder.declared or not program._runs):
        seed(program.random_seed)
    if key not in program._runs:
        if len(program._runs) >= _MAX_RUNS:
            del program._runs[next(iter(program._runs))]
        program._runs[key] = _Run(program, program._values("Executor.run", items), steps)
    return program._runs[key]


class _Run:
    """What a program does for one fetch list. `steps` are the only updates to make, unless it is None."""

    def __init__(self, program: Program, fetches: list[Value], steps: tuple[Update, ...] | None) -> None:
        recorder = program._recorder
        ports, nodes, stores = recorder.root.ports, recorder.body.nodes, recorder.stores()
        self._lods = [ports[value][1] if value in ports else None for value in fetches]
        results = [*fetches, *(lod for lod in self._lods if lod is not None)]
        if steps is None:
            results += [value for node in nodes if _calls_python(node) for value in node.outputs]
            nodes = needed(nodes, [*results, *stores.values()], lambda node: node.op in (UPDATE, STORE))
        else:
            nodes, stores = _pruned(nodes, results, steps, stores)
        read = Block([], nodes, [*results, *stores, *stores.values()]).free_values()
        self._inputs = {
            value: (port, False) for value, (port, _) in ports.items() if value in recorder.body.args
        }
        self._inputs |= {ports[value][1]: (ports[value][0], True) for value in self._inputs}  # type: ignore[misc]
        args = [value for value in read if value.data is None and value not in recorder.stored]
        if not set(args) <= self._inputs.keys():
            raise ValueError(
                "The program reads a variable that no op gives a value, or that was added after cloning."
            )
        declared = {value: recorder.stored[value] for value in read if value in recorder.stored}
        self._part = Part(Block(args, nodes, results), stores, declared)
        self._way: Any = Training if any(node.op in ACTIONS for node in nodes) else Forward
        self._runner: Any = None
        self._device: Any = None
        self._holders: list[Any] = []

    def arguments(self, feed: Mapping[str, Any]) -> list[Any]:
        arrays: list[Any] = []
        for value in self._part.block.args:
            port, is_lod = self._inputs[value]
            if port.name not in feed:
                raise ValueError(
                    f"Executor.run: the program needs its input {port.name!r}, which is not fed."
                )
            given = feed[port.name]
            lod = given.lod() if isinstance(given, DenseTensor) else []
            arrays.append(
                [np.array(level, np.int64) for level in lod] if is_lod else _checked(port, value.type, given)
            )
        return arrays

    def results(self, feeds: list[Any], scope: Scope, as_numpy: bool) -> list[Any]:
        if not self._part.block.nodes and not self._part.block.results and not self._part.stores:
            return []
        holders = [*map(scope._holder, self._part.declared.values())]
        device = placement.current()
        for holder in holders if placement.opened else ():
            if placement.device_of(holder._value.data) is not device:
                rebind(holder, EagerTensor(placement.placed(holder._value.data, device)))
        if (
            self._runner is None
            or [*map(id, holders)] != [*map(id, self._holders)]
            or device is not self._device
        ):
            self._runner = self._way(self._part, dict(zip(self._part.declared, holders, strict=True)))
            self._holders, self._device = holders, device
        results = self._runner.run(feeds)
        arrays, lods = results[: len(self._lods)], iter(results[len(self._lods) :])
        if as_numpy:
            return arrays
        return [
            _dense(data, () if lod is None else next(lods))
            for data, lod in zip(arrays, self._lods, strict=True)
        ]


def _pruned(
    nodes: list[Node], results: list[Value], steps: tuple[Update, ...], stores: dict[Value, Value]
) -> tuple[list[Node], dict[Value, Value]]:
    """Keep the stores whose values are computed anyway, such as a batch norm's statistics."""
    kept = set(needed(nodes, results, lambda node: node.op is UPDATE and node.args["task"] in steps))
    made = {value for node in kept for value in node.outputs}
    nodes = [node for node in nodes if node in kept or (node.op is STORE and node.args["values"][1] in made)]
    return nodes, {load: value for load, value in stores.items() if value in made}


def _calls_python(node: Node) -> bool:
    return node.op in (PRINT, PY_FUNC) or any(
        _calls_python(own) for block in node.blocks for own in block.nodes
    )


def _dense(data: Any, lod: Any) -> Any:
    return (
        [_dense(item, ()) for item in data] if isinstance(data, list) else DenseTensor(EagerTensor(data), lod)
    )


def _checked(port: Port, type: Any, given: Any) -> Array:
    array = as_array(given)
    if port.dtype is not None and array.dtype != port.dtype:
        if isinstance(given, np.ndarray | DenseTensor) or not np.can_cast(
            array.dtype, port.dtype, "same_kind"
        ):
            raise ValueError(
                f"Executor.run: the input {port.name!r} is {port.dtype.name}, but is fed {array.dtype.name}."
            )
        array = array.astype(port.dtype)
    if port.shape is not None:
        if array.ndim == 0 and port.shape == (1,):
            array = array.reshape(1)
        # A loaded model's type leaves open the sizes that its file declares, as the predictor does.
        if array.ndim != len(port.shape) or (type is not None and shapes_differ(array.shape, type.shape)):
            raise ValueError(
                f"Executor.run: the input {port.name!r} has shape {list(port.shape)}, but is fed "
                f"{list(array.shape)}."
            )
    return array
