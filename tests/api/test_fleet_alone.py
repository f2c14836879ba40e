"""The parts of `paddle.distributed` that need no second process. `make test-distributed` has the rest."""

import itertools
import os

import pytest

import yuloh as paddle
from yuloh._engine.base import settings
from yuloh._engine.ranks import environment
from yuloh.distributed import fleet
from yuloh.distributed.fleet.meta_parallel._schedule import training_turns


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


def test_local_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = fleet.utils.LocalFS()
    files.mkdirs("a/b")
    files.touch("a/x")
    (tmp_path / "a/y").write_text("kept")
    files.touch("a/y")
    assert (files.ls_dir("a"), files.list_dirs("a"), files.ls_dir("no")) == (
        (["b"], ["x", "y"]),
        ["b"],
        ([], []),
    )
    for error, call in [
        (fleet.utils.fs.FSFileExistsError, lambda: files.touch("a/x", exist_ok=False)),
        (fleet.utils.fs.FSFileExistsError, lambda: files.mv("a/x", "a/y")),
        (fleet.utils.fs.FSFileNotExistsError, lambda: files.mv("no", "a/y", overwrite=True)),
        (ValueError, lambda: files.mv("a/y", "a", overwrite=True)),
        (AssertionError, lambda: files.mkdirs("a/x")),
    ]:
        with pytest.raises(error):
            call()
    files.mv("a/y", "a/b", overwrite=True)
    assert (tmp_path / "a/b").read_text() == "kept"
    files.delete("a")
    assert not files.is_exist("a")


@pytest.mark.parametrize(
    "call",
    [
        fleet.init,
        fleet.save_persistables,
        fleet.Fleet().init_server,
        fleet.utils.DistributedInfer,
        paddle.distributed.io.save_persistables,
        lambda: fleet.util.barrier("server"),
    ],
)
def test_parameter_servers_are_refused(call):
    with pytest.raises(NotImplementedError, match="parameter-server mode"):
        call()


def test_under_mpiexec_cores_are_shared_and_an_early_sampler_is_refused(monkeypatch):
    for name in ("YULOH_NUM_THREADS", "OMP_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)
    for name in ("MPI_LOCALNRANKS", "PMI_SIZE"):
        monkeypatch.setenv(name, str(os.cpu_count() + 1))
    assert settings.thread_count() == 1
    sampler = paddle.io.DistributedBatchSampler(range(2), 2)
    assert list(sampler) == [[0, 1]]
    monkeypatch.setattr(environment, "has_joined", True)
    with pytest.raises(RuntimeError, match="after init_parallel_env"):
        list(sampler)
