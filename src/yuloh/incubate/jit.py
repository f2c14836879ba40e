"""Running a function or a layer as a captured graph, for inference."""

from __future__ import annotations

import functools
from typing import Any

from ..autograd import no_grad
from ..jit import to_static
from ..nn import Layer
from ._refusing import refuse


def inference(
    function: Any = None,
    cache_static_model: bool = False,
    save_model_dir: str | None = None,
    memory_pool_init_size_mb: int = 1000,
    precision_mode: str = "float32",
    switch_ir_optim: bool = True,
    switch_ir_debug: bool = False,
    enable_cinn: bool = False,
    with_trt: bool = False,
    trt_precision_mode: str = "float32",
    trt_use_static: bool = False,
    collect_shape: bool = False,
    enable_new_ir: bool = False,
    exp_enable_use_cutlass: bool = False,
    delete_pass_lists: Any = None,
    skip_prune_program: bool = False,
) -> Any:
    """Capture a function, or a layer's `forward`, and run it without gradients. No file is written."""
    refuse("inference", precision_mode=precision_mode != "float32", with_trt=with_trt)
    if function is None:
        return inference
    if isinstance(function, Layer):
        function.forward = inference(function.forward)  # type: ignore[method-assign]
        return function
    captured = to_static(function)

    @functools.wraps(function)
    def run(*args: Any, **named: Any) -> Any:
        with no_grad():
            return captured(*args, **named)

    vars(run)["_is_inference"] = True
    return run


def is_inference_mode(function: Any) -> bool:
    """Tell whether a function or a layer has been through `inference`."""
    return hasattr(function.forward if isinstance(function, Layer) else function, "_is_inference")
