"""The NEON kernels under qemu-aarch64, on a processor with the dot-product extension and on one without."""

import pytest

from tests.platforms.arm import HOST_COMPILER, arm_python
from tests.platforms.tools import ROOT, run
from tests.support.tour import assert_same_tour

PLAIN, WITH_DOT = "cortex-a72", "neoverse-n1"


def emulated(cpu, *arguments, **variables):
    variables |= {"QEMU_CPU": cpu, "PYTHONPATH": ROOT / "src", "YULOH_NUM_THREADS": 2}
    done = run(arm_python(), *arguments, cwd=ROOT, env=variables, timeout=3600)
    assert "reference kernels" not in done.stdout + done.stderr
    return done.stdout


def assert_tests_pass(cpu, *selection, **variables):
    options = ["-q", "-p", "no:cacheprovider", "-p", "tests.platforms.host_compiler"]
    variables["YULOH_TEST_HOST_COMPILER"] = HOST_COMPILER
    print(report := emulated(cpu, "-m", "pytest", *options, *selection, **variables))
    assert " passed" in report


def test_kernel_tests():
    """Checks of other targets' assembly are left to the host."""
    names = "random_shapes", "scans", "boxes", "selection", "random_draws", "language", "threads"
    files = [f"tests/kernels/test_{name}.py" for name in names]
    assert_tests_pass(PLAIN, *files, "-k", "not target", YULOH_TEST_SEEDS=3)


@pytest.mark.parametrize(("cpu", "seeds"), [(WITH_DOT, 12), (PLAIN, 4)])
def test_int8_kernel_tests(cpu, seeds):
    selection = "tests/kernels/test_int8.py", "-k", "not target and not winograd"
    assert_tests_pass(cpu, *selection, YULOH_TEST_SEEDS=seeds, YULOH_TEST_DOTS="sdot")


@pytest.mark.parametrize("cpu", [WITH_DOT, PLAIN])
def test_a_quantised_model_matches_paddle(cpu):
    assert_tests_pass(cpu, "tests/models/test_published.py", "-k", "ocr_cls_int8-2x and tuned")


def test_inference_with_arms_own_llvm_matches_paddle():
    assert emulated(WITH_DOT, "-m", "tests.platforms.published", "ppocr_v4_cls").endswith(" 4 sdot\n")


def test_training_and_the_rest_with_arms_own_llvm(tmp_path, host_tour):
    emulated(PLAIN, "-m", "tests.support.tour", tmp_path)
    assert_same_tour(tmp_path, host_tour)
