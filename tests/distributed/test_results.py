"""What the ranks of a job compute together: collectives, and data parallelism."""

import pytest

from tests.distributed.jobs import assert_ends_with, needs_mpi, needs_shim, run

pytestmark = needs_mpi


@pytest.mark.parametrize("ranks", [2, 4])
@pytest.mark.parametrize(
    ("program", "words"),
    [("collectives.py", "checked"), ("data_parallel.py", "followed for 20"), ("fitting.py", "fitted")],
)
def test_results(tmp_path, ranks, program, words):
    assert_ends_with(words, tmp_path, ranks, program)


def test_what_ordinary_scripts_do(tmp_path):
    assert_ends_with("all habits work", tmp_path, 2, "habits.py", YULOH_CPU_AMP="1")


def test_ranks_that_disagree_are_told_so(tmp_path):
    status, output = run(tmp_path, 2, "disagreeing.py")
    assert status == 1 and "all refused" in output, output


@needs_shim
def test_nccl_on_a_stand_in(tmp_path):
    assert_ends_with("checked", tmp_path, 2, "on_gpus.py")
