"""Models that `jit.save` writes run in live Paddle, and those that Paddle's writes run here."""

import numpy as np
import pytest

import yuloh as paddle
from tests.conformance.environments import run_in
from tests.support.architectures import NAMES, SIZES, assert_outputs, build, outputs_of, predict


@pytest.fixture(scope="module", params=[("paddle3", "json"), ("paddle2", "pdmodel")], ids="-".join)
def folders(request, tmp_path_factory):
    environment, format = request.param
    ours, theirs = tmp_path_factory.mktemp("ours"), tmp_path_factory.mktemp("theirs")
    for name in NAMES:
        net, specs, _ = build(paddle, name)
        paddle.jit.save(net, ours / name / "model", specs, format=format)
    run_in(environment, "-m", "tests.conformance.models", ours, theirs)
    return ours, theirs


def stored(file):
    assert file.exists(), file.with_suffix(".txt").read_text()
    with np.load(file) as arrays:
        return list(arrays.values())


@pytest.mark.parametrize("way", ["layer", "predictor"])
@pytest.mark.parametrize("name", NAMES)
def test_paddle_runs_our_file(name, way, folders):
    net, _, make_inputs = build(paddle, name)
    for number, sizes in enumerate(SIZES):
        got = stored(folders[0] / name / f"{way}{number}.npz")
        assert_outputs(got, outputs_of(paddle, net, make_inputs(*sizes)))


@pytest.mark.parametrize("name", NAMES)
def test_we_run_paddles_file(name, folders):
    folder, make_inputs = folders[1] / name, build(paddle, name).make_inputs
    layer = paddle.jit.load(folder / "model")
    predictor = paddle.inference.create_predictor(paddle.inference.Config(str(folder)))
    for number, sizes in enumerate(SIZES):
        inputs, expected = make_inputs(*sizes), stored(folder / f"eager{number}.npz")
        assert_outputs(outputs_of(paddle, layer, inputs), expected)
        assert_outputs(predict(predictor, inputs), expected)
