"""`Predictor`: a loaded model, with a handle for each input and output."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast, overload

import numpy as np

from .._engine.base.addresses import address_of
from ._callers import Caller, Callers
from ._config import Config
from ._handles import Input, Output, Tensor, is_tensor, run_on

if TYPE_CHECKING:
    from .._engine.ir import Port
    from .._engine.runtime import Session
    from .._engine.runtime.gpu.backend import GpuBackend


class Predictor:
    """Runs one model. Threads that share it take turns. To run at once, each needs a `clone`."""

    def __init__(self, config: Config) -> None:
        from .._engine.runtime import Session
        from .._engine.runtime.opening import open_model

        if not isinstance(config, Config):
            raise TypeError(f"A predictor is made from an inference.Config, not {type(config).__name__}.")
        threads = max(config.cpu_math_library_num_threads(), 1)
        if config.tensorrt_engine_enabled():
            from .._engine.runtime.gpu.discovery import GpuUnavailable
            from .._engine.runtime.tensorrt.session import TensorRtSession

            if not config.use_gpu():
                raise GpuUnavailable("enable_tensorrt_engine needs a GPU. Choose one with enable_use_gpu.")
            folder = None if config.model_from_memory() else config._files()[0].parent
            settings, graph = config._tensorrt_settings(config.gpu_device_id(), folder), config._load()
            session = cast("Session", TensorRtSession(graph, settings, threads))
        elif config.use_gpu() or config.model_from_memory():  # A model from memory must never reach the disk.
            graph = config._load()
            backend = _gpu_backend(config.gpu_device_id()) if config.use_gpu() else None
            session = Session(graph, threads, backend=backend)
        else:
            session, graph = open_model(*config._files(), threads)
        if config._is_profiled:
            from .._engine.profiling.sessions import ProfiledSession

            session = cast("Session", ProfiledSession(session))
        if config._collects_to is not None:
            from .._engine.runtime.tensorrt.collecting import CollectingSession, Tally

            session = cast("Session", CollectingSession(session, Tally(graph.inputs, config._collects_to)))
        self._attach(session, graph.inputs, graph.outputs)

    def _attach(self, session: Session, inputs: list[Port], outputs: list[Port]) -> None:
        self._session, self._input_ports, self._output_ports = session, inputs, outputs
        self._callers = Callers()
        self._inputs = {port.name: Input(port, self._callers) for port in inputs}
        self._outputs = {port.name: Output(port, self._callers) for port in outputs}

    def get_input_names(self) -> list[str]:
        """Return the names of the model's inputs, in order."""
        return [port.name for port in self._input_ports]

    def get_output_names(self) -> list[str]:
        """Return the names of the model's outputs, in order."""
        return [port.name for port in self._output_ports]

    def get_input_handle(self, name: str) -> Tensor:
        """Return the handle through which an input is given."""
        return _find(self._inputs, name, "input")

    def get_output_handle(self, name: str) -> Tensor:
        """Return the handle of an output. It may be taken before the first run."""
        return _find(self._outputs, name, "output")

    @overload
    def run(self) -> None: ...
    @overload
    def run(self, inputs: Sequence[Any]) -> list[Any]: ...

    def run(self, inputs: Sequence[Any] | None = None) -> list[Any] | None:
        """Run the model on what its input handles hold.

        Given Tensors or arrays, in the order of `get_input_names`, run on those and return the same kind.
        Tensors come back on the GPU that any were given on.
        """
        if inputs is None:
            caller = self._callers.arriving()
            with self._callers.lock:
                self._run(caller)
            return None
        if not isinstance(inputs, list | tuple):
            raise TypeError(f"run takes a list of arrays, one per input, not {type(inputs).__name__}.")
        if len(inputs) != len(self._inputs):
            raise ValueError(
                f"run got {len(inputs)} arrays, but the model's inputs are {list(self._inputs)}."
            )
        arrays = [np.asarray(data._value.data) if is_tensor(data) else data for data in inputs]
        for handle, data in zip(self._inputs.values(), arrays, strict=True):
            handle._element_type(data, "run")  # so that no request is left half made
        with self._callers.lock:
            caller = self._callers.current()
            for handle, data in zip(self._inputs.values(), arrays, strict=True):
                handle._copy(caller, data, "run")
            self._run(caller)
            outputs = [self._outputs[port.name].copy_to_cpu() for port in self._output_ports]
        if inputs and not any(map(is_tensor, inputs)):
            return outputs
        from .._engine.eager import placement
        from ..tensor._ops import from_numpy

        device = placement.device_among(data._value.data for data in inputs if is_tensor(data))
        return [from_numpy(placement.placed(data, device)) for data in outputs]

    def _run(self, caller: Caller) -> None:
        # Dropping the last results first frees memory for this run, and leaves none stale if it fails.
        run = self._callers.start_run(caller)
        collected: dict[Any, Any] = {}
        try:
            self._callers.running = caller.party
            args, results = run_on(self._inputs.values(), lambda args: (args, self._session.run(args)))
            addresses = [
                range(start := address_of(data := args[port.index]), start + data.nbytes)
                for port in self._input_ports
            ]
            for output in self._outputs.values():
                output._collect(results, addresses, collected)
            run.results = collected
        finally:
            self._callers.running = None

    def clone(self) -> Predictor:
        """Return a predictor with handles of its own that shares this one's weights and kernels."""
        clone = object.__new__(type(self))
        with self._callers.lock:
            clone._attach(self._session.clone(), self._input_ports, self._output_ports)
        return clone

    def try_shrink_memory(self) -> int:
        """Give back working memory that recent runs have not needed, and return how many bytes.

        Inputs and outputs keep their data. It is cheap enough to call after every run.
        """
        with self._callers.lock:
            return self._session.shrink() + sum(handle._shrink() for handle in self._inputs.values())

    def clear_intermediate_tensor(self) -> None:
        """Drop the results of the last run."""
        with self._callers.lock:
            self._callers.forget_run()


class PredictorPool:
    """`size` predictors that share one model's weights, for as many threads."""

    def __init__(self, config: Config, size: int) -> None:
        if operator.index(size) < 1:
            raise ValueError(f"PredictorPool: the size must be 1 or more, not {size}.")
        first = Predictor(config)
        self._predictors = [first, *(first.clone() for _ in range(size - 1))]

    def retrieve(self, index: int) -> Predictor:
        """Return the predictor at `index`, the same one every time."""
        if not 0 <= operator.index(index) < len(self._predictors):
            raise ValueError(
                f"PredictorPool: there is no index {index} in a pool of {len(self._predictors)}."
            )
        return self._predictors[index]


def create_predictor(config: Config) -> Predictor:
    """Load the model that `config` names."""
    return Predictor(config)


def _gpu_backend(index: int) -> GpuBackend:
    from .._engine.runtime.gpu import backend, driver

    return backend.GpuBackend(driver.open_device(index))


def _find(handles: Mapping[str, Tensor], name: str, role: str) -> Tensor:
    if name not in handles:
        raise RuntimeError(f"The model has no {role} named {name!r}. Its {role}s are {list(handles)}.")
    return handles[name]
