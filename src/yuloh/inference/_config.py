"""`Config`: which model to run, on which device, and with how many threads."""

from __future__ import annotations

import copy
import operator
import os
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from .._engine.base import settings
from .._engine.base.errors import ModelError
from ..device._places import CPUPlace, CUDAPlace, DeviceError, find_gpu, find_place
from ._enums import PrecisionType
from ._switches import Switches
from ._tensorrt import TensorRtSwitches

if TYPE_CHECKING:
    from .._engine.ir import Graph

_Path = str | os.PathLike[str]
_Buffer = bytes | bytearray | memoryview | str


class MissingFileError(ModelError, RuntimeError):
    """The model file given to the constructor does not exist. Paddle raises RuntimeError."""


class Config(Switches, TensorRtSwitches):
    """The settings that a predictor is made from.

    `Config(model_file, params_file)` and `Config(folder, prefix)` name both files. `Config(path)` finds them
    from a folder, a prefix or a model file. `Config(other)` copies a configuration.
    """

    Precision = PrecisionType
    Float32 = PrecisionType.Float32
    Int8 = PrecisionType.Int8
    Half = PrecisionType.Half
    Bfloat16 = PrecisionType.Bfloat16

    def __init__(self, model: _Path | Config | None = None, params: _Path | None = None, /) -> None:
        super().__init__()
        self._model_dir = self._prog_file = self._params_file = ""
        self._buffers: tuple[bytes, bytes] | None = None
        self._threads: int | None = None
        self._place: CPUPlace | CUDAPlace = CPUPlace()
        self._pool_megabytes = 100
        self._is_profiled = False
        if isinstance(model, Config) and params is None:
            vars(self).update(copy.deepcopy(vars(model)))
        elif model is not None or params is not None:
            self.set_model(_path_text(model), params)
            if self._prog_file and not os.path.exists(self._prog_file):
                raise MissingFileError(f"The model file {self._prog_file} does not exist.")

    # The model. The last call that names a model decides which one is loaded.

    def set_model(self, model: _Path, params: _Path | None = None, /) -> None:
        """Name the model, with the same arguments as the constructor."""
        model = _path_text(model)
        if params is None:
            paths = model, "", ""
        elif not model:  # Programs pass on flags that may be empty, after naming a folder.
            paths = self._model_dir, "", _path_text(params)
        elif os.path.isdir(model) and not os.path.isfile(params):
            from .._engine.formats.locating import with_prefix

            prefix = os.path.join(model, _path_text(params))
            found = with_prefix(Path(prefix))
            paths = "", prefix + (found.suffix if found else ".json"), f"{prefix}.pdiparams"
        else:
            paths = "", model, _path_text(params)
        self._model_dir, self._prog_file, self._params_file = paths
        self._buffers = None

    def set_prog_file(self, path: _Path) -> None:
        """Name the file that holds the model's program."""
        self._model_dir, self._prog_file, self._buffers = "", _path_text(path), None

    def set_params_file(self, path: _Path) -> None:
        """Name the file that holds the model's parameters."""
        self._params_file, self._buffers = _path_text(path), None

    def set_model_buffer(
        self, program: _Buffer, program_size: int, params: _Buffer, params_size: int
    ) -> None:
        """Take the contents of the model file and the parameter file from memory. Both are copied."""
        self._buffers = _head(program, program_size, "program"), _head(params, params_size, "parameter")
        self._model_dir = self._prog_file = self._params_file = ""

    def model_dir(self) -> str:
        """Return the model's folder, or "" if it was not given as one."""
        return self._model_dir

    def prog_file(self) -> str:
        """Return the path of the program file, or ""."""
        return self._prog_file

    def params_file(self) -> str:
        """Return the path of the parameter file, or ""."""
        return self._params_file

    def model_from_memory(self) -> bool:
        """Tell whether the model comes from `set_model_buffer`."""
        return self._buffers is not None

    def _load(self) -> Graph:
        from .._engine import formats

        if self._buffers is not None:
            return formats.load_model_from_memory(*self._buffers)
        return formats.load_model(*self._files())

    def _files(self) -> tuple[Path, Path | None]:
        from .._engine import formats

        if not self._model_dir and not self._prog_file:
            raise ValueError("The Config names no model. Give it one with set_model or set_model_buffer.")
        if self._prog_file and self._params_file:
            return Path(self._prog_file), Path(self._params_file)
        model, params = formats.locate(self._model_dir or self._prog_file)
        return model, Path(self._params_file) if self._params_file else params

    # Threads

    def enable_profile(self) -> None:
        """Time each kernel, and print the totals when the predictor and its clones are gone, or at exit."""
        self._is_profiled = True

    def set_cpu_math_library_num_threads(self, threads: int) -> None:
        """Set how many threads a run uses, whatever the environment says. Less than 1 means 1."""
        self._threads = operator.index(threads)

    def cpu_math_library_num_threads(self) -> int:
        """Return how many threads a predictor uses on the CPU."""
        return settings.thread_count() if self._threads is None else self._threads

    # Devices

    def disable_gpu(self) -> None:
        """Run on the CPU."""
        self._place = CPUPlace()

    def enable_use_gpu(
        self, memory_pool_init_size_mb: int, device_id: int = 0, precision_mode: PrecisionType = Float32
    ) -> None:
        """Run on a GPU, in the model's own precision. Memory is taken as needed, whatever the pool's size."""
        if (precision := PrecisionType(precision_mode)) != PrecisionType.Float32:
            raise NotImplementedError(
                f"enable_use_gpu: yuloh does not lower a model's precision to {precision.name}. Leave "
                "precision_mode at Float32."
            )
        megabytes = operator.index(memory_pool_init_size_mb)
        self._place, self._pool_megabytes = _find_gpu(device_id), megabytes

    def enable_xpu(self, *args: object, **options: object) -> None:
        """Not supported: there is no back end for XPUs."""
        self._place = find_place("xpu", "enable_xpu")

    def enable_ipu(self, *args: object, **options: object) -> None:
        """Not supported: there is no back end for IPUs."""
        self._place = find_place("ipu", "enable_ipu")

    def enable_custom_device(
        self, device_type: str, device_id: int = 0, precision: PrecisionType = Float32
    ) -> None:
        """Not supported: there are no plug-in devices."""
        self._place = find_place(f"{device_type}:{device_id}", "enable_custom_device")

    def enable_openvino_engine(self, inference_precision: PrecisionType = Float32) -> None:
        """Not supported: there is no OpenVINO back end."""
        _refuse("enable_openvino_engine", "has no OpenVINO back end")

    def use_gpu(self) -> bool:
        """Tell whether the model is to run on a GPU."""
        return isinstance(self._place, CUDAPlace)

    def gpu_device_id(self) -> int:
        """Return the number of that GPU, or 0."""
        return self._place.get_device_id() if isinstance(self._place, CUDAPlace) else 0

    def memory_pool_init_size_mb(self) -> int:
        """Return the size that `enable_use_gpu` was given."""
        return self._pool_megabytes

    def fraction_of_gpu_memory_for_pool(self) -> float:
        """Return 0: no memory is set aside in advance."""
        return 0.0

    def use_xpu(self) -> bool:
        """Return False: there is no back end for XPUs."""
        return False

    def openvino_engine_enabled(self) -> bool:
        """Return False: there is no OpenVINO back end."""
        return False

    # Reduced precision

    def enable_onednn_bfloat16(self) -> None:
        """Not supported: a model runs in its own precision."""
        _refuse("enable_onednn_bfloat16", "does not lower a model's precision to bfloat16")

    def enable_mkldnn_bfloat16(self) -> None:
        """Not supported: a model runs in its own precision."""
        _refuse("enable_mkldnn_bfloat16", "does not lower a model's precision to bfloat16")

    def enable_onednn_int8(self, onednn_int8_enabled_op_types: Collection[str] = ()) -> None:
        """Not supported: a model runs in its own precision, and a quantised one needs no switch."""
        _refuse(
            "enable_onednn_int8", "runs a quantised model in int8 by itself, and does not quantise others"
        )

    def enable_mkldnn_int8(self, mkldnn_int8_enabled_op_types: Collection[str] = ()) -> None:
        """Not supported: a model runs in its own precision, and a quantised one needs no switch."""
        _refuse(
            "enable_mkldnn_int8", "runs a quantised model in int8 by itself, and does not quantise others"
        )

    def enable_low_precision_io(self, x: bool = True) -> None:
        """Raise an error if `x` is true: inputs and outputs keep the model's own dtypes."""
        if x:
            _refuse("enable_low_precision_io", "keeps the dtypes that the model declares")

    def onednn_int8_enabled(self) -> bool:
        """Return False: `enable_onednn_int8` is refused."""
        return False

    mkldnn_int8_enabled = onednn_int8_enabled

    def summary(self) -> str:
        """Return the settings that take effect, one to a line."""
        rows = {
            "model_dir": self._model_dir,
            "model_file": self._prog_file,
            "params_file": self._params_file,
            "model_from_memory": self.model_from_memory(),
            "place": self._place,
            "tensorrt": self.tensorrt_engine_enabled() and self.tensorrt_precision_mode().name,
            "cpu_math_thread": self.cpu_math_library_num_threads(),
        }
        return "".join(f"{name:<18} {value}\n" for name, value in rows.items() if value)


