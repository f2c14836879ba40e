"""Exports that need care, in every format. tests/conformance runs the same ones in real Paddle."""

import numpy as np
import pytest

import yuloh as paddle
from tests.formats.traced import FUNCTIONS, INPUTS, SPEC
from tests.jit.exporting import every_format, exported, outputs_of
from tests.support.compare import assert_same
from yuloh.nn import functional as F
from yuloh.tensor._ops import C


@every_format
@pytest.mark.parametrize("function", FUNCTIONS)
def test_an_export_gives_what_its_function_does(function, format, tmp_path):
    run = exported(function, format, tmp_path)
    for x in INPUTS:
        for got, expected in zip(run(x), outputs_of(function, x), strict=True):
            assert_same(got, expected, 1e-5)


@every_format
def test_squeezing_an_open_size_fails_unless_it_is_one(format, tmp_path):
    run = exported(lambda x: x.squeeze(1), format, tmp_path)
    np.testing.assert_array_equal(run(INPUTS[0][:, :1])[0], INPUTS[0][:, 0])
    with pytest.raises(Exception, match=r"(?i)reshape"):
        run(INPUTS[0])


def test_a_converted_squeeze_fails_too(tmp_path):
    paddle.jit.save(lambda x: C.squeeze(x, [1]), tmp_path / "old", SPEC, format="pdmodel")
    paddle.jit.save(paddle.jit.load(tmp_path / "old"), tmp_path / "new")
    with pytest.raises(ValueError, match="reshape"):
        paddle.jit.load(tmp_path / "new")(INPUTS[0])


def test_a_nan_that_must_be_an_attribute_is_refused(tmp_path):
    def pad(x):
        return F.pad(x, [0, x.shape[0]], value=float("nan"))

    with pytest.raises(NotImplementedError, match=r"pad3d \(its pad_value is NaN\)"):
        paddle.jit.save(pad, tmp_path / "model", SPEC)


def test_a_model_without_parameters_has_no_params_file(tmp_path):
    prefix, params = tmp_path / "model", tmp_path / "model.pdiparams"
    paddle.jit.save(paddle.nn.Linear(4, 2), prefix, SPEC)
    paddle.jit.save(paddle.nn.Tanh(), prefix, SPEC)
    assert not params.exists()
    for _ in ("none", "an empty one"):
        assert_same(paddle.jit.load(prefix)(INPUTS[0]).numpy(), np.tanh(INPUTS[0]), 1e-6)
        config = paddle.inference.Config(f"{prefix}.json", str(params))
        assert paddle.inference.create_predictor(config).get_input_names() == ["x"]
        params.touch()


@pytest.mark.filterwarnings("error")
def test_a_weight_that_each_call_computes_is_no_change_of_state(tmp_path):
    layer = paddle.nn.utils.weight_norm(paddle.nn.Linear(4, 2))
    assert_same(exported(layer, "json", tmp_path)(INPUTS[0])[0], outputs_of(layer, INPUTS[0])[0], 1e-5)


def test_a_loaded_layer_gives_its_program(tmp_path):
    paddle.jit.save(paddle.nn.Linear(4, 2), tmp_path / "model", SPEC)
    layer = paddle.jit.load(tmp_path / "model")
    layer.param_0.set_value(np.float32([3, 4]))
    program = layer.program()
    (got,) = paddle.static.Executor().run(program, {"x": INPUTS[0]}, program.fetch_targets)
    assert_same(got, layer(INPUTS[0]).numpy(), 1e-5)
    with pytest.raises(ValueError, match="no method 'other'"):
        layer.program("other")


@every_format
def test_a_number_on_one_path_joins_a_vector_of_one_on_another(format, tmp_path):
    def count(x):
        found = paddle.ones([1]) if x.sum() > 0 else x.max()
        return paddle.concat([found, found])

    with pytest.warns(UserWarning, match=r"shape \[1\] on both"):
        run = exported(count, format, tmp_path)
    for x in (np.abs(INPUTS[0]), -np.abs(INPUTS[0])):
        assert_same(run(x)[0], outputs_of(count, x)[0], 0)


def asserts_at_once(x):
    assert x.min() > 0
    return x + 1


def asserts_in_a_branch(x):
    if x.size > 0 and x.max() < 100:
        assert x.min() > 0
    return x + 1


def asserts_in_a_loop(x):
    for row in x:
        assert row.min() > 0
    return x + 1


@pytest.mark.parametrize("format", ["json", "pdmodel"])
@pytest.mark.parametrize("function", [asserts_at_once, asserts_in_a_branch, asserts_in_a_loop])
def test_a_saved_model_keeps_its_asserts(function, format, tmp_path):
    run, x = exported(function, format, tmp_path), np.abs(INPUTS[0]) + 1
    assert_same(run(x)[0], x + 1, 0)
    with pytest.raises(ValueError, match="assert"):
        run(-x)
