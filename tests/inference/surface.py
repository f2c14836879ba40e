"""Questions that are put to real Paddle and to yuloh alike."""

from pathlib import Path

import numpy as np

RECORDS = Path(__file__).with_name("surface.json")
SHAPE_RANGES = Path(__file__).with_name("shape_ranges.pbtxt")
DIGITS = [
    str(Path(__file__).parents[2] / "examples/digits/model" / name)
    for name in ("inference.pdmodel", "inference.pdiparams")
]

NAMESPACES = [
    "paddle",
    "paddle.device",
    "paddle.device.cuda",
    "paddle.version",
    "paddle.inference",
    "paddle.inference.Config",
    "paddle.inference.Config().pass_builder()",
    "paddle.inference.Predictor",
    "paddle.inference.PredictorPool",
    "paddle.inference.Tensor",
]

EXPRESSIONS = """
paddle.__version__
[getattr(paddle.version, part) for part in ("full_version", "major", "minor", "patch", "rc", "commit")]
[getattr(paddle.version, name)() for name in ("cuda", "cudnn", "nccl", "xpu", "cinn", "tensorrt")]
[getattr(paddle, f"is_compiled_with_{name}")() for name in ("cuda", "rocm", "xpu", "ipu", "cinn")]
paddle.is_compiled_with_custom_device("npu"), paddle.get_cudnn_version(), paddle.get_device()
paddle.set_device("CPU"), paddle.CPUPlace(), paddle.device.device_count(), paddle.device.cuda.device_count()
paddle.device.get_all_device_type(), paddle.device.get_all_custom_device_type()
paddle.device.get_available_device(), paddle.device.get_available_custom_device()
inference.get_version(), inference.get_trt_compile_version(), inference.get_trt_runtime_version()
sorted((name, int(member)) for name, member in inference.DataType.__members__.items())
sorted((name, int(member)) for name, member in inference.PlaceType.__members__.items())
sorted((name, int(member)) for name, member in inference.PrecisionType.__members__.items())
inference.Config.Precision is inference.PrecisionType, int(inference.Config.Half)
[inference.get_num_bytes_of_data_type(inference.DataType(number)) for number in range(4)]
""".strip().splitlines()

GETTERS = """
fraction_of_gpu_memory_for_pool glog_info_disabled gpu_device_id ir_optim memory_pool_init_size_mb
mkldnn_enabled mkldnn_int8_enabled model_dir model_from_memory new_ir_enabled onednn_enabled
onednn_int8_enabled onnxruntime_enabled openvino_engine_enabled params_file prog_file
shape_range_info_collected shape_range_info_path specify_input_name tensorrt_dla_enabled
tensorrt_dynamic_shape_enabled tensorrt_engine_enabled tensorrt_explicit_quantization_enabled
tensorrt_inspector_enabled tensorrt_optimization_level tensorrt_varseqlen_enabled trt_allow_build_at_runtime
tuned_tensorrt_dynamic_shape use_feed_fetch_ops_enabled use_gpu use_xpu xpu_device_id
""".split()  # noqa: SIM905

SWITCHES = """
switch_ir_optim(False)
switch_ir_debug(True, ["a_pass"])
switch_specify_input_names()
switch_use_feed_fetch_ops(True)
enable_new_ir(x=True)
enable_new_executor()
enable_memory_optim(False)
enable_custom_passes(["a_pass"], custom_pass_only=True)
enable_profile()
enable_save_optim_model(False)
use_optimized_model(False)
set_optimization_level(opt_level=3)
delete_pass("no_such_pass")
pass_builder().delete_pass("no_such_pass")
disable_glog_info()
disable_gpu()
enable_mkldnn()
disable_mkldnn()
disable_onednn()
disable_mkldnn_fc_passes()
set_mkldnn_cache_capacity(capacity=10)
set_mkldnn_op({"conv2d"})
enable_onnxruntime()
enable_low_precision_io(False)
exp_disable_mixed_precision_ops({"feed"})
set_trt_dynamic_shape_info({"x": [1]}, {"x": [3]}, {"x": [2]})
enable_tuned_tensorrt_dynamic_shape("shapes.pbtxt", True)
set_tensorrt_optimization_level(1)
enable_tensorrt_dla()
enable_tensorrt_inspector()
enable_tensorrt_varseqlen()
enable_tensorrt_explicit_quantization()
set_model("folder")
set_model("model.pdmodel", "model.pdiparams")
set_prog_file("model.json")
set_params_file("model.pdiparams")
""".strip().splitlines()


def collect_shape_ranges(paddle, path):
    config = paddle.inference.Config(*DIGITS)
    config.disable_mkldnn()
    config.collect_shape_range_info(str(path))
    predictor = paddle.inference.create_predictor(config)
    for batch in (1, 3, 3, 5):
        predictor.get_input_handle("image").copy_from_cpu(np.zeros((batch, 1, 8, 8), np.float32))
        predictor.run()


def public_names(paddle):
    owners = {path: eval(path, {"paddle": paddle}) for path in NAMESPACES}
    return {path: " ".join(name for name in dir(owner) if name[0] != "_") for path, owner in owners.items()}


def answers(paddle):
    """Return each expression's value, each getter's default, and which getters each switch changes."""
    scope = {"paddle": paddle, "inference": paddle.inference}
    found = {expression: repr(eval(expression, scope)) for expression in EXPRESSIONS}
    defaults = {getter: getattr(paddle.inference.Config(), getter)() for getter in GETTERS}
    found |= {getter: repr(value) for getter, value in defaults.items()}
    for switch in SWITCHES:
        config = paddle.inference.Config()
        eval(f"config.{switch}", {"config": config})
        values = {getter: getattr(config, getter)() for getter in GETTERS}
        found[switch] = repr({getter: value for getter, value in values.items() if value != defaults[getter]})
    return found
