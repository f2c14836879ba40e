"""The private names of Paddle's that toolkits call."""

import numpy as np
import pytest

import yuloh as paddle
from yuloh.amp.auto_cast import amp_global_state, amp_state
from yuloh.base import core, framework
from yuloh.common_ops_import import LayerHelper, check_variable_and_dtype, convert_dtype
from yuloh.io.dataloader.dataloader_iter import _DataLoaderIterBase
from yuloh.nn.layer.layers import in_declarative_mode
from yuloh.profiler.utils import switch_job_schedule_profiler

NMS = {"background_label": -1, "score_threshold": 0.1, "nms_top_k": 9, "keep_top_k": 9, "nms_threshold": 0.5}
BOXES = np.array([[[0, 0, 4, 4], [0, 0, 4, 5], [6, 6, 9, 9]]], np.float32)
SCORES = np.array([[[0.9, 0.8, 0.7]]], np.float32)
KEPT = np.array([[0, 0.9, 0, 0, 4, 4], [0, 0.7, 6, 6, 9, 9]], np.float32)


def flat(attributes):
    return [item for pair in attributes.items() for item in pair]


def test_ops_by_name_have_gradients_and_forms_in_place():
    x = paddle.to_tensor([[1.0, 2.0]], stop_gradient=False)
    paddle._C_ops.matmul(x, x, False, True).backward()
    assert x.grad.tolist() == [[2, 4]]
    filled = paddle._C_ops.full([2], 3.0, paddle.float32, paddle.CPUPlace())
    assert paddle._C_ops.scale_(filled, 2.0, 1.0, True) is filled
    assert filled.tolist() == [7, 7]
    assert not hasattr(paddle._C_ops, "no_such_op") and not hasattr(paddle._legacy_C_ops, "no_such_op")


def test_legacy_ops_take_attributes_in_pairs():
    x = paddle.to_tensor([1.0, 3.0, 2.0], stop_gradient=False)
    values, order = paddle._legacy_C_ops.argsort(x, "axis", 0, "descending", True)
    (values * paddle.arange(3.0)).sum().backward()
    assert (order.tolist(), x.grad.tolist()) == ([1, 2, 0], [2, 0, 1])
    inputs = paddle.to_tensor(BOXES), paddle.to_tensor(SCORES), None
    kept, _, counts = paddle._legacy_C_ops.multiclass_nms3(*inputs, *flat(NMS))
    np.testing.assert_array_equal(kept, KEPT)
    assert counts.tolist() == [2]
    with pytest.raises(TypeError, match="a name and a value"):
        paddle._legacy_C_ops.argsort(x, "axis")


def test_a_legacy_op_with_lists_for_outputs():
    rois, counts = paddle.to_tensor([[0.0, 0, 400, 400], [0, 0, 10, 10]]), paddle.to_tensor([2], "int32")
    levels = {"min_level": 2, "max_level": 4, "refer_level": 4, "refer_scale": 224}
    parts, restore, sizes = paddle._legacy_C_ops.distribute_fpn_proposals(rois, counts, 3, 3, *flat(levels))
    assert [len(part) for part in parts] == [int(size) for size in sizes] == [1, 0, 1]
    assert restore.flatten().tolist() == [1, 0]


class Suppressing(paddle.nn.Layer):
    def forward(self, boxes, scores):
        check_variable_and_dtype(boxes, "boxes", ["float32"], "nms")
        helper = LayerHelper("multiclass_nms3", **locals())
        kept, index = (helper.create_variable_for_type_inference(dtype) for dtype in (boxes.dtype, "int32"))
        helper.append_op(
            "multiclass_nms3", {"BBoxes": boxes, "Scores": scores}, {"Out": kept, "Index": index}, NMS
        )
        kept.stop_gradient = True
        return kept


def test_append_op_runs_and_exports(tmp_path):
    inputs = paddle.to_tensor(BOXES), paddle.to_tensor(SCORES)
    np.testing.assert_array_equal(Suppressing()(*inputs), KEPT)
    specs = [paddle.static.InputSpec([None, None, 4]), paddle.static.InputSpec([None, 1, None])]
    paddle.jit.save(Suppressing(), str(tmp_path / "nms"), specs)
    np.testing.assert_array_equal(paddle.jit.load(str(tmp_path / "nms"))(*inputs), KEPT)


