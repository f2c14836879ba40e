"""x86-64 processors other than this one. Emulated ones share their kernel cache with the host."""

import os
import sys
from pathlib import Path

import pytest

from tests.kernels.test_assembly import TARGETS
from tests.models.published import published
from tests.models.runs import assert_recorded
from tests.platforms.oldest import oldest_python
from tests.platforms.published import smallest_case
from tests.platforms.tools import ROOT, debian, run
from tests.support.tour import assert_same_tour
from yuloh._engine.formats import load_model
from yuloh._engine.kernels import lang
from yuloh._engine.kernels.cpu import compiler
from yuloh._engine.kernels.cpu.kernel import SIGNATURE
from yuloh._engine.kernels.cpu.target import host
from yuloh._engine.runtime import Session
from yuloh._engine.runtime.cpu import CpuBackend
from yuloh._engine.runtime.cpu.planner import Launch


def emulated(cpu, python, *arguments):
    debian("qemu-user")
    done = run("qemu-x86_64", "-cpu", cpu, python, *arguments, cwd=ROOT, env={"YULOH_NUM_THREADS": 2})
    assert "reference kernels" not in done.stderr
    return done.stdout


def cached_kernels():
    return set(Path(os.environ["YULOH_CACHE_DIR"], "kernels").iterdir())


def test_text_recognition_on_nehalem_matches_paddle():
    check = ["-m", "tests.platforms.published", "ppocr_v4_rec"]
    run(sys.executable, *check, cwd=ROOT)
    assert emulated("Nehalem", sys.executable, *check) == "nehalem 4 pmaddubsw\n"


def test_training_and_the_rest_on_nehalem(tmp_path, host_tour):
    before = cached_kernels()
    emulated("Nehalem", sys.executable, "-m", "tests.support.tour", tmp_path)
    assert_same_tour(tmp_path, host_tour)
    assert {"gemm", "update", "suppress"} <= {path.name.split("-")[0] for path in cached_kernels() - before}


def test_a_processor_without_ssse3_or_sse4():
    """NumPy 2.4 needs SSE4.2, so this takes the oldest NumPy."""
    check = ["-m", "tests.platforms.published", "ppocr_v4_cls"]
    assert emulated("Opteron_G2", oldest_python(), *check).endswith(" 4 pmaddwd\n")


def test_an_emulated_haswell_is_not_taken_for_the_host():
    code = "from yuloh._engine.kernels.cpu.target import host; print(host().cpu)"
    run(sys.executable, "-c", code)
    assert emulated("Haswell", sys.executable, "-c", code) == "haswell\n"


class AlsoCompiling(CpuBackend):
    """Runs another target's tiles on this processor, and compiles each kernel for that target too."""

    def __init__(self, other):
        super().__init__(2, host()._replace(lanes=other.lanes, registers=other.registers, dot=other.dot))
        self.other, self.codes = other, {}

    def compile(self, planner, input_count, outputs):
        for step in planner.steps:
            if isinstance(step, Launch) and (key := (step.kernel, *step.variant.items())) not in self.codes:
                function = lang.define("kernel", SIGNATURE, step.kernel.body(self.other, step.variant))
                self.codes[key] = compiler.assembly(function, self.other)
        return super().compile(planner, input_count, outputs)


@pytest.mark.parametrize(
    ("model", "target", "instruction"),
    [("ppocr_v4_rec", "avx512", "%zmm"), ("ocr_cls_int8", "vnni", "vpdpbusd")],
)
def test_avx512_compiles_and_its_tiles_match_paddle(model, target, instruction):
    files = published(model)
    case, backend = smallest_case(model), AlsoCompiling(TARGETS[target])
    assert_recorded(case, Session(load_model(*files), backend=backend).run([case.make_input()]))
    assert any(instruction in code for code in backend.codes.values())
