"""The Python side of the library: what `engine.c` calls, done by a `Predictor`.

Written libraries import this module by name and call `connect`, so neither may be renamed.
"""

from __future__ import annotations

import ctypes
import math
import os
import sys
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ... import inference
from ..._engine import ir
from ..._engine.base import dtypes
from ..._engine.base.addresses import address_of
from ..._engine.base.dtypes import Array
from ..._engine.base.forking import llvm_lock
from ..._engine.runtime.gpu.discovery import GpuUnavailable
from . import notes
from . import structures as c

_DTYPES = [dtypes.as_dtype(name) for name in c.DTYPE_NAMES]
_CODES: dict[object, int] = {dtype: code for code, dtype in enumerate(_DTYPES)}
_EXIT_SECONDS = 10
_MOST_AXES = 64  # NumPy's limit
_VALUE_BYTES = ctypes.sizeof(c.Value)


class _Memory:
    """Bytes that C owns. Unlike a ctypes array, it makes no new type for each size."""

    def __init__(self, address: int, size: int) -> None:
        self.__array_interface__ = {
            "data": (address, False),
            "shape": (size,),
            "typestr": "|u1",
            "version": 3,
        }


class _Input:
    """Shows C's memory to an input handle. Most runs find it where it was, and then nothing need be done."""

    def __init__(self, handle: inference.Tensor) -> None:
        self._handle = handle
        self._shared: object = None
        self._has_lod = False

    def feed(self, value: c.Value) -> None:
        if (place := (value.data, value.dtype, value.shape[: value.rank])) != self._shared:
            address, dtype, shape = place[0], _DTYPES[place[1]], place[2]
            memory = _view(address, math.prod(shape) * dtype.itemsize)
            self._handle.share_external_data(np.ndarray(shape, dtype, memory))
            self._shared = place
        if value.level_count or self._has_lod:
            levels = value.levels[: value.level_count] if value.level_count else ()
            self._handle.set_lod([level.offsets[: level.count] for level in levels])
            self._has_lod = bool(levels)


class _Output:
    """Keeps a result alive while C reads it in place."""

    def __init__(self, handle: inference.Tensor) -> None:
        self._handle = handle
        self._shape = (ctypes.c_int64 * _MOST_AXES)()
        self.lent: object = None

    def lend(self, value: c.Value) -> None:
        data = np.asarray(self._handle._array(), order="C")
        if (code := _CODES.get(data.dtype)) is None:
            raise NotImplementedError(f"{self._handle._label} holds {data.dtype}, which PD_DataType lacks.")
        self._shape[: data.ndim] = [*data.shape]
        value.dtype, value.rank, value.shape, value.data = code, data.ndim, self._shape, address_of(data)
        if lod := self._handle.lod():
            levels = [c.Level(len(level), (ctypes.c_size_t * len(level))(*level)) for level in lod]
            value.level_count, value.levels = len(lod), (c.Level * len(lod))(*levels)
        self.lent = data, value  # `value` keeps alive the arrays that were assigned to it


class _Engine:
    def __init__(self, predictor: inference.Predictor) -> None:
        self.predictor = predictor
        predictor._callers.merge()  # C's handles hold the data, whichever thread calls
        self._inputs = [_Input(predictor.get_input_handle(name)) for name in predictor.get_input_names()]
        self._outputs = [_Output(predictor.get_output_handle(name)) for name in predictor.get_output_names()]
        inputs, outputs = _ports(predictor._input_ports), _ports(predictor._output_ports)
        self.model = c.Model(len(inputs), inputs, len(outputs), outputs)

    def run(self, inputs: int, outputs: int) -> None:
        self._take_back()
        for index, source in enumerate(self._inputs):
            source.feed(c.Value.from_address(inputs + index * _VALUE_BYTES))
        self.predictor.run()
        for index, output in enumerate(self._outputs):
            output.lend(c.Value.from_address(outputs + index * _VALUE_BYTES))

    def clear(self) -> None:
        self._take_back()
        self.predictor.clear_intermediate_tensor()

    def _take_back(self) -> None:
        for output in self._outputs:
            output.lent = None


def _view(address: int, size: int) -> Array:
    return np.asarray(_Memory(address, size))


