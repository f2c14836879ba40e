"""The C++ interface, on each kind of library."""

import pytest

from tests.deploy.packages import PROGRAMS, run_bare


@pytest.mark.parametrize("scenario", ["surface", "older", "errors", "threads", "exit"])
def test_scenario(linear_package, linear_files, scenario):
    assert run_bare(linear_package.build(PROGRAMS / "wrapper.cc"), scenario, *linear_files) == "done\n"
