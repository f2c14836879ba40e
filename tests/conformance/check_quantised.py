"""Models that are quantised here run in live Paddle's predictor."""

import numpy as np
import pytest

import yuloh as paddle
from tests.api.test_quantising import MODELS, images
from tests.conformance.environments import run_in

PREDICT = """
import sys, numpy
from tests.support.predictors import paddle_predictor, run_paddle
predictor = paddle_predictor(f"{sys.argv[1]}/model.json", f"{sys.argv[1]}/model.pdiparams")
feeds = {predictor.get_input_names()[0]: numpy.load(f"{sys.argv[1]}/x.npy")}
numpy.save(f"{sys.argv[1]}/y.npy", run_paddle(predictor, feeds)[0])
"""


@pytest.mark.parametrize("name", MODELS)
def test_paddle_runs_our_quantised_model(name, tmp_path):
    model, x = MODELS[name](), images()
    paddle.jit.save(model, str(tmp_path / "model"), [paddle.static.InputSpec([None, *x.shape[1:]])])
    np.save(tmp_path / "x.npy", x.numpy())
    run_in("paddle3", "-c", PREDICT, tmp_path)
    np.testing.assert_allclose(np.load(tmp_path / "y.npy"), model(x).numpy(), atol=1e-4)
