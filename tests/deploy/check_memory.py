"""Exported libraries under valgrind, and through a thousand lifetimes. `make test-memory` runs these."""

import pytest

from tests.deploy.exported import export
from tests.deploy.packages import PROGRAMS, run_bare
from tests.inference import models
from tests.models.published import published
from yuloh import jit, nn, static
from yuloh._engine.kernels.cpu.target import host

VALGRIND = [
    "valgrind",
    "--error-exitcode=9",
    "--leak-check=full",
    "--show-leak-kinds=all",
    "--fair-sched=yes",
]
TARGET = "x86-64-v3" if host().has("avx2") else None  # valgrind has no AVX-512
SHAPES = {"ppocr_v4_det": (1, 3, 64, 96), "ppocr_v4_rec": (1, 3, 48, 40), "ppocr_v4_cls": (2, 3, 48, 100)}


@pytest.fixture(scope="module", params=SHAPES)
def ocr(request, tmp_path_factory):
    files, shape = published(request.param), SHAPES[request.param]
    package = export(files, tmp_path_factory.mktemp("export"), shape, target=TARGET)
    return lambda count: [package.build(PROGRAMS / "cycles.c"), *files, count, 2, *shape]


def assert_clean(command):
    report = run_bare(*VALGRIND, *command, PATH="/usr/local/bin:/usr/bin")
    assert "All heap blocks were freed" in report and "ERROR SUMMARY: 0 errors" in report, report


def test_valgrind_finds_nothing_through_exit(ocr):
    assert_clean(ocr(1))


def test_a_thousand_cycles_take_no_more_memory_than_a_hundred(ocr):
    """This covers what valgrind does not count: mapped blocks, and the stacks of threads."""
    early, late = ([*map(int, line.split())] for line in run_bare(*ocr(1000)).splitlines())
    assert late[0] <= early[0] + 512 and late[1] <= early[1] + 512, "kilobytes mapped, and resident"


def test_a_thousand_cycles_free_every_block(tmp_path):
    files = models.convolution(tmp_path)
    package = export(files, tmp_path / "out", target=TARGET)
    assert_clean([package.build(PROGRAMS / "cycles.c"), *files, 1000, 2, 1, 3, 8, 8])


def test_packing_at_create_is_clean(tmp_path):
    shape, files = (1, 150, 4, 4), (tmp_path / "net.json", tmp_path / "net.pdiparams")
    jit.save(nn.Conv2D(150, 150, 3, padding=1), str(tmp_path / "net"), [static.InputSpec(shape)])
    package = export(files, tmp_path / "out", target=TARGET)
    assert package.library.stat().st_size < 1.5 * files[1].stat().st_size
    assert_clean([package.build(PROGRAMS / "cycles.c"), *files, 2, 2, *shape])
