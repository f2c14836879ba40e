"""Whole graphs: their names, shapes, control flow and opsets, and what is refused."""

import numpy as np
import onnx
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.onnx_export.running import graph_of, op_types, opset_of, session_of, shapes_of
from tests.support.compare import assert_same
from yuloh._engine.base.errors import ExportError
from yuloh._engine.formats.onnx import encode_onnx, save_onnx, writing
from yuloh._engine.ir import Port, ops
from yuloh._engine.runtime import Session

ROWS = ((-1, 3), "float32")
X = np.arange(6, dtype=np.float32).reshape(2, 3)


def test_outputs_may_be_inputs_constants_and_repeats():
    def outputs(builder, x, unused):
        doubled = x * builder.constant(np.full(3, 2, np.float32), "weight")
        return x, x, doubled, doubled, builder.constant(np.array(7)), ops.sum(x)

    graph = graph_of(outputs, x=ROWS, unused=((), "int64"))
    graph.outputs[:4] = [Port("x", 0), Port("copy", 1), Port("y", 2), Port("y", 3)]
    data = encode_onnx(graph)
    results = session_of(data)({"x": X, "unused": np.array(0)})
    for result, expected in zip(results, [X, X, 2 * X, 2 * X, np.array(7), X.sum()], strict=True):
        assert_array_equal(result, expected, strict=True)
    written = onnx.load_from_string(data).graph
    assert shapes_of(written.input) == {"x": ["x_dim0", 3], "unused": []}
    assert [port.name for port in written.output][:3] == ["x", "copy", "y"]
    assert shapes_of(written.output)["y"] == ["x_dim0", 3]
    assert "weight" in [tensor.name for tensor in written.initializer]


@pytest.mark.parametrize("limit", [0, 1, 40])
def test_a_loop_value_may_grow(limit):
    def grow(builder, x, limit):
        def body(rows):
            longer = ops.concat([rows, ops.scale(rows, 1, 1)], 0)
            return ops.sum(longer) < limit, longer

        return builder.loop(limit > 0, [x], body)

    graph, feeds = (
        graph_of(grow, x=((2, 3), "float32"), limit=((), "float32")),
        [X, np.array(limit, np.float32)],
    )
    (result,) = session_of(encode_onnx(graph, 11))(dict(zip(["x", "limit"], feeds, strict=True)))
    assert_array_equal(result, Session(graph, reference=True).run(feeds)[0], strict=True)


@pytest.mark.parametrize("threshold", [0.3, 2.0], ids=["some", "none"])
def test_nms_at_other_batch_sizes(threshold):
    def detect(builder, boxes, scores):
        rows, _, counts = ops.multiclass_nms3(boxes, scores, None, threshold, 20, 9, 0.4)
        decayed = ops.matrix_nms(boxes, scores, threshold, 20, 9, 0.2)
        return ops.mark_no_detections(rows, counts)[0], counts, *decayed

    graph = graph_of(detect, boxes=((-1, -1, 4), "float32"), scores=((-1, 3, -1), "float32"))
    run, random = session_of(encode_onnx(graph)), np.random.RandomState(0)
    for images, count in [(1, 5), (3, 50)]:
        near, scores = random.rand(images, count, 2), random.rand(images, 3, count).astype(np.float32)
        boxes = np.concatenate([near, near + 0.5], 2).astype(np.float32)
        expected = Session(graph, reference=True).run([boxes, scores])
        for result, wanted in zip(run({"boxes": boxes, "scores": scores}), expected, strict=True):
            assert_same(result, wanted)


def test_branches_of_different_ranks_are_refused():
    graph = graph_of(
        lambda builder, x: builder.branch(ops.sum(x) > 0, lambda: [x], lambda: [ops.sum(x)]), x=ROWS
    )
    with pytest.raises(ExportError, match=r"if \(when a value's rank or dtype depends on the path"):
        encode_onnx(graph)


def test_quantised_pairs_stay_whole():
    def layer(builder, x):
        scale, scales, zero = np.array([5], np.float32), np.array([1, 2], np.float32), np.zeros(1, np.float32)
        levels = ops.quantize_linear(x, scale, zero, quant_axis=-1)[0]
        weight = ops.dequantize_linear(X.T * 20, scales, zero, quant_axis=1)[0]
        return [ops.dequantize_linear(levels, scale, zero, quant_axis=-1)[0] @ weight]

    graph = graph_of(layer, x=ROWS)
    data = encode_onnx(graph)
    assert sorted(op_types(data)) == ["DequantizeLinear", "DequantizeLinear", "MatMul", "QuantizeLinear"]
    assert_allclose(session_of(data)({"x": X})[0], Session(graph, reference=True).run([X])[0], rtol=1e-5)


def test_random_draws_have_their_distributions():
    def draws(builder, x):
        weights = np.array([[1, 3]], np.float32)
        return [
            ops.uniform(x.shape, "float32", 2, 4),
            ops.gaussian(x.shape, 1, 2, 0, "float32"),
            ops.randint(2, 5, x.shape),
            ops.dropout(x, None, 0.2, False, "upscale_in_train")[0],
            ops.bernoulli(x * 0.25),
            ops.multinomial(weights, 30000, True),
            ops.multinomial(ops.expand(weights, (x.size, 2)), 1, False),
        ]

    results = session_of(encode_onnx(graph_of(draws, x=ROWS)))({"x": np.ones((10000, 3), np.float32)})
    assert_allclose([result.mean() for result in results], [3, 1, 3, 1, 0.25, 0.75, 0.75], atol=0.08)
    assert_allclose([result.var() for result in results], [1 / 3, 4, 2 / 3, 0.25, *[3 / 16] * 3], rtol=0.1)


def test_opset_is_raised_only_when_needed():
    graph = graph_of(lambda builder, x: [ops.bitwise_xor(x, x + 1)], x=((-1,), "int32"))
    with pytest.warns(
        UserWarning, match="opset 18 is used instead of 13, because the model needs its BitwiseXor"
    ):
        assert opset_of(encode_onnx(graph, 13)) == 18
    with pytest.raises(ValueError, match="opset 99 cannot be written"):
        encode_onnx(graph, 99)
    assert opset_of(encode_onnx(graph, 20)) == 20


def test_a_failed_export_leaves_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "model.onnx"
    path.write_bytes(b"old")
    with pytest.raises(ExportError, match=r"ONNX cannot express: erfinv, lgamma\."):
        save_onnx(graph_of(lambda builder, x: [ops.lgamma(ops.erfinv(x))], x=ROWS), path)
    monkeypatch.setattr(writing, "SIZE_LIMIT", 20)
    with pytest.raises(ValueError, match="holds less than 2 GiB"):
        save_onnx(graph_of(lambda builder, x: [x @ X.T], x=ROWS), path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
