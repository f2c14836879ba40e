"""`yuloh doctor` and `run_check`. One test runs it whole, and most put a fault in the way of one check."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys

import pytest

import yuloh
from tests.gpu.devices import device
from tests.gpu.test_discovery import cupy, install
from yuloh import _doctor
from yuloh._cli import main
from yuloh._doctor import cpu, environment, gpu
from yuloh._doctor.findings import Finding
from yuloh._doctor.isolation import Check, run_apart
from yuloh._engine.base import settings
from yuloh._engine.kernels.cpu import pool

CHECKS = {check.name: check for check in _doctor.CHECKS}
needs_mpich = pytest.mark.skipif(not importlib.util.find_spec("mpi4py"), reason="needs the mpi extra")


def statuses(findings):
    return {finding.name: finding.status for finding in findings}


def test_a_healthy_installation():
    variables = os.environ | {"YULOH_NUM_THREADS": "3"}
    command = [sys.executable, "-m", "yuloh", "doctor", "--json"]
    report = json.loads(subprocess.check_output(command, env=variables))
    checks = {check["name"]: check for check in report["checks"]}
    assert report["ok"]
    assert {"versions", "gpu driver", "cupy"} <= checks.keys()
    assert all(
        checks[name]["status"] == "ok" for name in ("reference", "processor", "cpu", "threads", "cache")
    )
    assert checks["threads"]["details"].items() >= {"count": 3, "source": "YULOH_NUM_THREADS"}.items()
    assert checks["cache"]["details"]["folder"] == os.environ["YULOH_CACHE_DIR"]
    for name in ("gpu", "nvrtc", "tensorrt", "mpi", "c compiler", "alias"):
        assert checks[name]["status"] == "ok" or checks[name]["fix"], checks[name]


@pytest.mark.parametrize(("status", "exit_status"), [("missing", 0), ("unusable", 0), ("failed", 1)])
def test_only_a_failure_fails(monkeypatch, capsys, status, exit_status):
    monkeypatch.setattr(_doctor, "examine", lambda: [Finding("part", status, "It is so.", "Mend it.")])
    assert main(["doctor"]) == exit_status
    assert "Fix: Mend it." in capsys.readouterr().out
    assert main(["doctor", "--json"]) == exit_status
    assert json.loads(capsys.readouterr().out)["ok"] == (exit_status == 0)
    if exit_status:
        with pytest.raises(RuntimeError, match="part: It is so"):
            yuloh.utils.run_check()
    else:
        yuloh.utils.run_check()
    assert ("PaddlePaddle is installed successfully!" in capsys.readouterr().out) == (exit_status == 0)


@pytest.mark.parametrize(
    ("fault", "seconds", "summary"),
    [
        ("print('last words', flush=True); os._exit(3)", 60, "status 3.\nlast words"),
        ("os._exit(0xC0000005 - 2**32) if os.name == 'nt' else os.kill(os.getpid(), 9)", 60, "crashed"),
        ("raise KeyError('lost')", 60, "KeyError: 'lost'"),
        ("time.sleep(600)", 1, "did not finish in 1 seconds"),
    ],
)
def test_a_check_that_crashes_or_hangs_is_a_finding(tmp_path, monkeypatch, fault, seconds, summary):
    source = f"import os, time\ndef check():\n    yield ['before', 'ok', '']\n    {fault}\n"
    (tmp_path / "faulty_check.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    *before, last = run_apart(Check("part", "faulty_check:check", seconds=seconds))
    assert last.status == "unusable" and summary in last.summary and "Report this" in last.fix
    assert seconds == 1 or statuses(before) == {"before": "ok"}


def test_a_frozen_program_checks_only_what_is_safe_in_process(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(subprocess, "Popen", None)
    found = statuses(_doctor.examine())
    assert (found["cpu"], found["mpi"], found["gpu"]) == ("ok", "unusable", "unusable")


def test_kernels_that_compute_nothing_fail(monkeypatch):
    monkeypatch.setattr(pool, "run_table", lambda *args: None)
    monkeypatch.setattr(
        cpu.trial, "_whole_numbers", lambda *shape, make=cpu.trial._whole_numbers: make(*shape) + 1
    )
    found = statuses(cpu.back_ends())
    assert (found["reference"], found["cpu"], found["threads"]) == ("ok", "failed", "failed")


def test_without_llvmlite_the_reference_path_is_enough(tmp_path, monkeypatch):
    (tmp_path / "llvmlite.py").write_text("raise ModuleNotFoundError('gone', name='llvmlite')")
    monkeypatch.syspath_prepend(tmp_path)
    found = {finding.name: finding for finding in run_apart(CHECKS["cpu"])}
    assert "failed" not in statuses(found.values()).values()
    assert "llvmlite is not installed" in found["cpu"].summary and "pip install" in found["cpu"].fix


def test_a_bad_setting_fails_by_name(monkeypatch):
    monkeypatch.setenv("YULOH_NUM_THREADS", "many")
    last = run_apart(CHECKS["cpu"])[-1]
    assert last.status == "failed" and "YULOH_NUM_THREADS is 'many'" in last.summary


def test_where_the_thread_count_came_from(monkeypatch):
    monkeypatch.delenv("YULOH_NUM_THREADS", raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "5,2")
    assert settings.thread_setting() == (5, "OMP_NUM_THREADS")
    monkeypatch.delenv("OMP_NUM_THREADS")
    monkeypatch.setattr(os, "cpu_count", lambda: 8)
    for mask, quotas, expected in [
        (8, [9], (8, "the number of cores")),
        (4, [], (4, "the affinity mask")),
        (4, [3, 6], (3, "the cgroup quota")),
    ]:
        monkeypatch.setattr(settings, "_cores_in_mask", lambda mask=mask: mask)
        monkeypatch.setattr(settings.cgroups, "core_quotas", lambda quotas=quotas: quotas)
        assert settings.thread_setting() == expected


def test_a_gpu_is_tried_and_the_wrong_cupy_is_named(monkeypatch):
    shim = device()
    monkeypatch.setattr(shim, "name", "Shim", raising=False)
    monkeypatch.setattr(gpu.driver, "open_device", lambda index: shim)
    install(monkeypatch, 13, cupy(count=lambda: 1))
    assert statuses(gpu.back_end()) == {"gpu driver": "ok", "cupy": "ok", "gpu": "ok"}
    monkeypatch.setattr(type(shim.queue()), "launch", lambda *args: None)
    assert statuses(gpu.back_end())["gpu"] == "failed"
    install(monkeypatch, 12, cupy())
    *_, last = gpu.back_end()
    assert last.status == "unusable" and 'pip install "yuloh[cuda12]"' in last.fix


@needs_mpich
def test_mpi_without_a_library(monkeypatch):
    monkeypatch.setenv("MPI4PY_LIBMPI", "no-such-library")
    (finding,) = run_apart(CHECKS["mpi"])
    assert finding.status == "unusable" and "yuloh[mpi]" in finding.fix


@needs_mpich
@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_mpi_starts_without_the_network(tmp_path):
    code = "from yuloh._doctor import mpi; print(next(mpi.library()).status)"
    command = ["strace", "-f", "-e", "trace=socket", "-o", tmp_path / "calls", sys.executable, "-c", code]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    if "ptrace" in done.stderr.lower():
        pytest.skip("tracing is forbidden here")
    assert done.stdout == "ok\n", done.stderr
    assert "AF_INET" not in (tmp_path / "calls").read_text()


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
@pytest.mark.parametrize(
    ("command", "status"), [("cc", "ok"), ("no-such-compiler", "missing"), ("cc -nostdinc", "unusable")]
)
def test_the_c_compiler_is_tried(monkeypatch, command, status):
    monkeypatch.setenv("CC", command)
    assert statuses(environment.c_compiler()) == {"c compiler": status}


def test_the_alias_is_seen(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", environment.alias.aliased_environment()["PYTHONPATH"])
    (finding,) = environment.paddle_alias()
    assert finding.status == "ok" and finding.details["on"]


def test_a_cache_that_cannot_be_written_to(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("YULOH_CACHE_DIR", str(tmp_path / "file" / "cache"))
    (finding,) = environment.disk_cache()
    assert finding.status == "unusable" and "YULOH_CACHE_DIR" in finding.fix
