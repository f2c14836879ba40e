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
        """Return the names in order."""
        return list(self._passes)

    def set_passes(self, passes: Sequence[str]) -> None:
        """Replace the names."""
        self._passes = list(passes)

    def append_pass(self, name: str) -> None:
        """Add a name at the end."""
        self._passes.append(name)

    def insert_pass(self, index: int, name: str) -> None:
        """Add a name at a position."""
        self._passes.insert(index, name)

    def delete_pass(self, name: str) -> None:
        """Remove a name wherever it occurs."""
        self._passes = [other for other in self._passes if other != name]

    def analysis_passes(self) -> list[str]:
        """Return the names in a second list, which is not run either."""
        return list(self._analysis_passes)

    def append_analysis_pass(self, name: str) -> None:
        """Add a name to the second list."""
        self._analysis_passes.append(name)

    def debug_string(self) -> str:
        """Return the names, one on each line."""
        return "".join(f"{name}\n" for name in self._passes)

    def turn_on_debug(self) -> None:
        """Do nothing: no pass of Paddle's runs, so there is none to dump."""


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
        """Set what `ir_optim` returns. The graph is optimised either way."""
        self._ir_optim = bool(x)

    def ir_optim(self) -> bool:
        """Return what `switch_ir_optim` set, at first True."""
        return self._ir_optim

    def enable_new_ir(self, x: bool = True) -> None:
        """Set what `new_ir_enabled` returns. Both of Paddle's formats load either way."""
        self._new_ir = bool(x)

    def new_ir_enabled(self) -> bool:
        """Return what `enable_new_ir` set."""
        return self._new_ir

    def switch_specify_input_names(self, x: bool = True) -> None:
        """Set what `specify_input_name` returns. Inputs always have names."""
        self._specify_input_names = bool(x)

    def specify_input_name(self) -> bool:
        """Return what `switch_specify_input_names` set."""
        return self._specify_input_names

    def switch_use_feed_fetch_ops(self, x: bool = True) -> None:
        """Do nothing: inputs and outputs always go through handles."""

    def use_feed_fetch_ops_enabled(self) -> bool:
        """Return False, whatever was set."""
        return False  # Paddle 3.3 does not remember this one either

    def pass_builder(self) -> PassBuilder:
        """Return the list of pass names, which can be edited but is never run."""
        return self._pass_builder

    def delete_pass(self, name: str) -> None:
        """Take a name out of `pass_builder()`."""
        self._pass_builder.delete_pass(name)

    def enable_custom_passes(self, passes: Sequence[str] = (), custom_pass_only: bool = False) -> None:
        """Do nothing: Paddle's passes do not exist here."""

    def set_optimization_level(self, opt_level: int = 2) -> None:
        """Do nothing: there is one level."""

    def enable_new_executor(self, x: bool = True) -> None:
        """Do nothing: there is one executor."""

    def enable_memory_optim(self, x: bool = True) -> None:
        """Do nothing: working memory is always reused."""

    def enable_cinn(self) -> None:
        """Do nothing: kernels are always compiled and fused."""

    # Logs, dumps and caches

    def disable_glog_info(self) -> None:
        """Set what `glog_info_disabled` returns. Predictors keep no log."""
        self._glog_info_disabled = True

    def glog_info_disabled(self) -> bool:
        """Tell whether `disable_glog_info` was called."""
        return self._glog_info_disabled

    def switch_ir_debug(self, x: bool = True, passes: Sequence[str] = ()) -> None:
        """Do nothing. YULOH_DEBUG=ir prints the optimised graph."""

    def enable_save_optim_model(self, save_optimized_model: bool = False) -> None:
        """Do nothing: optimised graphs go to yuloh's own cache."""

    def use_optimized_model(self, x: bool = True) -> None:
        """Do nothing: optimised graphs come from yuloh's own cache."""

    # oneDNN, under both of its names

    def enable_onednn(self) -> None:
        """Make `onednn_enabled` true. yuloh's own kernels run either way."""
        self._onednn = True

    def disable_onednn(self) -> None:
        """Make `onednn_enabled` false. yuloh's own kernels run either way."""
        self._onednn = False

    def onednn_enabled(self) -> bool:
        """Return what was last asked for, at first True."""
        return self._onednn

    def set_onednn_cache_capacity(self, capacity: int = 0) -> None:
        """Do nothing: the plans for past shapes have limits of their own."""

    def set_onednn_op(self, ops: Collection[str]) -> None:
        """Do nothing: no op runs on oneDNN."""

    def disable_onednn_fc_passes(self) -> None:
        """Do nothing: Paddle's passes do not exist here."""

    enable_mkldnn = enable_onednn
    disable_mkldnn = disable_onednn
    mkldnn_enabled = onednn_enabled
    set_mkldnn_cache_capacity = set_onednn_cache_capacity
    set_mkldnn_op = set_onednn_op
    disable_mkldnn_fc_passes = disable_onednn_fc_passes

    # ONNX Runtime. Paddle's wheels lack it too, and carry on without it.

    def enable_onnxruntime(self) -> None:
        """Do nothing: the model still runs on yuloh's kernels."""

    def disable_onnxruntime(self) -> None:
        """Do nothing: ONNX Runtime is never turned on."""

    def enable_ort_optimization(self) -> None:
        """Do nothing: ONNX Runtime is never turned on."""

    def onnxruntime_enabled(self) -> bool:
        """Return False, whatever was asked for."""
        return False

    # Details of modes that `Config` refuses to turn on. Programs often set them whether or not they do.

    def set_bfloat16_op(self, ops: Collection[str]) -> None:
        """Do nothing: lowering a model to bfloat16 is refused."""

    def exp_enable_mixed_precision_ops(self, ops: Collection[str]) -> None:
        """Do nothing: a model runs in its own precision."""

    def exp_disable_mixed_precision_ops(self, ops: Collection[str]) -> None:
        """Do nothing: a model runs in its own precision."""

    def set_xpu_device_id(self, device_id: int = 0) -> None:
        """Set what `xpu_device_id` returns. There is no back end for XPUs."""
        self._xpu_device_id = device_id

    def xpu_device_id(self) -> int:
        """Return what `set_xpu_device_id` set."""
        return self._xpu_device_id
