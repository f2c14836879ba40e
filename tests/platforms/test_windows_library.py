"""Programs that are linked to a cross-compiled DLL, under Wine."""

from pathlib import Path

import numpy as np
import pytest

from tests.deploy.exported import export
from tests.deploy.packages import EXAMPLES, WARNINGS
from tests.models.cases import CASES, OCR_FOLDERS, RECORDS, model_files
from tests.models.summary import assert_matches
from tests.platforms import wine
from tests.platforms.tools import debian, run
from tests.platforms.wine import windows_path
from tests.support.records import read_records


@pytest.fixture(scope="module")
def windows():
    debian("gcc-mingw-w64-x86-64-win32", "g++-mingw-w64-x86-64-win32")
    with wine.machine() as machine:
        yield machine


def link(folder, source):
    """Return a program that lies beside the DLL, where Windows looks for it."""
    compiler, standard = ("gcc", "-std=c99") if source.suffix == ".c" else ("g++", "-std=c++11")
    program, library = folder / "bin" / f"{source.name}.exe", folder / "lib" / "libpaddle_inference_c.dll.a"
    options = [standard, *WARNINGS, "-static", "-I", folder / "include"]
    run(f"x86_64-w64-mingw32-{compiler}", *options, source, library, "-o", program)
    return program


@pytest.mark.parametrize(
    ("model", "target"),
    [*((model, "windows") for model in OCR_FOLDERS), ("ppocr_v4_cls", "windows-x86-64")],
)
def test_the_examples_match_paddle(windows, tmp_path, model, target):
    case = next(case for case in CASES if case.model == model)
    (summary,), shape = read_records(RECORDS)[case.id]["outputs"], ",".join(map(str, case.shape))
    export(model_files(model), tmp_path, shape, target=target)
    case.make_input().tofile(tmp_path / "input.bin")
    for source in ("infer.c", "infer.cc"):
        arguments = [*map(windows_path, model_files(model)), shape, "input.bin", f"{source}.bin"]
        windows.run(link(tmp_path, EXAMPLES / source), *arguments, cwd=tmp_path)
        output = np.fromfile(tmp_path / f"{source}.bin", np.float32).reshape(summary["shape"])
        assert_matches(output, summary, case.tolerance, source)


def test_the_dll_needs_only_the_system_and_joins_its_threads(windows, tmp_path):
    export(model_files("ppocr_v4_cls"), tmp_path, "1,3,48,100", target="windows")
    listing = run("x86_64-w64-mingw32-objdump", "-p", tmp_path / "bin" / "paddle_inference_c.dll").stdout
    needed = {line.split()[-1].lower() for line in listing.splitlines() if "DLL Name:" in line}
    assert needed == {"kernel32.dll", "msvcrt.dll"}
    counts = windows.run(link(tmp_path, Path(__file__).with_name("windows_threads.c"))).stdout
    before, during, after = map(int, counts.split())
    assert during - 2 == before == after
