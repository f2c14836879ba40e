"""A test that takes `package_for` runs on each kind of library."""

import shutil
import sys

import pytest

from tests.deploy.exported import export
from tests.deploy.packages import Package
from tests.inference import models
from yuloh._cli import main


@pytest.fixture(scope="session", autouse=True)
def _tools():
    """.ci/run installs the compilers, so nothing is skipped there."""
    if sys.platform != "linux":
        pytest.skip("these tests use Linux's tools")
    if not (shutil.which("cc") and shutil.which("c++")):
        pytest.skip("these tests need cc and c++")


@pytest.fixture(scope="session")
def sdk(_tools, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdk")
    assert main(["sdk", "-o", str(folder)]) == 0
    return Package(folder)


@pytest.fixture(scope="session", params=["sdk", "export"])
def package_for(request, tmp_path_factory):
    """Gives a package that runs the model in `files` on `shapes`, which are as `--shape` takes them."""
    if request.param == "export":
        return lambda files, *shapes: export(files, tmp_path_factory.mktemp("export"), *shapes)
    sdk = request.getfixturevalue("sdk")
    return lambda files, *shapes: sdk


@pytest.fixture(scope="session")
def linear_files(tmp_path_factory):
    return models.linear(tmp_path_factory.mktemp("linear"))


@pytest.fixture(scope="session")
def linear_package(package_for, linear_files):
    return package_for(linear_files, "x=2,4", "x=3,4")
