import sys

import pytest

from tests.platforms.tools import ROOT, run


@pytest.fixture(scope="session")
def host_tour(tmp_path_factory):
    """The results of the tour on this processor, whose kernels are then in the run's cache."""
    folder = tmp_path_factory.mktemp("tour")
    run(sys.executable, "-m", "tests.support.tour", folder, cwd=ROOT)
    return folder
