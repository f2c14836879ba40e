"""A predictor with TensorRT gives the results and errors of any other."""

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.inference import models
from tests.inference.tensorrt.configs import assert_linear, from_memory
from tests.models.cases import CASES, EXPORTS
from tests.models.published import published
from tests.models.runs import assert_recorded, assert_runs
from tests.support.records import read_records
from yuloh import inference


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
        assert_recorded(case, predictor.run([case.make_input()]))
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
    assert_runs(record, lambda inputs: predictor.run([inputs[name] for name in predictor.get_input_names()]))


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
