"""In a model that live Paddle saved, gradients stop where they do when Paddle loads it."""

import numpy as np
import pytest

import yuloh
from tests.conformance.environments import run_in
from tests.conformance.fine_tune import CASES, gradients


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stops")
    run_in("paddle3", "-m", "tests.conformance.fine_tune", folder)
    return folder


@pytest.mark.parametrize("name", [case.__name__ for case in CASES])
def test_gradients_match_paddles(name, folder):
    ours = gradients(yuloh, yuloh.jit.load(folder / name))
    with np.load(folder / f"{name}.npz") as theirs:
        assert ours.keys() == {*theirs}
        for shape, gradient in ours.items():
            np.testing.assert_allclose(gradient, theirs[shape], rtol=1e-4, atol=1e-5, err_msg=shape)
