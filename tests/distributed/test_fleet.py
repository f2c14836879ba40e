"""Fleet's layouts of a job, against a single process."""

import itertools
import os
import shutil
import subprocess
import sys

import pytest

from tests.distributed.jobs import PROGRAMS, needs_mpi, run
from yuloh.distributed.fleet.meta_parallel._schedule import training_turns

WORDS = {"hybrid.py": "followed every layout", "fleet_parts.py": "checked the parts"}


@needs_mpi
@pytest.mark.parametrize(("program", "ranks"), [("hybrid.py", 2), ("hybrid.py", 4), ("fleet_parts.py", 2)])
def test_in_a_job(tmp_path, program, ranks):
    status, output = run(tmp_path, ranks, program, YULOH_CPU_AMP="1")
    assert status == 0 and WORDS[program] in output, output


@needs_mpi
@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("g++"), reason="the shim needs Linux and g++")
def test_on_a_stand_in_for_gpus(tmp_path):
    status, output = run(tmp_path, 2, "fleet_on_gpus.py")
    assert status == 0 and "followed on the shim" in output, output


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


def test_every_schedule_finishes_and_holds_few_activations():
    for stages, batches, chunks in itertools.product(range(1, 6), range(1, 11), range(1, 4)):
        queues = [training_turns(stage, stages, batches, chunks) for stage in range(stages)]
        for stage, turns in enumerate(queues):
            held = max(itertools.accumulate(1 if turn.is_forward else -1 for turn in turns))
            assert chunks > 1 or held == min(stages - stage, batches)
        last = stages * chunks - 1
        done = {(True, batch, -1) for batch in range(batches)}
        while any(queues):
            before = len(done)
            for stage, turns in enumerate(queues):
                for is_forward, batch, chunk in turns[:1]:
                    place = chunk * stages + stage
                    needed = (True, batch, place - 1) if is_forward else (False, batch, place + 1)
                    if (needed if is_forward or place < last else (True, batch, last)) in done:
                        done.add((is_forward, batch, place))
                        turns.pop(0)
            assert len(done) > before, (stages, batches, chunks)
        assert len(done) == batches * (1 + 2 * stages * chunks)
