"""The launcher says how a rank ended. These ranks need no MPI; `tests/distributed` has those that do."""

import subprocess
import sys

import pytest

from yuloh._engine.ranks.launcher import Job, JobError, run_job


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals")
@pytest.mark.parametrize(
    ("script", "words"),
    [("exit 3", "exited with status 3"), ("kill -9 $$", "by SIGKILL"), ("kill -40 $$", "by signal 40")],
)
def test_how_a_rank_ended_is_named(script, words):
    with pytest.raises(JobError, match=f"Rank 0 .*{words}"):
        run_job(Job(1), lambda *_: subprocess.Popen(["sh", "-c", script], start_new_session=True))
