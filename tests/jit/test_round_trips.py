"""Whole networks go to a file and come back, as a layer and in the predictor."""

import numpy as np
import pytest

import yuloh as paddle
from tests.support.architectures import NAMES, SIZES, assert_outputs, build, outputs_of, predict


@pytest.mark.parametrize("format", ["json", "pdmodel"])
@pytest.mark.parametrize("name", NAMES)
def test_a_network_comes_back_the_same(name, format, tmp_path):
    net, specs, make_inputs = build(paddle, name)
    paddle.jit.save(net, tmp_path / "first" / "model", specs, format=format)
    loaded = paddle.jit.load(tmp_path / "first")
    paddle.jit.save(loaded, tmp_path / "again", format="json" if format == "pdmodel" else "pdmodel")
    predictor = paddle.inference.create_predictor(paddle.inference.Config(str(tmp_path)))
    assert predictor.get_input_names() == [spec.name for spec in specs]
    for sizes in SIZES[1:]:
        inputs = make_inputs(*sizes)
        expected = outputs_of(paddle, net, inputs)
        assert_outputs(outputs_of(paddle, loaded, inputs), expected)
        assert_outputs(predict(predictor, inputs), expected)


@pytest.mark.parametrize("name", ["resnet", "transformer", "lstm", "greedy_decoder"])
def test_a_loaded_network_has_the_gradients_of_its_source(name, tmp_path):
    net, specs, make_inputs = build(paddle, name)
    paddle.jit.save(net, tmp_path / "model", specs)
    loaded = paddle.jit.load(tmp_path / "model")

    def gradients(layer):
        layer.clear_gradients(False)
        outputs = paddle.utils.flatten(layer(*map(paddle.to_tensor, make_inputs(*SIZES[0]))))
        outputs[-1].square().sum().backward()
        found = [(item.name, item.grad.numpy()) for item in layer.parameters() if item.grad is not None]
        return {key: grad for key, grad in found if grad.any()}

    expected = gradients(net)
    for _ in range(3):  # replayed, then captured, then run from the capture
        got = {key.rpartition("_")[0]: grad for key, grad in gradients(loaded).items()}
        assert got.keys() == expected.keys()
        for key, grad in expected.items():
            np.testing.assert_allclose(got[key], grad, rtol=1e-3, atol=1e-4 * max(1, abs(grad).max()))
