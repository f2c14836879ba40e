"""What is asked of TensorRT, and the same as options of ONNX Runtime's providers."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ...formats.shape_ranges import ShapeRange

# The provider's Python binding takes strings, and reads "True" and "False" as flags.
Options = dict[str, str]


@dataclass(frozen=True)
class Settings:
    device: int = 0
    precision: str = "Float32"  # the name of a PrecisionType
    workspace_bytes: int = 1 << 30
    least_nodes: int = 3  # in a part that is worth an engine
    level: int = 3
    dla_core: int | None = None
    shares_memory: bool = False
    excluded_ops: tuple[str, ...] = ()  # by Paddle's names
    ranges: Mapping[str, ShapeRange] = field(default_factory=dict)  # of any tensors; only inputs count
    largest_batch: int = 1  # if more than 1, it gives a range to an input whose only open size is the first
    may_rebuild: bool = True  # for a shape outside the ranges
    cache: Path | None = None
    cuda_only: bool = False  # while shapes are being collected, an engine would be built for nothing


def tensorrt_options(settings: Settings, excluded_types: Collection[str], is_quantised: bool) -> Options:
    options: dict[str, object] = {
        "device_id": settings.device,
        "trt_max_workspace_size": settings.workspace_bytes,
        "trt_min_subgraph_size": settings.least_nodes,
        "trt_builder_optimization_level": settings.level,
        "trt_fp16_enable": settings.precision == "Half",
        "trt_bf16_enable": settings.precision == "Bfloat16",
        # TensorRT builds nothing from a quantised model without this, whatever the other layers' precision.
        "trt_int8_enable": is_quantised,
        "trt_context_memory_sharing_enable": settings.shares_memory,
    }
    if settings.dla_core is not None:
        options |= {"trt_dla_enable": True, "trt_dla_core": settings.dla_core}
    if excluded_types:
        options["trt_op_types_to_exclude"] = ",".join(sorted(excluded_types))
    return {name: str(value) for name, value in options.items()}


def profile_options(ranges: Mapping[str, ShapeRange]) -> Options:
    """Only inputs with an open size may be listed: for another, TensorRT may read the sizes as its values."""
    listed = {name: range for name, range in ranges.items() if range.least != range.most}
    return {
        f"trt_profile_{kind}_shapes": ",".join(
            f"{name}:{'x'.join(map(str, range[position]))}" for name, range in listed.items()
        )
        for position, kind in enumerate(("min", "max", "opt") if listed else ())
    }


def cache_options(folder: Path) -> Options:
    return {"trt_engine_cache_enable": "True", "trt_engine_cache_path": str(folder)}


def cuda_options(settings: Settings) -> Options:
    # By default, cuDNN would time every algorithm for every new shape.
    return {"device_id": str(settings.device), "use_tf32": "0", "cudnn_conv_algo_search": "HEURISTIC"}
