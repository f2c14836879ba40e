"""The examples, built as users build them, against Paddle's recorded results."""

import os
import shutil

import numpy as np
import pytest

from tests.deploy.packages import EXAMPLES, Package, run, run_bare
from tests.models.cases import CASES, RECORDS
from tests.models.published import published
from tests.models.summary import assert_matches
from tests.support.records import read_records

CPP_BUILDS = [
    (f"-D_GLIBCXX_USE_CXX11_ABI={abi}", *level) for abi in (0, 1) for level in (("-O0", "-g"), ("-O2",))
]
LINEAR_REPORT = "y has shape 2 3\nIts largest value is at 2\n"


# One test makes all the builds, so that a model's kernels are compiled once however tests are shared out.
def test_examples_match_paddle_on_ppocr(package_for, tmp_path):
    case = next(case for case in CASES if case.id == "ppocr_v4_rec-1x3x48x203")
    files = published(case.model)
    record, shape = read_records(RECORDS)[case.id], ",".join(map(str, case.shape))
    package = package_for(files, f"{record['input_name']}={shape}")
    case.make_input().tofile(tmp_path / "input.bin")
    programs = [package.build(EXAMPLES / "infer.cc", *flags) for flags in CPP_BUILDS]
    for program in [*programs, package.build(EXAMPLES / "infer.c")]:
        output = tmp_path / f"{program.name}.bin"
        report = run_bare(program, *files, shape, tmp_path / "input.bin", output)
        sizes = [*map(int, report.splitlines()[0].split(" has shape ")[1].split())]
        result = np.fromfile(output, np.float32).reshape(sizes)
        assert_matches(result, record["outputs"][0], case.tolerance, program.name)


@pytest.fixture
def moved_package(linear_package, tmp_path):
    for name in ("include", "lib"):
        shutil.copytree(linear_package.folder / name, tmp_path / "moved" / name)
    return Package(tmp_path / "moved")


@pytest.mark.skipif(not shutil.which("cmake"), reason="needs cmake")
def test_cmake_builds_the_examples(moved_package, linear_files, tmp_path):
    run("cmake", "-S", EXAMPLES, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={moved_package.folder}")
    run("cmake", "--build", tmp_path / "build")
    for program in (tmp_path / "build" / "infer_c", tmp_path / "build" / "infer_cpp"):
        assert str(moved_package.library) in run("ldd", program)
        assert run_bare(program, *linear_files, "2,4") == LINEAR_REPORT
        assert "'x'" in run_bare(program, *linear_files, "8", status=1)


@pytest.mark.skipif(not shutil.which("pkg-config"), reason="needs pkg-config")
def test_pkg_config_builds_an_example(moved_package, linear_files, tmp_path):
    environment = {**os.environ, "PKG_CONFIG_PATH": str(moved_package.folder / "lib" / "pkgconfig")}
    flags = run("pkg-config", "--cflags", "--libs", "paddle_inference_c", env=environment).split()
    run("cc", EXAMPLES / "infer.c", *flags, "-o", tmp_path / "infer")
    assert run_bare(tmp_path / "infer", *linear_files, "2,4") == LINEAR_REPORT


def test_a_command_written_for_paddles_package_builds_an_example(linear_package, linear_files, tmp_path):
    root = linear_package.folder / "paddle"
    flags = [f"-I{root}/include", f"-L{root}/lib", f"-Wl,-rpath,{root}/lib", "-lpaddle_inference"]
    run("cc", EXAMPLES / "infer.c", *flags, "-o", tmp_path / "infer")
    assert run_bare(tmp_path / "infer", *linear_files, "2,4") == LINEAR_REPORT