def _find_gpu(device_id: int) -> CUDAPlace:
    """TensorRT needs no CuPy. If it is not enabled after all, `create_predictor` says what is missing."""
    try:
        return find_gpu(device_id, "enable_use_gpu")
    except DeviceError:
        from .._engine.runtime.tensorrt.discovery import serves

        if not serves(operator.index(device_id)):
            raise
    return CUDAPlace(device_id)


def _refuse(method: str, reason: str) -> NoReturn:
    raise NotImplementedError(f"{method}: yuloh {reason}. The model runs without this call.")


def _path_text(path: object) -> str:
    if not isinstance(path, str | bytes | os.PathLike):
        raise TypeError(f"Config takes paths, but got {type(path).__name__}.")
    return os.fsdecode(path)


def _head(buffer: _Buffer, size: int, role: str) -> bytes:
    data = buffer.encode() if isinstance(buffer, str) else buffer
    if isinstance(buffer, str) and size == len(buffer):  # all of a text, whose characters may take more bytes
        size = len(data)
    if not isinstance(data, bytes):
        data = memoryview(data).tobytes()
    if not 0 <= operator.index(size) <= len(data):
        raise ValueError(
            f"set_model_buffer: the {role} buffer holds {len(data)} bytes, but its size is given as {size}."
        )
    return data[:size]
