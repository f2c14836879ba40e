"""Models that are quantised here run in live Paddle's predictor."""

import subprocess

import numpy as np
import pytest

import yuloh as paddle
from tests.api.test_quantising import MODELS, images
from tests.conformance.cache import ROOT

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
    command = [ROOT / ".envs/paddle3/bin/python", "-W", "ignore", "-c", PREDICT, tmp_path]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert run.returncode == 0, run.stderr[-4000:]
    np.testing.assert_allclose(np.load(tmp_path / "y.npy"), model(x).numpy(), atol=1e-4)
