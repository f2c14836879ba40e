"""Sharded training, and distributed checkpoints."""

import pytest

from tests.distributed.jobs import assert_ends_with, finish, needs_mpi, start

pytestmark = needs_mpi


@pytest.mark.parametrize("ranks", [2, 4])
def test_each_stage_follows_one_process_in_less_memory(tmp_path, ranks):
    assert_ends_with("followed", tmp_path, ranks, "sharded.py")


def test_a_checkpoint_from_four_ranks_loads_on_two(tmp_path):
    for ranks, action in ((4, "save"), (2, "load")):
        assert_ends_with("done", tmp_path, ranks, "resharding.py", action)


def test_a_pipelines_checkpoint_loads_in_other_stages(tmp_path):
    for ranks, action in ((2, "save"), (1, "load")):
        assert_ends_with("restaged", tmp_path, ranks, "restaging.py", action)


def test_a_job_killed_while_saving_resumes_from_the_checkpoint_before(tmp_path):
    status, output = finish(start(tmp_path, ["--nproc_per_node", 2, "--max_restart", 1], "resuming.py"))
    words = ["Rank 1 was killed by SIGKILL", "broken resumes after 3 steps", "same weights"]
    assert status == 0 and all(word in output for word in words), output
    assert len([*(tmp_path / "broken").iterdir()]) == 3  # the manifest, and a file for each rank
