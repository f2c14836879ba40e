"""A run passes from yuloh to live Paddle and back, through checkpoints, and stays on its curve."""

import json

import numpy as np
import pytest

import yuloh
from tests.conformance.environments import run_in
from tests.conformance.resume import CASES, LATER, build
from tests.training.programs import HALFWAY, STEPS


@pytest.fixture(scope="module")
def exchange(tmp_path_factory):
    """Return the folder of checkpoints, and each run's losses from halfway when it is not interrupted."""
    root, curves = tmp_path_factory.mktemp("checkpoints"), {}
    for case in CASES:
        with yuloh.utils.unique_name.guard():
            run = build(yuloh, case)
            run.train(0, HALFWAY)
            run.save(root / case)
            curves[case] = run.train(HALFWAY, STEPS)
    run_in("paddle3", "-m", "tests.conformance.resume", root)
    return root, curves


@pytest.mark.parametrize("case", CASES)
def test_paddle_resumes_our_run(case, exchange):
    root, curves = exchange
    losses = json.loads((root / case / "losses.json").read_text())
    np.testing.assert_allclose(losses, curves[case], rtol=0, atol=1e-3)


@pytest.mark.parametrize("case", CASES)
def test_we_resume_paddles_run(case, exchange):
    root, _ = exchange
    run = build(yuloh, case)
    run.load(root / case / "later")
    losses = json.loads((root / case / "losses.json").read_text())
    np.testing.assert_allclose(run.train(LATER, STEPS), losses[LATER - HALFWAY :], rtol=0, atol=1e-3)
