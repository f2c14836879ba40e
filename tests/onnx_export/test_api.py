"""`paddle.onnx.export`, against the same layers run eagerly."""

import io
import warnings

import numpy as np
import onnx
import pytest

import yuloh as paddle
from tests.onnx_export.running import op_types, opset_of, session_of
from tests.support.architectures import NAMES, SIZES, build
from tests.support.compare import assert_same
from yuloh.jit._input_spec import InputSpec
from yuloh.utils._nests import flatten

WHOLE_OPS = {
    "resnet": {"Conv", "BatchNormalization", "MaxPool", "GlobalAveragePool"},
    "mobilenet_v3": {"HardSwish", "HardSigmoid"},
    "transformer": {"LayerNormalization", "Softmax"},
    "lstm": {"LSTM"},
    "greedy_decoder": {"Loop"},
}
ROWS = [InputSpec([None, 4], "float32", "x")]


def check(function, data, specs, inputs):
    outputs = session_of(data)({spec.name: array for spec, array in zip(specs, inputs, strict=True)})
    with paddle.no_grad():
        expected = flatten(function(*map(paddle.to_tensor, inputs)))
    for output, tensor in zip(outputs, expected, strict=True):
        assert_same(output, tensor.numpy(), 1e-4)


@pytest.mark.parametrize("name", NAMES)
def test_architecture_matches_at_other_sizes(name):
    net, specs, make_inputs = build(paddle, name)
    newer, oldest = (paddle.onnx.export(net, None, specs, opset) for opset in (17, 11))
    assert WHOLE_OPS[name] <= set(op_types(newer)) and opset_of(oldest) == 11
    for sizes in SIZES:
        for data in (newer, oldest):
            check(net, data, specs, make_inputs(*sizes))


def test_a_list_filled_in_a_loop_and_a_branch():
    def running_sums(x):
        rows, total = [], paddle.zeros([4])
        for index in range(paddle.shape(x)[0]):
            if x[index].sum() > 0:
                total = total + x[index]
            rows.append(total)
        return paddle.stack(rows)

    data = paddle.onnx.export(running_sums, None, ROWS)
    for count in (1, 6):
        check(running_sums, data, ROWS, [np.random.RandomState(0).randn(count, 4).astype("float32")])


def test_maxout_of_many_groups_with_open_sizes():
    net, specs = paddle.nn.Maxout(65), [InputSpec([None, 130, None, None], "float32", "x")]
    x = np.random.RandomState(0).randn(2, 130, 3, 2).astype("float32")
    check(net, paddle.onnx.export(net, None, specs), specs, [x])


def test_prefix_stream_and_bytes_agree(tmp_path):
    net, stream = paddle.nn.Linear(4, 2), io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        data = paddle.onnx.export(net, None, ROWS)
    assert paddle.onnx.export(net, str(tmp_path / "new" / "net.v1"), ROWS) is None
    paddle.onnx.export(net, stream, ROWS)
    assert (tmp_path / "new" / "net.v1.onnx").read_bytes() == stream.getvalue() == data


def test_specs_come_from_to_static_or_a_loaded_model(tmp_path):
    net = paddle.jit.to_static(paddle.nn.Linear(4, 2), input_spec=ROWS)
    paddle.jit.save(net, str(tmp_path / "net"))
    for layer in (net, paddle.jit.load(str(tmp_path / "net"))):
        data = paddle.onnx.export(layer, None, output_names=["scores"])
        assert [port.name for port in onnx.load_from_string(data).graph.output] == ["scores"]
        check(layer, data, ROWS, [np.ones((3, 4), "float32")])


def test_a_stated_opset_of_9_warns():
    with pytest.warns(UserWarning, match="opset 11 is used instead of 9") as notes:
        assert opset_of(paddle.onnx.export(paddle.nn.ReLU(), None, ROWS, opset_version=9)) == 11
    assert notes[0].filename == __file__


def test_bad_arguments_are_named(tmp_path):
    with pytest.raises(ValueError, match="must end in a prefix"):
        paddle.onnx.export(paddle.nn.ReLU(), f"{tmp_path}/", ROWS)
    with pytest.raises(ValueError, match="but got enable_checker"):
        paddle.onnx.export(paddle.nn.ReLU(), None, ROWS, enable_checker=True)
    with pytest.raises(TypeError, match="not int"):
        paddle.onnx.export(paddle.nn.ReLU(), 3, ROWS)
