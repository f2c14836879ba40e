"""The wheel on Windows, as far as Wine can show it."""

import os
import re
import shutil

import pytest

from tests.models.cases import OCR_FOLDERS, model_files
from tests.platforms import wine
from tests.platforms.tools import ROOT
from tests.platforms.wine import windows_path
from tests.support import tour


@pytest.fixture(scope="module")
def windows():
    with wine.machine() as machine:
        yield machine


@pytest.fixture(scope="module")
def installed(windows, tmp_path_factory):
    """Return a function that runs one of the environment's programs, by default in the repository."""
    scripts, scratch = wine.install_yuloh(windows), tmp_path_factory.mktemp("windows")
    settings = {
        "PYTHONPYCACHEPREFIX": windows_path(scripts.parent / "bytecode"),
        "YULOH_CACHE_DIR": windows_path(scratch / "cache"),
        "YULOH_NUM_THREADS": "2",
        "YULOH_TEST_RAPIDOCR": windows_path(model_files("ppocr_v4_cls")[0].parents[2]),
    }
    if models := os.environ.get("YULOH_TEST_MODELS"):
        settings["YULOH_TEST_MODELS"] = windows_path(models)

    def run(program, *arguments, cwd=ROOT, **variables):
        return windows.run(scripts / f"{program}.exe", *arguments, cwd=cwd, env=settings | variables)

    return run


def test_the_wheel_is_what_runs_and_its_kernels_are_native(installed):
    code = (
        "import yuloh, yuloh._engine.kernels.cpu.native as n; print(yuloh.__file__, n.obstacle(), n.host())"
    )
    assert re.search(r"site-packages.yuloh.* None .*windows", installed("python", "-c", code).stdout)


def test_pp_ocr_matches_paddle_on_two_threads(installed):
    done = installed("yuloh", "exec", "-m", "tests.platforms.windows_ocr")
    assert set(done.stdout.split()) == set(OCR_FOLDERS)


def test_inference_training_and_tools_give_what_they_give_here(installed, host_tour, tmp_path):
    installed("python", "-m", "tests.support.tour", windows_path(tmp_path / "windows"))
    tour.assert_same_tour(tmp_path / "windows", host_tour)


def test_names_outside_the_code_page(installed, tmp_path):
    """Output to a pipe is in code page 1252, which has none of these letters."""
    shutil.copytree(tour.DIGITS / "model", tmp_path / "模型")
    local = {"cwd": tmp_path, "LC_ALL": "C.UTF-8", "YULOH_CACHE_DIR": windows_path(tmp_path / "缓存")}
    assert "\\u8f93\\u51fa" in installed("yuloh", "convert", "模型", "-o", "输出/net", **local).stdout
    installed("yuloh", "run", "输出", "--random", "-o", "结果.npz", **local)
    assert (tmp_path / "结果.npz").exists() and list(tmp_path.glob("缓存/kernels/*.bin"))


def test_the_cache_is_in_the_users_local_data(installed):
    code = "import yuloh._engine.base.folders as folders; print(folders.cache_dir())"
    folder = installed("python", "-c", code, YULOH_CACHE_DIR=None).stdout.strip()
    assert folder.endswith(r"AppData\Local\yuloh\Cache")


@pytest.mark.parametrize(
    "tests",
    [
        "data/test_spawned_workers.py",
        "alias/test_alias.py",
        "kernels/test_threads.py kernels/test_systems.py kernels/test_compiling.py kernels/test_cache.py",
        "formats/test_saving.py checkpoints inference/test_start_up.py",
        "api/test_recorded.py",
        "training/test_curves.py",
    ],
)
def test_the_ordinary_tests_pass(installed, tests):
    paths = [f"tests/{name}" for name in tests.split()]
    assert " passed" in installed("python", "-m", "pytest", "-q", "-p", "no:cacheprovider", *paths).stdout
