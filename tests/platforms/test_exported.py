"""An exported library on other processors, and on an old C library."""

import re

import numpy as np
import pytest

from tests.deploy.exported import export
from tests.deploy.packages import EXAMPLES, PROGRAMS
from tests.deploy.packages import run as run_for_status
from tests.models.cases import CASES, RECORDS
from tests.models.published import published
from tests.models.summary import assert_matches
from tests.platforms.tools import conda, debian, run
from tests.support.records import read_records

FLOAT, INT8 = "ppocr_v4_cls-3x3x48x192", "ocr_cls_int8-2x3x32x100"
NEHALEM = ["qemu-x86_64", "-cpu", "Nehalem"]


class Example:
    """The C example, linked to a published model's library."""

    def __init__(self, case_id, folder, target, compiler=("cc",)):
        self.case = next(case for case in CASES if case.id == case_id)
        self.files, self.folder, self.compiler = published(self.case.model), folder, compiler
        self.library = export(self.files, folder, self.case.shape, target=target).library
        self.command = [self.link(EXAMPLES / "infer.c"), *self.files, ",".join(map(str, self.case.shape))]

    def link(self, source):
        program, paths = self.folder / source.stem, ["-I", self.folder / "include", self.library]
        run(*self.compiler, source, *paths, f"-Wl,-rpath,{self.library.parent}", "-o", program)
        return program

    def check(self, *launcher):
        given, result = self.folder / "input.bin", self.folder / "output.bin"
        self.case.make_input().tofile(given)
        run(*launcher, *self.command, given, result, env={"YULOH_NUM_THREADS": 2})
        (summary,) = read_records(RECORDS)[self.case.id]["outputs"]
        output = np.fromfile(result, np.float32).reshape(summary["shape"])
        assert_matches(output, summary, self.case.tolerance, self.case.id)

    def refusal(self, *launcher):
        return run_for_status(*launcher, *self.command, status=1)


@pytest.fixture(autouse=True)
def _tools(monkeypatch):
    monkeypatch.delenv("CC", raising=False)
    debian("gcc", "libc6-dev", "qemu-user", "gcc-aarch64-linux-gnu", "libc6-dev-arm64-cross")


def arm(cpu):
    return ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-cpu", cpu]


def test_aarch64_matches_paddle(tmp_path):
    Example(FLOAT, tmp_path, "aarch64", ["aarch64-linux-gnu-gcc"]).check(*arm("cortex-a53"))


def test_arms_dot_product_is_used_or_missed(tmp_path):
    example = Example(INT8, tmp_path, "aarch64-dotprod", ["aarch64-linux-gnu-gcc"])
    assert "sdot" in run("aarch64-linux-gnu-objdump", "--disassemble", example.library).stdout
    example.check(*arm("neoverse-n1"))
    assert "this processor lacks dotprod" in example.refusal(*arm("cortex-a53"))


@pytest.mark.parametrize(("target", "cpu"), [("x86-64", "Opteron_G2"), ("x86-64-v2", "Nehalem")])
@pytest.mark.parametrize("case_id", [FLOAT, INT8])
def test_an_old_level_runs_on_an_old_processor(tmp_path, target, cpu, case_id):
    Example(case_id, tmp_path, target).check("qemu-x86_64", "-cpu", cpu)


def test_missing_instructions_are_named(tmp_path):
    example = Example(FLOAT, tmp_path, "x86-64-v3")
    assert "target x86-64-v3, but this processor lacks avx, avx2, fma" in example.refusal(*NEHALEM)
    assert "operating system has not enabled avx" in example.refusal("qemu-x86_64", "-cpu", "Haswell,-xsave")
    example.check("qemu-x86_64", "-cpu", "Haswell")


def test_avx512_is_compiled_and_missed(tmp_path):
    example = Example(FLOAT, tmp_path, "x86-64-v4")
    assert "%zmm" in run("objdump", "--disassemble", example.library).stdout
    assert "this processor lacks avx512f, " in example.refusal("qemu-x86_64", "-cpu", "Haswell")


def test_it_links_against_glibc_2_17_and_runs_there(tmp_path, monkeypatch):
    root = conda("sysroot-2.17", "sysroot_linux-64=2.17") / "x86_64-conda-linux-gnu" / "sysroot"
    compiler = ["cc", f"--sysroot={root}", f"-B{root}/usr/lib64", f"-L{root}/lib64"]
    monkeypatch.setenv("CC", " ".join(compiler))
    example = Example(FLOAT, tmp_path, "x86-64-v2", compiler)
    needed = re.findall(r"GLIBC_2\.(\d+)", run("objdump", "--private-headers", example.library).stdout)
    assert max(map(int, needed)) <= 17
    loader = [root / "lib64" / "ld-linux-x86-64.so.2", "--library-path", root / "lib64"]
    assert "version 2.17" in run(*loader, root / "lib64" / "libc.so.6").stdout
    listing = run(*loader, "--list", example.command[0]).stdout
    assert f"libc.so.6 => {root}/" in listing and f"libpthread.so.0 => {root}/" in listing
    example.check(*loader)
    cycles = [example.link(PROGRAMS / "cycles.c"), *example.files, 20, 2, *example.case.shape]
    run(*loader, *cycles, env={"MALLOC_CHECK_": 3})
