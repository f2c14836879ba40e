"""Compile workers, and loading object code."""

import ctypes
import functools
import math
import platform
import subprocess
import sys
import time

import numpy as np
import pytest

from yuloh._engine.base import settings
from yuloh._engine.base.dtypes import FLOAT32
from yuloh._engine.kernels import lang
from yuloh._engine.kernels.cpu import codegen, loader, target, workers
from yuloh._engine.kernels.cpu.render import render

NAMES = [f"wave_{number}" for number in range(8)]
SYSTEM = sys.platform, platform.machine()


def source(name):
    """A function that needs both a constant's address and a C function's."""

    def build(x):
        lang.store(x, lang.sin(lang.load(x)) * 0.3 + NAMES.index(name))

    return render(lang.define(name, [lang.pointer_to(FLOAT32)], build), target.host().triple)


SOURCES = [functools.partial(source, name) for name in NAMES]


def check(codes, load=loader.load):
    addresses = load(dict(zip(NAMES, codes, strict=True)))
    for number, name in enumerate(NAMES):
        x = np.ones(1, np.float32)
        ctypes.CFUNCTYPE(None, ctypes.c_void_p)(addresses[name])(x.ctypes.data)
        assert x[0] == pytest.approx(math.sin(1) * 0.3 + number)


@pytest.fixture
def started(monkeypatch):
    """Allow two cores, list the processes that start, and see that each has ended."""
    processes, start = [], subprocess.Popen
    monkeypatch.setattr(settings, "usable_cores", lambda: 2)
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: processes.append(start(*a, **k)) or processes[-1]
    )
    yield processes
    assert None not in [process.returncode for process in processes]


def compiled(sources=SOURCES):
    return workers.compile_all(sources, target.host().processor)


def after_a_worker_takes_a_job(monkeypatch, then=lambda: None):
    """Return SOURCES, with the last held back until a worker has been sent the first."""
    sent, send = [], codegen.send
    monkeypatch.setattr(codegen, "send", lambda *args: sent.append(send(*args)))

    def last():
        deadline = time.monotonic() + 60
        while not sent:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        then()
        return SOURCES[-1]()

    return [*SOURCES[:-1], last]


def test_a_worker_gives_the_code_that_this_process_would(started, monkeypatch):
    expected = [codegen.object_code(make(), target.host().processor) for make in SOURCES]
    here, compile = [], codegen.object_code
    monkeypatch.setattr(codegen, "object_code", lambda *args: here.append(args) or compile(*args))
    assert compiled(after_a_worker_takes_a_job(monkeypatch)) == expected
    assert len(started) == 1 and len(here) < len(SOURCES)


@pytest.mark.parametrize("fate", ["sys.exit(1)", "time.sleep(600)", "print('nonsense' * 3, flush=True)"])
def test_what_a_worker_fails_to_do_is_done_here(started, monkeypatch, tmp_path, fate):
    script = tmp_path / "worker.py"
    script.write_text(f"import os, sys, time; os.write(1, bytes(8)); os.read(0, 8); {fate}")
    monkeypatch.setattr(codegen, "__file__", str(script))
    monkeypatch.setattr(workers, "_PATIENCE", 0.1)
    check(compiled(after_a_worker_takes_a_job(monkeypatch)))
    assert len(started) == 1


def test_an_interrupt_ends_the_workers(started):
    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        compiled([*SOURCES, interrupt])
    assert len(started) == 1


@pytest.mark.parametrize(
    "change",
    [
        (sys, "frozen", True),
        (sys, "executable", ""),
        (sys, "executable", "/opt/application"),
        (sys, "executable", "/no/such/python"),
        (settings, "usable_cores", lambda: 1),
        (workers, "_KERNELS_PER_WORKER", len(SOURCES) + 1),
    ],
    ids=["frozen", "unknown", "embedded", "missing", "one_core", "few_kernels"],
)
def test_no_worker_starts_where_it_cannot_help(started, monkeypatch, change):
    monkeypatch.setattr(*change, raising=False)
    check(compiled())
    assert not started


@pytest.fixture(scope="module")
def codes():
    return [codegen.object_code(make(), target.host().processor) for make in SOURCES]


@pytest.mark.skipif(SYSTEM not in [("linux", "x86_64"), ("win32", "AMD64")], reason="LLVM loads code here")
def test_code_loads_without_llvm(codes):
    check(codes, loader._load_directly)


def test_llvm_loads_code_with_other_relocations(codes, monkeypatch):
    monkeypatch.setattr(loader, "_ABSOLUTE_64", -1)
    with pytest.raises(loader._NeedsLlvm):
        check(codes, loader._load_directly)
    check(codes)


@pytest.mark.skipif(SYSTEM != ("linux", "x86_64"), reason="the description is not cached here")
def test_the_cached_processor_is_not_taken_for_another(monkeypatch, tmp_path):
    monkeypatch.setenv("YULOH_CACHE_DIR", str(tmp_path))
    real = target.host.__wrapped__()
    monkeypatch.setattr(target, "_ask_llvm", lambda: b"x86_64-unknown-linux-gnu\nemulated\n+sse2")
    assert target.host.__wrapped__() == real
    core = sys.modules.get("numpy._core._multiarray_umath") or sys.modules["numpy.core._multiarray_umath"]
    monkeypatch.setattr(core, "__cpu_features__", {"SSE2": True})
    assert target.host.__wrapped__().cpu == "emulated"
