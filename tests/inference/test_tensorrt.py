"""The TensorRT route, with ONNX Runtime's CPU provider in TensorRT's place."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import yuloh
from tests.inference import models, provider
from tests.inference.provider import CUDA, TENSORRT, from_memory
from tests.inference.surface import DIGITS, collect_shape_ranges
from tests.inference.surface import SHAPE_RANGES as SHAPE_RANGES
from tests.models.cases import CASES, EXPORTS, RECORDS, model_files
from tests.models.summary import assert_matches
from tests.support.compare import TOLERANCES, assert_same
from tests.support.records import read_records
from yuloh import inference
from yuloh._doctor import tensorrt as doctor
from yuloh._engine.formats.onnx import writing
from yuloh._engine.formats.program_writer import Operation, Variable
from yuloh._engine.runtime.gpu import discovery as gpus
from yuloh._engine.runtime.tensorrt import discovery

Precision = inference.PrecisionType
ROOT = Path(__file__).parents[2]
IN_PARTS = "FAIL : Following input(s) has no associated shape profiles provided: conv.3"


@pytest.fixture
def runtime(monkeypatch):
    return provider.install(monkeypatch)


@pytest.fixture
def linear(tmp_path):
    return models.linear(tmp_path / "linear")


def published(model):
    try:
        return model_files(model)
    except FileNotFoundError as error:
        pytest.skip(str(error))


def assert_linear(predictor, rows, weight=models.WEIGHT):
    x = np.arange(rows * 4, dtype=np.float32).reshape(rows, 4)
    np.testing.assert_array_equal(predictor.run([x])[0], x @ weight)


def ranged(config, least=1, usual=2, most=4):
    config.set_trt_dynamic_shape_info({"x": [least, 4]}, {"x": [most, 4]}, {"x": [usual, 4]})
    return config


# Results


@pytest.mark.parametrize("has_ranges", [True, False])
@pytest.mark.parametrize("model", ["ppocr_v4_det", "ppocr_v4_rec", "ppocr_v4_cls"])
def test_ocr_from_memory_matches_paddle(runtime, model, has_ranges):
    config, cases = from_memory(published(model)), [case for case in CASES if case.model == model]
    if has_ranges:
        least, most = ([*map(pick, *(case.shape for case in cases))] for pick in (min, max))
        # Programs written for Paddle also list tensors inside the model.
        config.set_trt_dynamic_shape_info(*({"x": x, "conv2d_92.tmp_0": [1, 9]} for x in (least, most, most)))
    predictor = inference.create_predictor(config)
    for case in cases:
        outputs, summaries = predictor.run([case.make_input()]), read_records(RECORDS)[case.id]["outputs"]
        for output, summary in zip(outputs, summaries, strict=True):
            assert_matches(output, summary, case.tolerance, case.id)
    (opened,) = runtime.opened
    assert any(runtime.profile) == has_ranges
    # The provider refuses to cut a model at a tensor that lacks a size or a name for any axis.
    graph = opened.model.graph
    shapes = {value.name: value.type.tensor_type.shape for value in (*graph.value_info, *graph.output)}
    dims = [dim for node in graph.node for name in node.output for dim in shapes[name].dim]
    assert all(dim.WhichOneof("value") for dim in dims)


@pytest.mark.parametrize("name", ["AppendInLoop", "EarlyReturn", "WritesToInputAndCopy"])
def test_control_flow_matches_paddle(runtime, tmp_path, name):
    record, files = read_records(EXPORTS)[name], [tmp_path / "model", tmp_path / "params"]
    for path, data in zip(files, record["files"], strict=True):
        path.write_bytes(data.tobytes())
    predictor = inference.create_predictor(from_memory(files))
    for one in record["runs"]:
        outputs = predictor.run([one["inputs"][name] for name in predictor.get_input_names()])
        for output, expected in zip(outputs, one["outputs"], strict=True):
            assert_same(output, expected, max(record["tolerance"], TOLERANCES.get(expected.dtype.name, 0)))


def test_handles_clones_and_pools(runtime, tmp_path):
    pool = inference.PredictorPool(from_memory(models.sum_and_difference(tmp_path), max_batch_size=9), 4)

    def serve(index):
        predictor = pool.retrieve(index)
        assert (predictor.get_input_names(), predictor.get_output_names()) == (["b", "a"], ["z/sum", "file"])
        for size in range(1, 10):
            predictor.get_input_handle("a").copy_from_cpu(np.full(size, index, np.float32))
            predictor.get_input_handle("b").share_external_data(np.full(size, 10, np.float32))
            predictor.run()
            predictor.try_shrink_memory()
            assert predictor.get_output_handle("z/sum").copy_to_cpu().tolist() == [10 + index] * size
            assert predictor.get_output_handle("file").copy_to_cpu().tolist() == [10 - index] * size

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(serve, range(4)))
    assert len(runtime.opened) == 1


@pytest.mark.parametrize("x", [np.ones((2, 4)), np.ones(4, np.float32), np.ones((2, 5), np.float32)])
def test_bad_inputs_fail_as_on_the_cpu_and_build_nothing(runtime, linear, x):
    predictor = inference.create_predictor(from_memory(linear, max_batch_size=2))
    with pytest.raises(ValueError) as expected:
        inference.create_predictor(inference.Config(*linear)).run([x])
    with pytest.raises(ValueError, match=re.escape(str(expected.value))):
        predictor.run([x])
    assert_linear(predictor, 2)
    assert len(runtime.opened) == 1


def test_inputs_that_disagree_are_explained(runtime, tmp_path):
    config = from_memory(models.sum_and_difference(tmp_path), max_batch_size=4)
    with pytest.raises(ValueError, match=r"input 'b' has shape \[2\].*input 'a' has shape \[3\].* add"):
        inference.create_predictor(config).run([np.ones(2, np.float32), np.ones(3, np.float32)])


def test_a_size_may_differ_from_the_declared_one(runtime, tmp_path):
    predictor = inference.create_predictor(from_memory(models.convolution(tmp_path)))
    assert not any(runtime.profile)
    (maps,) = predictor.run([np.ones((1, 3, 5, 9), np.float32)])
    np.testing.assert_array_equal(maps, np.full((1, 2, 3, 7), 27))
    assert runtime.profile == ["input_0:1x3x5x8", "input_0:1x3x8x8", "input_0:1x3x8x9"]


def test_a_lod_is_never_dropped_in_silence(runtime):
    config = inference.Config(published("blazeface")[0])
    config.enable_use_gpu(100)
    config.enable_tensorrt_engine()
    predictor = inference.create_predictor(config)
    predictor.run([np.zeros((1, 3, 64, 64), np.float32)])
    with pytest.raises(NotImplementedError, match="LoD, which TensorRT does not compute"):
        predictor.get_output_handle(predictor.get_output_names()[0]).lod()
    predictor.get_input_handle(predictor.get_input_names()[0]).set_lod([[0, 1]])
    with pytest.raises(NotImplementedError, match="has a LoD, which TensorRT cannot take"):
        predictor.run()


# Options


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


# Shape ranges


@pytest.mark.parametrize("rows", [1, 5])
def test_an_input_outside_the_range_is_refused(runtime, linear, rows):
    predictor = inference.create_predictor(ranged(from_memory(linear), least=2))
    with pytest.raises(ValueError, match=rf"has shape \[{rows}, 4\].*'x' from \[2, 4\] to \[4, 4\] only"):
        assert_linear(predictor, rows)
    assert_linear(predictor, 4)


def test_without_ranges_the_engine_grows_from_the_largest_batch(runtime, linear):
    predictor = inference.create_predictor(from_memory(linear, max_batch_size=3))
    for rows in (3, 1, 6, 5):
        assert_linear(predictor.clone(), rows)
    assert [opened.providers[TENSORRT]["trt_profile_max_shapes"] for opened in runtime.opened] == [
        "input_0:3x4",
        "input_0:6x4",
    ]


def test_a_failed_rebuild_leaves_the_old_engine(runtime, linear):
    predictor = inference.create_predictor(from_memory(linear, max_batch_size=3))
    runtime.failures.append(Exception("Failed to allocate memory for requested buffer of size 9"))
    with pytest.raises(MemoryError, match="buffer of size 9"):
        assert_linear(predictor, 6)
    assert_linear(predictor, 3)
    assert_linear(predictor, 6)
    assert runtime.profile[2] == "input_0:6x4"


def test_ranges_are_collected_and_then_used(runtime, linear, tmp_path):
    def start():
        config = from_memory(linear, use_calib_mode=False)
        if not path.exists():
            config.collect_shape_range_info(str(path))
        config.enable_tuned_tensorrt_dynamic_shape(str(path), True)
        return inference.create_predictor(config)

    path = tmp_path / "ranges.txt"
    predictor = start()
    for rows in (2, 3, 3, 7):
        assert_linear(predictor.clone(), rows)
    with pytest.raises(ValueError, match="inner sizes"):
        predictor.run([np.ones((9, 5), np.float32)])
    assert [opened.order for opened in runtime.opened] == [[CUDA]]
    predictor = start()
    assert runtime.profile == ["input_0:2x4", "input_0:3x4", "input_0:7x4"]
    assert_linear(predictor, 8)
    assert runtime.profile == ["input_0:2x4", "input_0:3x4", "input_0:8x4"]


def test_a_cpu_predictor_collects_what_paddle_does(tmp_path):
    collect_shape_ranges(yuloh, tmp_path / "ranges.txt")
    ours = (tmp_path / "ranges.txt").read_text()
    assert 'name: "image"' in ours and ours in SHAPE_RANGES.read_text()


def test_a_file_that_paddle_wrote_gives_the_ranges(runtime):
    config = from_memory(DIGITS)
    config.enable_tuned_tensorrt_dynamic_shape(SHAPE_RANGES, False)
    predictor = inference.create_predictor(config)
    assert runtime.profile == ["input_0:1x1x8x8", "input_0:3x1x8x8", "input_0:5x1x8x8"]
    with pytest.raises(ValueError, match=r"to \[5, 1, 8, 8\] only"):
        predictor.run([np.zeros((6, 1, 8, 8), np.float32)])


def test_a_model_in_parts_is_built_as_it_runs_and_keeps_its_limits(runtime, linear):
    runtime.failures.append(Exception(IN_PARTS))
    with pytest.warns(UserWarning, match="runs this model in parts"):
        predictor = inference.create_predictor(ranged(from_memory(linear)))
    assert not any(runtime.profile)
    assert_linear(predictor, 4)
    with pytest.raises(ValueError, match=r"to \[4, 4\] only"):
        assert_linear(predictor, 5)


# The disk


def test_a_model_from_memory_touches_no_file(linear, tmp_path):
    program = """
