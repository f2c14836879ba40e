"""TensorRT checks no index, so the host checks those that follow from a model's inputs."""

import numpy as np
import pytest

import yuloh as paddle
from yuloh import inference
from yuloh.nn import functional as F

TABLE = np.arange(15, dtype=np.float32).reshape(5, 3)
# A function of the table and five indices, an index that is in range, and one that is not.
CASES = {
    "embedding": (lambda table, ids: F.embedding(ids, table), 4, -1),
    "weight": (lambda table, ids: F.embedding(ids, paddle.to_tensor(TABLE)) + table, 4, -1),
    "padded embedding": (lambda table, ids: F.embedding(ids, table, padding_idx=2), 2, 5),
    "computed embedding": (lambda table, ids: F.embedding((ids + 1).reshape([1, 5]), table), -1, -2),
    "gather": (lambda table, ids: paddle.gather(table, ids, axis=1), -3, 3),
    "index_select": (lambda table, ids: paddle.index_select(table, ids), -5, -6),
    "index_add": (lambda table, ids: paddle.index_add(table, ids, 0, table), 4, 5),
    "index_sample": (lambda table, ids: paddle.index_sample(table, ids.unsqueeze(1)), 2, -1),
    "scatter": (lambda table, ids: paddle.scatter(table, ids, table, overwrite=False), 4, 5),
    "take_along_axis": (lambda table, ids: paddle.take_along_axis(table, ids.unsqueeze(1), 1), 2, 3),
    "one_hot": (lambda table, ids: F.one_hot(ids, 5) @ table, 4, 5),
}


@pytest.mark.parametrize("name", CASES)
def test_an_index_out_of_range_is_an_error_and_the_next_run_works(runtime, tmp_path, name):
    function, inside, outside = CASES[name]
    spec = [paddle.static.InputSpec([5, 3], "float32"), paddle.static.InputSpec([5], "int64")]
    paddle.jit.save(paddle.jit.to_static(function, input_spec=spec), str(tmp_path / "m"))
    config = inference.Config(str(tmp_path / "m"))
    config.enable_use_gpu(100, 0)
    config.enable_tensorrt_engine()
    predictor = inference.create_predictor(config)
    with pytest.raises(ValueError, match=r"index -?\d is out of range. It must be in \["):
        predictor.run([TABLE, np.array([0, 1, outside, 0, 1])])
    ids = np.array([0, 1, inside, 0, 1])
    expected = function(paddle.to_tensor(TABLE), paddle.to_tensor(ids))
    np.testing.assert_array_equal(predictor.run([TABLE, ids])[0], expected)
