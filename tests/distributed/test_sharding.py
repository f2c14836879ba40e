"""Sharded training, checkpoints of it, and what carries tensors between ranks."""

import shutil
import sys

import pytest

from tests.distributed.jobs import finish, needs_mpi, run, start

pytestmark = needs_mpi


@pytest.mark.parametrize("ranks", [2, 4])
def test_each_stage_follows_one_process_in_less_memory(tmp_path, ranks):
    status, output = run(tmp_path, ranks, "sharded.py")
    assert status == 0 and "followed" in output, output


def test_a_checkpoint_from_four_ranks_loads_on_two(tmp_path):
    for ranks, action in ((4, "save"), (2, "load")):
        status, output = run(tmp_path, ranks, "resharding.py", action)
        assert status == 0 and "done" in output, output


def test_a_pipelines_checkpoint_loads_in_other_stages(tmp_path):
    for ranks, action in ((2, "save"), (1, "load")):
        status, output = run(tmp_path, ranks, "restaging.py", action)
        assert status == 0 and "restaged" in output, output


def test_a_job_killed_while_saving_resumes_from_the_checkpoint_before(tmp_path):
    status, output = finish(start(tmp_path, ["--nproc_per_node", 2, "--max_restart", 1], "resuming.py"))
    words = ["Rank 1 was killed by SIGKILL", "broken resumes after 3 steps", "same weights"]
    assert status == 0 and all(word in output for word in words), output
    assert len([*(tmp_path / "broken").iterdir()]) == 3  # the manifest, and a file for each rank


def test_ranks_that_disagree_are_told_so(tmp_path):
    status, output = run(tmp_path, 2, "disagreeing.py")
    assert status == 1 and "all refused" in output, output


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("g++"), reason="the shim needs Linux and g++")
def test_nccl_on_a_stand_in(tmp_path):
    status, output = run(tmp_path, 2, "on_gpus.py")
    assert status == 0 and "checked" in output, output
