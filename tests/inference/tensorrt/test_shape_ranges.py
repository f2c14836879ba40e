"""The ranges that an engine is built for: given, collected, or grown as it runs."""

import numpy as np
import pytest

import yuloh
from tests.inference.surface import DIGITS, SHAPE_RANGES, collect_shape_ranges
from tests.inference.tensorrt.configs import assert_linear, from_memory, ranged
from tests.inference.tensorrt.provider import CUDA, TENSORRT
from yuloh import inference

IN_PARTS = "FAIL : Following input(s) has no associated shape profiles provided: conv.3"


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