import os, sys, numpy, pytest
from tests.inference import provider
from yuloh import inference

runtime = provider.install(pytest.MonkeyPatch())
config = provider.from_memory(sys.argv[1:3])
config.set_optim_cache_dir(sys.argv[3])

def watch(event, args):
    writes = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or event in ("os.mkdir", "tempfile.mkstemp"):
        os._exit(print(event, args, flush=True) or 1)

sys.addaudithook(watch)
predictor = inference.create_predictor(config)
print(predictor.run([numpy.ones((3, 4), "float32")])[0].shape)
print([name for opened in runtime.opened for name in opened.providers[provider.TENSORRT] if "cache" in name])
"""
    command = [sys.executable, "-B", "-c", program, *linear, str(tmp_path / "cache")]
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
    assert (done.returncode, done.stdout) == (0, "(3, 3)\n[]\n"), done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["linear"]


def test_a_cached_engine_serves_one_model_and_one_setting(runtime, linear, tmp_path, monkeypatch):
    def folder(files=linear, most=4, level=3, **engine):
        config = ranged(from_memory(files, use_static=True, **engine), most=most)
        config.set_optim_cache_dir(str(tmp_path / "cache"))
        config.set_tensorrt_optimization_level(level)
        inference.create_predictor(config)
        assert runtime.options["trt_engine_cache_enable"] == "True"
        return Path(runtime.options["trt_engine_cache_path"])

    folders = [folder(), folder(most=5), folder(level=1), folder(precision_mode=2), folder(device=1)]
    assert folder() == folders[0]
    monkeypatch.setattr(models, "WEIGHT", models.WEIGHT + 1)
    folders.append(folder(models.linear(tmp_path / "retrained")))
    monkeypatch.setattr(discovery, "tensorrt_version", lambda: (10, 15, 1))
    folders.append(folder())
    assert sorted(folders) == sorted((tmp_path / "cache").iterdir())


def test_the_cache_lies_beside_a_model_file_and_survives_damage(runtime, linear):
    config = inference.Config(*linear)
    config.enable_tensorrt_engine(use_static=True)
    config.enable_use_gpu(100)
    inference.create_predictor(config)
    folder = Path(runtime.options["trt_engine_cache_path"])
    assert folder.parent == Path(linear[0]).with_name("_opt_cache")
    (folder / "half.engine").write_bytes(b"cut short")
    runtime.failures.append(Exception("EP_FAIL : TensorRT EP could not deserialize engine from cache: half"))
    assert_linear(inference.create_predictor(config), 1)
    assert list(folder.iterdir()) == []
    config.set_optim_cache_dir(linear[0])
    with pytest.raises(OSError, match="Choose another folder with set_optim_cache_dir"):
        inference.create_predictor(config)


# What is missing


def no_library():
    raise OSError("libnvinfer.so.10: no such file")


@pytest.mark.parametrize(
    ("driver", "changes", "message"),
    [
        (None, {}, "no NVIDIA driver"),
        (11, {}, "runs CUDA 11. Update it"),
        (13, None, r'not installed. Run: pip install "yuloh\[tensorrt\]"'),
        (
            13,
            {"available": [provider.CPU]},
            "without the TensorRT provider. Run: pip uninstall -y onnxruntime ",
        ),
        (13, {"__version__": "1.20.1"}, "older than 1.23"),
        (12, {}, r"built for CUDA 13.*yuloh\[tensorrt-cuda12\]"),
        (13, {}, r"cannot be loaded \(libnvinfer.so.10: no such file\). Run: pip install"),
    ],
)
def test_what_is_missing_is_named(runtime, monkeypatch, driver, changes, message):
    monkeypatch.setattr(gpus, "cuda_driver_version", lambda: driver)
    monkeypatch.setattr(discovery, "tensorrt_version", no_library)
    vars(runtime).update(changes or {})
    monkeypatch.setitem(sys.modules, "onnxruntime", None if changes is None else runtime)
    config = inference.Config()
    with pytest.raises(RuntimeError, match=message):
        config.enable_tensorrt_engine()
    assert not config.tensorrt_engine_enabled()
    with pytest.raises(RuntimeError, match=r"enable_use_gpu: .*(CuPy is not installed|driver)"):
        config.enable_use_gpu(100)
    (finding,) = doctor.engine()
    assert finding.status != "ok" and re.search(message, finding.fix)
    assert inference.get_trt_runtime_version() == (0, 0, 0)


@pytest.mark.parametrize("lost", [TENSORRT, CUDA])
def test_a_provider_that_does_not_load_is_an_error(runtime, linear, lost):
    runtime.loaded.remove(lost)
    with pytest.raises(RuntimeError, match=f"left out {lost}.*pip install"):
        inference.create_predictor(from_memory(linear))


def test_failures_and_an_idle_provider_are_reported(runtime, linear):
    runtime.failures += [
        RuntimeError("Please install TensorRT libraries as mentioned."),
        Exception("No tactic"),
    ]
    for message in ("cannot be loaded.*pip install", "could not prepare the model: No tactic"):
        with pytest.raises(RuntimeError, match=message):
            inference.create_predictor(from_memory(linear))
    runtime.takers = [CUDA]
    with pytest.warns(UserWarning, match="TensorRT took no part"):
        inference.create_predictor(from_memory(linear))


def test_only_tensorrt_does_without_cupy(runtime, linear):
    config = inference.Config(*linear)
    with pytest.raises(RuntimeError, match="'gpu:2' is not available"):
        config.enable_use_gpu(100, 2)
    config.enable_use_gpu(100, 1)
    with pytest.raises(RuntimeError, match=r"CuPy is not installed.*yuloh\[cuda13\]"):
        inference.create_predictor(config)


def test_the_doctor_runs_an_engine(runtime):
    (finding,) = doctor.engine()
    assert (finding.status, finding.details["version"], len(runtime.opened)) == ("ok", "10.14.1", 1)
    assert yuloh.inference.get_trt_runtime_version() == (10, 14, 1)
