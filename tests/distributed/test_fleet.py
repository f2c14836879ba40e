"""Fleet's layouts of a job, against a single process."""

import os
import subprocess
import sys

import pytest

from tests.distributed.jobs import PROGRAMS, assert_ends_with, needs_mpi, needs_shim

WORDS = {"hybrid.py": "followed every layout", "fleet_parts.py": "checked the parts"}


@needs_mpi
@pytest.mark.parametrize(("program", "ranks"), [("hybrid.py", 2), ("hybrid.py", 4), ("fleet_parts.py", 2)])
def test_in_a_job(tmp_path, program, ranks):
    assert_ends_with(WORDS[program], tmp_path, ranks, program, YULOH_CPU_AMP="1")


@needs_mpi
@needs_shim
def test_on_a_stand_in_for_gpus(tmp_path):
    assert_ends_with("followed on the shim", tmp_path, 2, "fleet_on_gpus.py")


@pytest.mark.parametrize("program", WORDS)
def test_alone_without_mpi(tmp_path, program):
    (tmp_path / "mpi4py.py").write_text("raise ImportError")
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    done = subprocess.run(
        [sys.executable, "-m", "yuloh", "exec", PROGRAMS / program],
        env=os.environ | {"PYTHONPATH": path, "YULOH_CPU_AMP": "1"},
        capture_output=True,
        text=True,
        timeout=180,
    )
    assert done.returncode == 0 and WORDS[program] in done.stdout, done.stdout + done.stderr
