"""macOS cannot be emulated, but the machine code that yuloh generates for it can be run."""

import sys

import pytest

from tests.platforms.arm import HOST_COMPILER, arm_python
from tests.platforms.tools import ROOT, run
from tests.support import tour

LIKE_APPLE_SILICON = "max,sve=off,sme=off,pauth=off"  # its kernels use SHA-3's three-way XOR


@pytest.mark.parametrize("processor", ["x86_64", "arm64"])
def test_mach_o_kernels_load_and_give_what_ours_give(processor, host_tour, tmp_path):
    python = arm_python() if processor == "arm64" else sys.executable
    settings = {"PYTHONPATH": ROOT / "src", "YULOH_NUM_THREADS": 2, "QEMU_CPU": LIKE_APPLE_SILICON}
    settings["YULOH_TEST_HOST_COMPILER"] = HOST_COMPILER
    done = run(python, "-m", "tests.platforms.mach_o", tmp_path, cwd=ROOT, env=settings)
    loaded = {line.rpartition("_")[0] for line in done.stderr.splitlines()}
    assert {"gemm", "int8_gemm", "start", "lead", "work"} <= loaded
    tour.assert_same_tour(tmp_path, host_tour)
