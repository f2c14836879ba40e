"""Each switch reaches the provider, or is refused."""

import numpy as np
import pytest

from tests.inference import models
from tests.inference.tensorrt.configs import assert_linear, from_memory, ranged
from tests.inference.tensorrt.provider import CUDA, TENSORRT
from tests.models.published import published
from yuloh import inference
from yuloh._engine.formats.onnx import writing
from yuloh._engine.formats.program_writer import Operation, Variable

Precision = inference.PrecisionType


def test_the_settings_reach_the_providers(runtime, linear):
    config = ranged(
        from_memory(linear, device=1, workspace_size=1 << 33, min_subgraph_size=15, precision_mode=2)
    )
    config.set_tensorrt_optimization_level(5)
    config.enable_tensorrt_dla(1)
    config.enable_tensorrt_memory_optim()
    config.exp_disable_tensorrt_ops(["matmul_v2"])
    config.exp_disable_tensorrt_ops(["pd_op.softmax"])
    assert_linear(inference.create_predictor(inference.Config(config)), 3)
    assert (config.tensorrt_engine_enabled(), config.tensorrt_precision_mode()) == (True, Precision.Half)
    assert runtime.opened[0].order == [TENSORRT, CUDA]
    assert runtime.opened[0].providers[CUDA]["device_id"] == "1"
    assert runtime.options == {
        "device_id": "1",
        "trt_max_workspace_size": "8589934592",
        "trt_min_subgraph_size": "15",
        "trt_builder_optimization_level": "5",
        "trt_fp16_enable": "True",
        "trt_bf16_enable": "False",
        "trt_int8_enable": "False",
        "trt_dla_enable": "True",
        "trt_dla_core": "1",
        "trt_context_memory_sharing_enable": "True",
        "trt_op_types_to_exclude": "MatMul",
        "trt_profile_min_shapes": "input_0:1x4",
        "trt_profile_opt_shapes": "input_0:2x4",
        "trt_profile_max_shapes": "input_0:4x4",
    }


def quantised(folder):
    attrs = {"quant_axis": -1, "bit_length": 8, "round_type": 0}
    slots = {"Scale": "scale", "ZeroPoint": "zero"}
    ops = [
        Operation("quantize_linear", {"X": "x", **slots}, {"Y": "levels"}, attrs),
        Operation("dequantize_linear", {"X": "levels", **slots}, {"Y": "y"}, attrs),
    ]
    weights = {"scale": np.float32([127]), "zero": np.float32([0])}
    return models.save(folder, ops, [Variable("x", (-1, 4))], ["x"], ["y"], weights)


@pytest.mark.parametrize(
    ("model", "precision", "flags"),
    [
        (models.linear, "Float32", []),
        (models.linear, "Half", ["fp16"]),
        (models.linear, "Bfloat16", ["bf16"]),
        (quantised, "Int8", ["int8"]),
        (quantised, "Half", ["fp16", "int8"]),
    ],
)
def test_precisions(runtime, tmp_path, model, precision, flags):
    inference.create_predictor(from_memory(model(tmp_path), precision_mode=Precision[precision]))
    assert [
        kind for kind in ("fp16", "bf16", "int8") if runtime.options[f"trt_{kind}_enable"] == "True"
    ] == flags


@pytest.mark.parametrize(
    ("name", "type"),
    [("conv2d", "Conv"), ("elementwise_add", "Add"), ("pd_op.relu_", "Relu"), ("hard_swish", "HardSwish")],
)
def test_an_op_is_excluded_by_what_it_becomes(runtime, name, type):
    config = from_memory(published("ppocr_v4_det"))
    config.exp_disable_tensorrt_ops([name])
    inference.create_predictor(config)
    assert type in runtime.options["trt_op_types_to_exclude"].split(",")
    assert "Resize" not in runtime.options["trt_op_types_to_exclude"]


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        ("enable_tensorrt_engine(use_cuda_graph=True)", NotImplementedError, "use_cuda_graph"),
        ("enable_tensorrt_engine(workspace_size=0)", ValueError, "workspace_size is 0"),
        ("enable_tensorrt_engine(precision_mode=config.Int8)", NotImplementedError, "does not calibrate"),
        ("enable_tensorrt_engine(use_static=True)", ValueError, "needs set_optim_cache_dir"),
        ("disable_gpu()", RuntimeError, "needs a GPU.*enable_use_gpu"),
        ("set_tensorrt_optimization_level(6)", ValueError, "from 0 to 5"),
        ("enable_tensorrt_dla()", ValueError, "Half or Int8"),
        ("enable_tensorrt_varseqlen()", NotImplementedError, "varseqlen"),
        ("enable_tensorrt_inspector()", NotImplementedError, "inspector"),
        ("mark_trt_engine_outputs(['y'])", NotImplementedError, "mark_trt"),
        ("exp_disable_tensorrt_subgraph(['y'])", NotImplementedError, "subgraph"),
        ("exp_disable_tensorrt_dynamic_shape_ops(True)", NotImplementedError, "dynamic_shape_ops"),
        ("exp_specify_tensorrt_subgraph_precision(['y'], [], [])", NotImplementedError, "precision"),
        ("exp_disable_tensorrt_ops(['relu_0.tmp_0'])", ValueError, "'relu_0.tmp_0' is not an op"),
        ("set_trt_dynamic_shape_info(*[{'y': [1, 3]}] * 3)", ValueError, r"'x' has open sizes.*\['y'\]"),
        ("set_trt_dynamic_shape_info(*[{'x': [1]}] * 3)", ValueError, r"rank of \[-1, 4\]"),
        ("set_trt_dynamic_shape_info({'x': [1, 4]})", ValueError, r"opt \[\], max \[\]"),
        ("set_trt_dynamic_shape_info(*({'x': [n, 4]} for n in (1, 2, 3)))", ValueError, "min <= opt <= max"),
        ("set_trt_dynamic_shape_info(*[{'x': [1, 5]}] * 3)", ValueError, "inner sizes"),
        ("set_trt_dynamic_shape_info(*[{'x': 'big'}] * 3)", TypeError, "lists of integers"),
        ("enable_tuned_tensorrt_dynamic_shape('absent.txt')", ValueError, "absent.txt cannot be read"),
        ("enable_tuned_tensorrt_dynamic_shape(linear[0])", ValueError, "not a file of shape ranges"),
        ("collect_shape_range_info('')", ValueError, "path is empty"),
        ("collect_shape_range_info('absent/ranges.txt')", ValueError, "no folder .*absent"),
    ],
)
def test_what_cannot_be_honoured_is_refused(runtime, linear, call, error, cause):
    config = from_memory(linear)
    with pytest.raises(error, match=cause):
        eval(f"config.{call}", {"config": config, "linear": linear})
        inference.create_predictor(config)


def test_a_model_that_onnx_cannot_hold_is_refused(runtime, linear, tmp_path, monkeypatch):
    with pytest.raises(NotImplementedError, match=r"sequence_pool.*without enable_tensorrt_engine"):
        inference.create_predictor(from_memory(models.sequences(tmp_path)))
    with pytest.raises(NotImplementedError, match=r"'x' with NumPy: it is bfloat16"):
        inference.create_predictor(from_memory(models.flatten(tmp_path, "bfloat16")))
    monkeypatch.setattr(writing, "SIZE_LIMIT", 16)
    with pytest.raises(ValueError, match=r"TensorRT takes models through ONNX.*less than 2 GiB"):
        inference.create_predictor(from_memory(linear))
