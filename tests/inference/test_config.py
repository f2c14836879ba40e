from pathlib import Path

import numpy as np
import pytest

from tests.inference import models
from tests.inference.surface import SWITCHES
from yuloh import inference

X = np.arange(8, dtype=np.float32).reshape(2, 4)


def assert_is_linear(config):
    (y,) = inference.create_predictor(config).run([X])
    np.testing.assert_array_equal(y, X @ models.WEIGHT)


def test_every_way_to_name_a_model(tmp_path):
    model, params = models.linear(tmp_path)
    for args in [
        (model, params),
        (Path(model), Path(params)),
        (model, ""),
        (str(tmp_path),),
        (str(tmp_path), "inference"),
        (str(tmp_path / "inference"),),
        (model,),
    ]:
        assert_is_linear(inference.Config(*args))
        config = inference.Config()
        config.set_model(*args)
        assert_is_linear(config)
    config = inference.Config(str(tmp_path), "inference")
    assert (config.model_dir(), config.prog_file(), config.params_file()) == ("", model, params)


def test_the_last_model_named_is_loaded(tmp_path):
    model, params = models.linear(tmp_path / "linear")
    models.convolution(tmp_path / "other")
    config = inference.Config(str(tmp_path / "other"))
    config.set_params_file(str(Path(params).rename(tmp_path / "moved")))
    config.set_prog_file(model)
    assert_is_linear(config)


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview])
def test_model_buffers_are_read_up_to_their_sizes(tmp_path, kind):
    program, params = (Path(path).read_bytes() for path in models.linear(tmp_path))
    config = inference.Config()
    config.set_model_buffer(kind(program + b"junk"), len(program), kind(params + b"junk"), len(params))
    assert config.model_from_memory()
    assert_is_linear(config)
    with pytest.raises(ValueError, match=f"parameter buffer holds {len(params)} bytes"):
        config.set_model_buffer(program, len(program), params, len(params) + 1)
    assert_is_linear(config)


def test_a_copy_is_independent(tmp_path):
    config = inference.Config(*models.linear(tmp_path))
    config.pass_builder().append_pass("first")
    copy = inference.Config(config)
    config.delete_pass("first")
    config.set_model("elsewhere")
    assert (config.pass_builder().all_passes(), copy.pass_builder().all_passes()) == ([], ["first"])
    assert_is_linear(copy)


def test_switches_change_no_result(tmp_path):
    config = inference.Config()
    for switch in SWITCHES:
        eval(f"config.{switch}")
    config.set_model(*models.linear(tmp_path))
    assert_is_linear(config)


@pytest.mark.parametrize(
    ("method", "args", "cause"),
    [
        ("enable_use_gpu", (500, 1), "'gpu:1' is not available"),
        ("enable_xpu", (), "'xpu' is not available"),
        ("enable_ipu", (), "'ipu' is not available"),
        ("enable_custom_device", ("npu",), "'npu:0' is not available"),
        ("enable_tensorrt_engine", (), "TensorRT"),
        ("enable_openvino_engine", (), "OpenVINO"),
        ("enable_mkldnn_bfloat16", (), "bfloat16"),
        ("enable_onednn_bfloat16", (), "bfloat16"),
        ("enable_mkldnn_int8", (), "int8"),
        ("enable_onednn_int8", (), "int8"),
        ("enable_low_precision_io", (), "dtypes"),
    ],
)
def test_other_devices_and_precisions_are_refused(tmp_path, method, args, cause):
    config = inference.Config(*models.linear(tmp_path))
    with pytest.raises(RuntimeError, match=f"{method}: .*{cause}"):
        getattr(config, method)(*args)
    assert_is_linear(config)


@pytest.mark.parametrize(("explicit", "used"), [(None, 3), (2, 2), (0, 1), (-1, 1)])
def test_an_explicit_thread_count_wins(tmp_path, monkeypatch, explicit, used):
    monkeypatch.setenv("YULOH_NUM_THREADS", "3")
    config = inference.Config(*models.linear(tmp_path))
    if explicit is not None:
        config.set_cpu_math_library_num_threads(explicit)
    assert config.cpu_math_library_num_threads() == (3 if explicit is None else explicit)
    assert inference.create_predictor(config).clone()._session.threads == used


def test_missing_models_are_named(tmp_path):
    with pytest.raises(RuntimeError, match=r"absent\.pdmodel does not exist"):
        inference.Config(str(tmp_path / "absent.pdmodel"), str(tmp_path / "absent.pdiparams"))
    with pytest.raises(ValueError, match="absent"):
        inference.create_predictor(inference.Config(str(tmp_path / "absent")))
    with pytest.raises(ValueError, match="names no model"):
        inference.create_predictor(inference.Config())
    with pytest.raises(TypeError, match="takes paths, but got int"):
        inference.Config(3)
    with pytest.raises(TypeError, match="Config, not str"):
        inference.create_predictor(str(tmp_path))


def test_empty_paths_leave_the_folder_that_was_named(tmp_path):
    config = inference.Config(str(tmp_path))
    config.set_model("", "")
    assert config.model_dir() == str(tmp_path)