def _ports(ports: Sequence[ir.Port]) -> ctypes.Array[c.Port]:
    described = (c.Port * len(ports))()
    for entry, port in zip(described, ports, strict=True):
        entry.name, entry.dtype, entry.rank = port.name.encode(), _CODES.get(port.dtype, -1), -1
        if port.shape is not None:
            entry.rank, entry.shape = len(port.shape), (ctypes.c_int64 * len(port.shape))(*port.shape)
    return described


def _config(options: c.Options) -> inference.Config:
    config = inference.Config()
    if options.prog_buffer:
        program = _view(options.prog_buffer, options.prog_size).data
        params = _view(options.params_buffer, options.params_size).data
        config.set_model_buffer(program, len(program), params, len(params))
    elif options.prog_file and options.params_file:
        config.set_model(os.fsdecode(options.prog_file), os.fsdecode(options.params_file))
    elif options.model_dir or options.prog_file:
        config.set_model(os.fsdecode(options.model_dir or options.prog_file))
        config.set_params_file(os.fsdecode(options.params_file or b""))
    else:
        raise TypeError("The config names no model. Give it one with SetModel or SetModelBuffer.")
    if options.threads:
        config.set_cpu_math_library_num_threads(options.threads)
    if options.gpu >= 0:
        try:
            config.enable_use_gpu(0, options.gpu)
        except (RuntimeError, ValueError) as error:
            raise NotImplementedError(str(error)) from error
    if options.profile:
        config.enable_profile()
    if options.tensorrt:
        notes.repeat(ctypes.string_at(options.tensorrt_calls, options.tensorrt_calls_size), config)
    return config


_engines: dict[int, _Engine] = {}


def _register(predictor: inference.Predictor) -> int:
    engine = _Engine(predictor)
    _engines[address := ctypes.addressof(engine.model)] = engine
    return address


def _destroy(engine: int) -> None:
    del _engines[engine]
    if sys.stdout is not None and not sys.stdout.closed:
        sys.stdout.flush()  # A profile is printed now, and nothing will flush it at exit.


def _pause_compiling() -> None:
    """Wait for the kernel that is being compiled, and start no other while the process exits.

    The pause ends, because a destructor of the host may be waiting for a thread that needs a kernel.
    """
    is_paused = threading.Event()

    def hold() -> None:
        with llvm_lock:
            is_paused.set()
            time.sleep(_EXIT_SECONDS)

    threading.Thread(target=hold, daemon=True).start()
    is_paused.wait()


_METHODS: dict[str, Callable[[int, int, int], Any]] = {
    "create": lambda _, options, __: _register(inference.Predictor(_config(c.Options.from_address(options)))),
    "clone": lambda engine, *_: _register(_engines[engine].predictor.clone()),
    "destroy": lambda engine, *_: _destroy(engine),
    "run": lambda engine, inputs, outputs: _engines[engine].run(inputs, outputs),
    "clear": lambda engine, *_: _engines[engine].clear(),
    "shrink": lambda engine, *_: _engines[engine].predictor.try_shrink_memory(),
    "pause_compiling": lambda *_: _pause_compiling(),
    "default_threads": lambda *_: inference.Config().cpu_math_library_num_threads(),
}


def _status(method: str, error: BaseException) -> int:
    if isinstance(error, MemoryError):
        return c.OUT_OF_MEMORY
    if isinstance(error, NotImplementedError | GpuUnavailable):
        return c.UNSUPPORTED
    if method == "create" and isinstance(error, ValueError | OSError):
        return c.BAD_MODEL
    return c.INVALID_ARGUMENT if isinstance(error, ValueError | IndexError | TypeError) else c.INTERNAL


def _serve(address: int, method: str, engine: int, first: int, second: int) -> None:
    reply = c.Reply.from_address(address)
    try:
        reply.result, reply.status = _METHODS[method](engine, first, second) or 0, c.OK
    except BaseException as error:  # Nothing may be raised into C.
        reply.status = _status(method, error)
        text = str(error) if reply.status != c.INTERNAL and str(error) else repr(error)
        reply.message = text.encode(errors="backslashreplace")[: c.MESSAGE_BYTES - 1]


def connect(protocol: int) -> Callable[[int, str, int, int, int], None]:
    """Return the function that a library of this protocol calls."""
    if protocol != c.PROTOCOL:
        raise ImportError("a later release of yuloh wrote this library")
    return _serve
