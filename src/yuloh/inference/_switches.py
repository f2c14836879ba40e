"""The part of `Config` that changes nothing.

These switches tune Paddle's passes, libraries, logs and caches. yuloh has one optimised path, so it
accepts them and, where Paddle has a getter, remembers them.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence


class PassBuilder:
    """A list of pass names that can be edited. It starts empty, and none of them is run."""

    def __init__(self) -> None:
        self._passes: list[str] = []
        self._analysis_passes: list[str] = []

    def all_passes(self) -> list[str]:
        return list(self._passes)

    def set_passes(self, passes: Sequence[str]) -> None:
        self._passes = list(passes)

    def append_pass(self, name: str) -> None:
        self._passes.append(name)

    def insert_pass(self, index: int, name: str) -> None:
        self._passes.insert(index, name)

    def delete_pass(self, name: str) -> None:
        self._passes = [other for other in self._passes if other != name]

    def analysis_passes(self) -> list[str]:
        return list(self._analysis_passes)

    def append_analysis_pass(self, name: str) -> None:
        self._analysis_passes.append(name)

    def debug_string(self) -> str:
        return "".join(f"{name}\n" for name in self._passes)

    def turn_on_debug(self) -> None: ...


class Switches:
    """Tuning switches that are accepted and change nothing."""

    def __init__(self) -> None:
        super().__init__()
        self._pass_builder = PassBuilder()
        self._ir_optim = self._onednn = True
        self._new_ir = self._specify_input_names = self._glog_info_disabled = False
        self._xpu_device_id = 0

    # Passes and executors

    def switch_ir_optim(self, x: bool = True) -> None:
        self._ir_optim = bool(x)

    def ir_optim(self) -> bool:
        return self._ir_optim

    def enable_new_ir(self, x: bool = True) -> None:
        self._new_ir = bool(x)

    def new_ir_enabled(self) -> bool:
        return self._new_ir

    def switch_specify_input_names(self, x: bool = True) -> None:
        self._specify_input_names = bool(x)

    def specify_input_name(self) -> bool:
        return self._specify_input_names

    def switch_use_feed_fetch_ops(self, x: bool = True) -> None: ...

    def use_feed_fetch_ops_enabled(self) -> bool:
        return False  # Paddle 3.3 does not remember this one either

    def pass_builder(self) -> PassBuilder:
        return self._pass_builder

    def delete_pass(self, name: str) -> None:
        self._pass_builder.delete_pass(name)

    def enable_custom_passes(self, passes: Sequence[str] = (), custom_pass_only: bool = False) -> None: ...

    def set_optimization_level(self, opt_level: int = 2) -> None: ...

    def enable_new_executor(self, x: bool = True) -> None: ...

    def enable_memory_optim(self, x: bool = True) -> None: ...

    def enable_cinn(self) -> None: ...

    # Logs, dumps and caches

    def disable_glog_info(self) -> None:
        self._glog_info_disabled = True

    def glog_info_disabled(self) -> bool:
        return self._glog_info_disabled

    def switch_ir_debug(self, x: bool = True, passes: Sequence[str] = ()) -> None: ...

    def enable_save_optim_model(self, save_optimized_model: bool = False) -> None: ...

    def use_optimized_model(self, x: bool = True) -> None: ...

    # oneDNN, under both of its names

    def enable_onednn(self) -> None:
        self._onednn = True

    def disable_onednn(self) -> None:
        self._onednn = False

    def onednn_enabled(self) -> bool:
        return self._onednn

    def set_onednn_cache_capacity(self, capacity: int = 0) -> None: ...

    def set_onednn_op(self, ops: Collection[str]) -> None: ...

    def disable_onednn_fc_passes(self) -> None: ...

    enable_mkldnn = enable_onednn
    disable_mkldnn = disable_onednn
    mkldnn_enabled = onednn_enabled
    set_mkldnn_cache_capacity = set_onednn_cache_capacity
    set_mkldnn_op = set_onednn_op
    disable_mkldnn_fc_passes = disable_onednn_fc_passes

    # ONNX Runtime. Paddle's wheels lack it too, and carry on without it.

    def enable_onnxruntime(self) -> None: ...

    def disable_onnxruntime(self) -> None: ...

    def enable_ort_optimization(self) -> None: ...

    def onnxruntime_enabled(self) -> bool:
        return False

    # Details of modes that `Config` refuses to turn on. Programs often set them whether or not they do.

    def set_bfloat16_op(self, ops: Collection[str]) -> None: ...

    def exp_enable_mixed_precision_ops(self, ops: Collection[str]) -> None: ...

    def exp_disable_mixed_precision_ops(self, ops: Collection[str]) -> None: ...

    def set_xpu_device_id(self, device_id: int = 0) -> None:
        self._xpu_device_id = device_id

    def xpu_device_id(self) -> int:
        return self._xpu_device_id
