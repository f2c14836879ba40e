"""The real TensorRT provider, where there is one. tests/inference checks the route without it."""

from pathlib import Path

import numpy as np
import pytest

from tests.gpu.devices import MODE
from tests.inference.surface import DIGITS
from tests.models.cases import CASES
from tests.models.published import published
from yuloh import inference
from yuloh._engine.runtime.tensorrt import discovery

# A provider that takes no nodes only warns, and here that must fail.
pytestmark = pytest.mark.filterwarnings("error:TensorRT took no part")
IMAGES = np.random.RandomState(0).uniform(0, 1, (6, 1, 8, 8)).astype(np.float32)


@pytest.fixture(autouse=True)
def provider():
    if MODE != "device":
        pytest.skip("needs a GPU: make test-gpu")
    try:
        discovery.find_runtime()
    except RuntimeError as error:
        pytest.skip(str(error))


def from_memory(files, **engine):
    program, params = (Path(path).read_bytes() for path in files)
    config = inference.Config()
    config.set_model_buffer(program, len(program), params, len(params))
    config.enable_use_gpu(100)
    config.enable_tensorrt_engine(**engine)
    config.set_tensorrt_optimization_level(1)
    return config


def assert_as_on_the_cpu(predictor, files, x, tolerance=1e-2):
    """TensorRT may use TF32 even in Float32, and a detector's steep edges amplify that in a few pixels."""
    (expected,) = inference.create_predictor(inference.Config(*files)).run([x])
    (result,) = predictor.run([x])
    assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
    assert np.linalg.norm(result - expected) <= tolerance * np.linalg.norm(expected)


@pytest.mark.parametrize("model", ["ppocr_v4_det", "ppocr_v4_rec", "ppocr_v4_cls"])
def test_ocr_from_memory_writes_nothing(model, tmp_path, monkeypatch):
    files = published(model)
    monkeypatch.chdir(tmp_path)
    config, cases = from_memory(files), [case for case in CASES if case.model == model]
    least, most = ({"x": [*map(pick, *(case.shape for case in cases))]} for pick in (min, max))
    config.set_trt_dynamic_shape_info(least, most, most)
    predictor = inference.create_predictor(config)
    for case in cases:
        assert_as_on_the_cpu(predictor, files, case.make_input())
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("precision", ["Float32", "Half", "Bfloat16"])
def test_an_engine_is_cached_and_grows(precision, tmp_path):
    def engines():
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.engine")}

    mode = inference.PrecisionType[precision]
    config = from_memory(DIGITS, max_batch_size=4, precision_mode=mode, use_static=True)
    config.set_optim_cache_dir(tmp_path)
    assert_as_on_the_cpu(inference.create_predictor(config), DIGITS, IMAGES[:3], 0.1)
    built, predictor = engines(), inference.create_predictor(config)
    assert built and engines() == built
    assert_as_on_the_cpu(predictor, DIGITS, IMAGES, 0.1)
    assert len(engines()) > len(built)


def test_a_model_runs_in_parts():
    config = from_memory(DIGITS, max_batch_size=6, min_subgraph_size=1)
    config.exp_disable_tensorrt_ops(["relu"])
    with pytest.warns(UserWarning, match="in parts"):
        predictor = inference.create_predictor(config)
    assert_as_on_the_cpu(predictor, DIGITS, IMAGES)


def test_collected_ranges_are_used(tmp_path):
    config = from_memory(DIGITS)
    config.collect_shape_range_info(tmp_path / "ranges.txt")
    predictor = inference.create_predictor(config)
    for batch in (2, 4):
        assert_as_on_the_cpu(predictor, DIGITS, IMAGES[:batch])
    config = from_memory(DIGITS)
    config.enable_tuned_tensorrt_dynamic_shape(tmp_path / "ranges.txt", False)
    predictor = inference.create_predictor(config)
    with pytest.raises(ValueError, match=r"to \[4, 1, 8, 8\] only"):
        predictor.run([IMAGES])
    assert_as_on_the_cpu(predictor, DIGITS, IMAGES[:3])
