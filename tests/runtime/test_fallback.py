"""Where generated code cannot run, everything runs on the reference kernels, and yuloh says so once."""

import importlib.util
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.tour import assert_same_tour

ROOT = Path(__file__).parents[2]
NOTICE = "yuloh runs on its slower reference kernels, because "
on_x86_linux = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="uses x86-64 Linux's system calls"
)

# What systemd's MemoryDenyWriteExecute does: with PR_SET_MDWE, and on kernels before 6.3 with a filter.
DENY_WRITE_EXECUTE = """
import ctypes
if ctypes.CDLL(None).prctl(65, *map(ctypes.c_ulong, (1, 0, 0, 0))):
    raise SystemExit(77)
"""
FILTER_MPROTECT = """
import ctypes, struct
load, equals, has_bits, answer = 0x20, 0x15, 0x45, 0x06
rules = [(load, 0, 0, 0), (equals, 0, 3, 10), (load, 0, 0, 32), (has_bits, 0, 1, 4)]  # mprotect, PROT_EXEC
rules += [(answer, 0, 0, 0x50001), (answer, 0, 0, 0x7FFF0000)]  # EPERM, or go ahead
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
prctl, word = ctypes.CDLL(None).prctl, ctypes.c_ulong
program = struct.pack("HP", len(rules), ctypes.addressof(code))
if prctl(38, *map(word, (1, 0, 0, 0))) or prctl(22, word(2), program):
    raise SystemExit(77)
"""
NO_LLVMLITE = "import sys; sys.modules['llvmlite'] = None\n"
LLVM_LOADS = "from yuloh._engine.kernels.cpu import loader; loader._ABSOLUTE_64 = -1\n"
WARM_UP = "from tests.support import tour; tour.predict()\n"
TOUR = "import pathlib, sys; from tests.support import tour; tour.tour(pathlib.Path(sys.argv[1]))\n"


def python(code, *arguments, **variables):
    """Run code with every warning shown, so that only yuloh itself can hold back a second one."""
    command = [sys.executable, "-W", "always::RuntimeWarning", "-c", code, *map(str, arguments)]
    done = subprocess.run(command, cwd=ROOT, env=os.environ | variables, capture_output=True, text=True)
    if done.returncode == 77:
        pytest.skip("this kernel cannot forbid executable memory in this way")
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuned")
    done = python(TOUR, folder)
    assert not done.stderr and "FMA peak" in done.stdout
    return folder


def assert_falls_back(setting, cause, folder, tuned, **variables):
    done = python(setting + TOUR, folder, **variables)
    (notice,) = done.stderr.splitlines()
    assert NOTICE + cause in notice
    assert_same_tour(folder, tuned)


def test_without_llvmlite(tmp_path, tuned):
    assert_falls_back(NO_LLVMLITE, "llvmlite is not installed", tmp_path, tuned)


@pytest.fixture
def own_llvmlite(tmp_path):
    """Return a copy of llvmlite without its library, and the code that puts it first on the path."""
    source = importlib.util.find_spec("llvmlite").submodule_search_locations[0]
    copy = tmp_path / "packages" / "llvmlite"
    shutil.copytree(source, copy, ignore=shutil.ignore_patterns("*llvmlite.*", "tests"))
    return copy, f"import sys; sys.path.insert(0, {str(copy.parent)!r})\n"


def test_with_an_llvmlite_that_fails_to_load(tmp_path, tuned, own_llvmlite):
    assert_falls_back(own_llvmlite[1], "llvmlite fails to load", tmp_path, tuned)


@on_x86_linux
def test_when_llvm_has_broken_since_the_cache_was_filled(tmp_path, tuned, own_llvmlite):
    (copy, setting), cache = own_llvmlite, str(tmp_path / "cache")
    library = copy / "binding" / "libllvmlite.so"
    library.symlink_to(Path(importlib.util.find_spec("llvmlite").origin).parent / "binding" / library.name)
    assert not python(setting + WARM_UP, YULOH_CACHE_DIR=cache).stderr
    library.unlink()
    library.write_text("damaged")
    assert not python(setting + WARM_UP, YULOH_CACHE_DIR=cache).stderr
    cause = f"llvmlite fails to load (OSError: {library}: file too short)"
    assert_falls_back(setting, cause, tmp_path, tuned, YULOH_CACHE_DIR=cache)


@on_x86_linux
@pytest.mark.parametrize(
    "setting",
    [
        DENY_WRITE_EXECUTE,
        FILTER_MPROTECT,
        WARM_UP + DENY_WRITE_EXECUTE,
        LLVM_LOADS + WARM_UP + FILTER_MPROTECT,
    ],
    ids=["mdwe", "seccomp", "after_start", "after_start_with_llvm_loading"],
)
def test_where_executable_memory_is_forbidden(setting, tmp_path, tuned):
    assert_falls_back(setting, "the system forbids executable memory", tmp_path, tuned)


@on_x86_linux
@pytest.mark.parametrize("first", ["suppress()", "train(False)"])
def test_whatever_first_meets_a_new_sandbox_falls_back(first):
    code = f"{WARM_UP}{FILTER_MPROTECT}print(tour.{first}.round(3))"
    done = python(code)
    assert done.stderr.count(NOTICE) == 1 and done.stdout == python(code.replace(FILTER_MPROTECT, "")).stdout


@on_x86_linux
def test_the_profiler_does_without_a_roofline_in_a_new_sandbox():
    bench = "tour.command_line(['bench', str(tour.DIGITS / 'model'), '--runs', '1', '--profile'])"
    done = python(f"{WARM_UP}{FILTER_MPROTECT}raise SystemExit({bench})")
    assert done.stderr.count(NOTICE) == 1 and "conv2d" in done.stdout and "FMA peak" not in done.stdout


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("import llvmlite; llvmlite.__version__ = '0.43.0'", "llvmlite 0.43.0 is too old"),
        ("import sys; sys.maxsize = 2**31 - 1", "this Python is 32-bit"),
        pytest.param(
            "import os; os.uname = lambda: os.uname_result(['loongarch64'] * 5)",
            "this processor is loongarch64",
            marks=pytest.mark.skipif(os.name != "posix", reason="needs os.uname"),
        ),
    ],
)
def test_what_llvm_may_abort_on_is_not_tried(setting, cause):
    code = f"import numpy; {setting}\n{WARM_UP}import sys; print('llvmlite.binding' in sys.modules)"
    done = python(code)
    assert NOTICE + cause in done.stderr and done.stdout == "False\n"


def test_windows_on_arm_falls_back():
    arm = "target.describe('aarch64-pc-windows-msvc', 'generic', '+neon')"
    code = f"from yuloh._engine.kernels.cpu import native, target; native.host = lambda: {arm}\n{WARM_UP}"
    assert NOTICE + "llvmlite cannot compile them for Windows on Arm" in python(code).stderr


def test_the_reference_path_on_request_is_silent_and_leaves_llvmlite_alone(tmp_path, tuned):
    done = python(TOUR + "print('llvmlite' in sys.modules)", tmp_path, YULOH_DEBUG="reference")
    assert not done.stderr and done.stdout.endswith("False\n")
    assert_same_tour(tmp_path, tuned)
