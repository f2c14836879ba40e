"""The part of `Config` that concerns TensorRT.

Programs set these details whether or not they enable the engine. So a detail that cannot be honoured is
refused only when a predictor would use it.
"""

from __future__ import annotations

import copy
import operator
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ._enums import PrecisionType

if TYPE_CHECKING:
    from .._engine.formats.shape_ranges import ShapeRange
    from .._engine.runtime.tensorrt.settings import Settings

_Path = str | os.PathLike[str]
_Shapes = Mapping[str, Sequence[int]]


class _Engine(NamedTuple):
    workspace_bytes: int
    largest_batch: int
    least_nodes: int
    precision: PrecisionType
    is_cached: bool


class TensorRtSwitches:
    def __init__(self) -> None:
        super().__init__()
        self._trt_engine: _Engine | None = None
        self._trt_shapes: tuple[_Shapes, _Shapes, _Shapes] = {}, {}, {}
        self._trt_tuned_shape = self._trt_build_at_runtime = False
        self._trt_explicit_quantization = self._trt_shares_memory = False
        self._trt_level = 3
        self._trt_dla_core: int | None = None
        self._trt_excluded_ops: list[str] = []
        self._trt_refused: dict[str, bool] = {}  # by method, whether it asks for something
        self._shape_range_path: _Path = ""
        self._collects_to: Path | None = None
        self._cache_folder: _Path = ""

    def enable_tensorrt_engine(
        self,
        workspace_size: int = 1 << 30,
        max_batch_size: int = 1,
        min_subgraph_size: int = 3,
        precision_mode: PrecisionType = PrecisionType.Float32,
        use_static: bool = False,
        use_calib_mode: bool = True,
        use_cuda_graph: bool = False,
    ) -> None:
        """Run the model with TensorRT, on the GPU that `enable_use_gpu` names.

        `use_static` keeps the engines on disk. Int8 is for models that are already quantised, so
        `use_calib_mode` has nothing to calibrate.
        """
        from .._engine.runtime.tensorrt import discovery

        if use_cuda_graph:
            raise NotImplementedError("enable_tensorrt_engine: yuloh cannot use_cuda_graph with TensorRT.")
        if operator.index(workspace_size) < 1:
            raise ValueError(f"enable_tensorrt_engine: workspace_size is {workspace_size}, not 1 or more.")
        batch, nodes = (max(operator.index(count), 1) for count in (max_batch_size, min_subgraph_size))
        engine = _Engine(int(workspace_size), batch, nodes, PrecisionType(precision_mode), bool(use_static))
        try:
            discovery.find_runtime()
        except RuntimeError as error:
            raise RuntimeError(f"enable_tensorrt_engine: TensorRT is not available. {error}") from error
        self._trt_engine = engine

    def tensorrt_engine_enabled(self) -> bool:
        """Tell whether `enable_tensorrt_engine` was called."""
        return self._trt_engine is not None

    def tensorrt_precision_mode(self) -> PrecisionType:
        """Return the precision that TensorRT was asked for."""
        return self._trt_engine.precision if self._trt_engine else PrecisionType.Float32

    def set_optim_cache_dir(self, path: _Path) -> None:
        """Say where `use_static` keeps TensorRT's engines."""
        self._cache_folder = path

    # Shapes

    def set_trt_dynamic_shape_info(
        self,
        min_input_shape: _Shapes | None = None,
        max_input_shape: _Shapes | None = None,
        optim_input_shape: _Shapes | None = None,
        disable_trt_plugin_fp16: bool = False,
    ) -> None:
        """Give each input's smallest, largest and usual shape. No plugins are used, in any precision."""
        shapes = min_input_shape or {}, max_input_shape or {}, optim_input_shape or {}
        self._trt_shapes = copy.deepcopy((dict(shapes[0]), dict(shapes[1]), dict(shapes[2])))

    def tensorrt_dynamic_shape_enabled(self) -> bool:
        """Tell whether `set_trt_dynamic_shape_info` has given any shapes."""
        return bool(self._trt_shapes[0])

    def collect_shape_range_info(self, path: _Path) -> None:
        """Have predictors write their inputs' shape ranges to `path` as they run. They build no engine."""
        if not os.fsdecode(path):
            raise ValueError("collect_shape_range_info: the path is empty.")
        self._shape_range_path, self._collects_to = path, Path(os.fsdecode(path)).absolute()

    def shape_range_info_collected(self) -> bool:
        """Tell whether predictors write down their inputs' shape ranges."""
        return self._collects_to is not None

    def enable_tuned_tensorrt_dynamic_shape(
        self, shape_range_info_path: _Path = "", allow_build_at_runtime: bool = True
    ) -> None:
        """Take the shape ranges from a file, and say whether a shape outside them builds a new engine."""
        self._trt_tuned_shape, self._trt_build_at_runtime = True, bool(allow_build_at_runtime)
        self._shape_range_path = shape_range_info_path

    def tuned_tensorrt_dynamic_shape(self) -> bool:
        """Tell whether `enable_tuned_tensorrt_dynamic_shape` was called."""
        return self._trt_tuned_shape

    def trt_allow_build_at_runtime(self) -> bool:
        """Tell whether a shape outside the ranges from a file builds a new engine."""
        return self._trt_build_at_runtime

    def shape_range_info_path(self) -> str:
        """Return the file that shape ranges are written to or read from."""
        return os.fsdecode(self._shape_range_path)

    # The builder

    def set_tensorrt_optimization_level(self, level: int) -> None:
        """Say how long TensorRT searches for quick kernels, from 0 to 5."""
        self._trt_level = level

    def tensorrt_optimization_level(self) -> int:
        """Return how long TensorRT searches for quick kernels, from 0 to 5."""
        return self._trt_level

    def enable_tensorrt_dla(self, dla_core: int = 0) -> None:
        """Run on a core of a deep learning accelerator, which needs Half or Int8 precision."""
        self._trt_dla_core = dla_core

    def tensorrt_dla_enabled(self) -> bool:
        """Tell whether `enable_tensorrt_dla` was called."""
        return self._trt_dla_core is not None

    def enable_tensorrt_explicit_quantization(self) -> None:
        """A model's own quantisation ops are always what TensorRT follows."""
        self._trt_explicit_quantization = True

    def tensorrt_explicit_quantization_enabled(self) -> bool:
        """Tell whether `enable_tensorrt_explicit_quantization` was called."""
        return self._trt_explicit_quantization

    def enable_tensorrt_memory_optim(
        self, engine_memory_sharing: bool = True, sharing_identifier: int = 0
    ) -> None:
        """Let one predictor's engines share their working memory. Different predictors never do."""
        self._trt_shares_memory = bool(engine_memory_sharing)

    def exp_disable_tensorrt_ops(self, ops: Sequence[str]) -> None:
        """Keep these ops out of TensorRT, along with those of earlier calls."""
        self._trt_excluded_ops += ops

    # What ONNX Runtime's provider has no counterpart of

    def enable_tensorrt_inspector(self, inspector_serialize: bool = False) -> None:
        """Not supported: a predictor that uses TensorRT raises an error if this was called."""
        self._trt_refused["enable_tensorrt_inspector"] = True

    def tensorrt_inspector_enabled(self) -> bool:
        """Tell whether `enable_tensorrt_inspector` was called."""
        return "enable_tensorrt_inspector" in self._trt_refused

    def enable_tensorrt_varseqlen(self) -> None:
        """Not supported: a predictor that uses TensorRT raises an error if this was called."""
        self._trt_refused["enable_tensorrt_varseqlen"] = True

    def tensorrt_varseqlen_enabled(self) -> bool:
        """Tell whether `enable_tensorrt_varseqlen` was called."""
        return "enable_tensorrt_varseqlen" in self._trt_refused

    def mark_trt_engine_outputs(self, output_tensor_names: Sequence[str] = ()) -> None:
        """Not supported: a predictor that uses TensorRT raises an error if this was called."""
        self._trt_refused["mark_trt_engine_outputs"] = True  # With no names, it marks every tensor.

    def exp_disable_tensorrt_subgraph(self, names: Sequence[str]) -> None:
        """Not supported: a predictor that uses TensorRT raises an error if this was given a name."""
        if names:
            self._trt_refused["exp_disable_tensorrt_subgraph"] = True

    def exp_disable_tensorrt_dynamic_shape_ops(self, disable: bool) -> None:
        """Not supported: a predictor that uses TensorRT raises an error if this was given True."""
        self._trt_refused["exp_disable_tensorrt_dynamic_shape_ops"] = bool(disable)

    def exp_specify_tensorrt_subgraph_precision(
        self, half: Sequence[str], int8: Sequence[str], bfloat16: Sequence[str], /
    ) -> None:
        """Not supported: a predictor that uses TensorRT raises an error if this was given a name."""
        if half or int8 or bfloat16:
            self._trt_refused["exp_specify_tensorrt_subgraph_precision"] = True

    def _tensorrt_settings(self, device: int, model_folder: Path | None) -> Settings:
        from .._engine.runtime.tensorrt.settings import Settings

        engine = self._trt_engine
        assert engine is not None
        if refused := [method for method, is_asked in self._trt_refused.items() if is_asked]:
            raise NotImplementedError(
                f"{', '.join(refused)}: yuloh reaches TensorRT through ONNX Runtime, which cannot do this. "
                "The model runs without the call."
            )
        if not 0 <= (level := operator.index(self._trt_level)) <= 5:
            raise ValueError(f"set_tensorrt_optimization_level: the level is {level}, not from 0 to 5.")
        core = None if self._trt_dla_core is None else operator.index(self._trt_dla_core)
        if core is not None and (core < 0 or engine.precision.name not in ("Half", "Int8")):
            raise ValueError(
                "enable_tensorrt_dla needs a core of 0 or more, and a precision_mode of Half or Int8, not "
                f"{core} and {engine.precision.name}."
            )
        is_collecting = self.shape_range_info_collected()
        ranges = {} if is_collecting else self._shape_ranges()
        has_limits = self.tensorrt_dynamic_shape_enabled() or self._trt_tuned_shape
        return Settings(
            device=device,
            precision=engine.precision.name,
            workspace_bytes=engine.workspace_bytes,
            least_nodes=engine.least_nodes,
            level=level,
            dla_core=core,
            shares_memory=self._trt_shares_memory,
            excluded_ops=tuple(self._trt_excluded_ops),
            ranges=ranges,
            largest_batch=engine.largest_batch,
            may_rebuild=is_collecting or not has_limits or self._trt_build_at_runtime,
            cache=self._engine_folder(model_folder) if engine.is_cached else None,
            cuda_only=is_collecting,
        )

    def _shape_ranges(self) -> dict[str, ShapeRange]:
        from .._engine.formats.shape_ranges import ShapeRange, read_ranges

        path = self.shape_range_info_path()
        ranges = read_ranges(Path(path)) if path else {}
        for name in dict.fromkeys(name for shapes in self._trt_shapes for name in shapes):
            try:
                given = [tuple(map(operator.index, shapes.get(name, ()))) for shapes in self._trt_shapes]
            except TypeError:
                raise TypeError(
                    f"set_trt_dynamic_shape_info: the shapes of {name!r} must be lists of integers."
                ) from None
            ranges[name] = ShapeRange(*given)
        return ranges

    def _engine_folder(self, model_folder: Path | None) -> Path:
        if self._cache_folder:
            return Path(os.fsdecode(self._cache_folder)).absolute()
        if model_folder is None:
            raise ValueError(
                "enable_tensorrt_engine: use_static needs set_optim_cache_dir for a model from memory. The "
                "engines that are kept there hold the model's weights."
            )
        return model_folder.absolute() / "_opt_cache"