def test_old_names_of_dtypes_and_modes():
    assert paddle.ones([1]).astype(core.VarDesc.VarType.FP16).dtype == paddle.float16
    assert [*map(convert_dtype, (paddle.bfloat16, np.int8))] == ["uint16", "int8"]
    assert paddle.base.libpaddle.DataType.FLOAT32 is paddle.float32
    with paddle.no_grad():
        assert not framework._dygraph_tracer()._has_grad
    assert paddle.framework._dygraph_tracer()._amp_level == paddle.core.AmpLevel.O0
    state, first = core.default_cpu_generator().get_state(), paddle.rand([2])
    core.default_cpu_generator().set_state(state)
    assert paddle.rand([2]).tolist() == first.tolist()


def test_the_package_knows_itself_and_its_commit():
    assert paddle.paddle is paddle and "paddle" not in paddle.__all__
    assert paddle.__git_commit__ == paddle.version.commit


def test_a_devices_name_becomes_a_place():
    assert paddle.device._convert_to_place("cpu") == paddle.CPUPlace()
    with pytest.raises(ValueError, match="abacus"):
        paddle.device._convert_to_place("abacus")


def test_an_old_program_can_set_its_execution_strategy():
    strategy = paddle.static.ExecutionStrategy()
    strategy.num_threads = 4
    assert strategy.num_threads == 4


def test_functions_are_in_the_modules_where_paddle_keeps_them():
    from yuloh.tensor.creation import to_tensor
    from yuloh.tensor.linalg import svd
    from yuloh.tensor.math import take

    assert (to_tensor, svd, take) == (paddle.to_tensor, paddle.linalg.svd, paddle.take)
    assert not hasattr(paddle.tensor.creation, "take")


def test_to_variable_keeps_a_tensor_and_converts_the_rest():
    x = paddle.base.dygraph.to_variable([1.5], name="given")
    assert (x.dtype, x.tolist(), x.name) == (paddle.float64, [1.5], "given")
    assert paddle.base.dygraph.to_variable(x) is x


def test_flags(monkeypatch, tmp_path):
    monkeypatch.setattr(paddle.framework._flags, "_set", {})
    paddle.set_flags({"FLAGS_cudnn_deterministic": 1, "FLAGS_enable_pir_api": False})
    assert paddle.get_flags("FLAGS_cudnn_deterministic") == {"FLAGS_cudnn_deterministic": True}
    paddle.jit.save(paddle.nn.Linear(1, 1), str(tmp_path / "old"), [paddle.static.InputSpec([1, 1])])
    assert (tmp_path / "old.pdmodel").exists()
    with pytest.raises(NotImplementedError, match="always views"):
        paddle.set_flags({"FLAGS_use_stride_kernel": False})
    with pytest.raises(ValueError, match="FLAGS_unheard_of"):
        paddle.get_flags(["FLAGS_unheard_of"])


def test_old_programs_can_index_the_array_of_a_number(monkeypatch):
    number = paddle.to_tensor(2.5)
    assert number.numpy().shape == ()
    monkeypatch.setenv("FLAGS_set_to_1d", "1")
    assert number.numpy().tolist() == [2.5]
    assert (np.array(number).shape, number.tolist(), paddle.ones([1, 2]).numpy().shape) == ((), 2.5, (1, 2))


def test_an_initializer_takes_the_block_of_its_parameter():
    weight = paddle.nn.Linear(2, 1).weight
    assert weight.block.program is paddle.static.default_main_program()
    paddle.nn.initializer.Constant(3.0)(weight, weight.block)
    assert weight.tolist() == [[3.0], [3.0]]


def test_programs_can_ask_about_mixed_precision(monkeypatch):
    monkeypatch.setattr("yuloh.amp._casting.is_available", lambda: True)
    with paddle.amp.auto_cast(level="O2", dtype="bfloat16"):
        assert amp_state()["level"] == "O2" and amp_global_state().amp_dtype == "bfloat16"
    assert amp_state() is None and amp_global_state().amp_dtype == "float32"


def test_declarative_mode_is_that_of_a_whole_capture():
    def shifted(x):
        return x + int(in_declarative_mode())

    x = paddle.zeros([1])
    assert [shifted(x).item(), paddle.jit.to_static(shifted, full_graph=True)(x).item()] == [0, 1]


def test_a_pass_over_a_loader_knows_its_dataset_and_sampler():
    batches = iter(paddle.io.DataLoader(dataset := [1, 2, 3], batch_size=2))
    assert isinstance(batches, _DataLoaderIterBase)
    assert batches._dataset is dataset and batches._batch_sampler.batch_size == 2


def test_tracing_a_static_pipeline_is_refused_once_it_is_due():
    switch_job_schedule_profiler(None, 0, -1, -1)
    with pytest.raises(NotImplementedError, match="no static pipeline"):
        switch_job_schedule_profiler(None, 2, 2, 4)
