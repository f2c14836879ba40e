"""Training resumes in live Paddle from our checkpoints, and in yuloh from Paddle's."""

import pytest

from tests.conformance.environments import run_in


def exchange(environment, folder):
    library = "yuloh" if environment == "yuloh" else "paddle"
    return run_in(environment, "-m", "tests.conformance.exchange", library, folder).splitlines()[-1]


@pytest.mark.parametrize("environment", ["paddle3", "paddle2"])  # under NumPy 2 and NumPy 1
def test_checkpoints_cross_both_ways(environment, tmp_path):
    assert exchange("yuloh", tmp_path) == "checked 0"
    assert exchange(environment, tmp_path) == "checked 3"
    assert exchange("yuloh", tmp_path) == "checked 6"
