"""Worker processes: their failures, their lifetime, and what crosses from them."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import yuloh
from tests.data.samples import Samples
from yuloh.io import DataLoader, IterableDataset, get_worker_info

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the datasets here rely on fork and /proc")


@pytest.fixture(autouse=True)
def no_process_is_left():
    before = set(multiprocessing.active_children())
    yield
    assert set(multiprocessing.active_children()) <= before


def values(loader):
    return [batch.numpy().tolist() for batch in loader]


def fail(error):
    raise error


def test_order_does_not_depend_on_speed():
    dataset = Samples(lambda i: time.sleep(0.03 * (i == 0)) or i, 7)
    assert values(DataLoader(dataset, batch_size=2, num_workers=3)) == [[0, 1], [2, 3], [4, 5], [6]]


@pytest.mark.parametrize("workers", [0, 2])
def test_the_datasets_error_reaches_the_caller_in_its_turn(workers):
    batches = iter(DataLoader(Samples(lambda i: {0: 0, 1: 1}[i]), num_workers=workers))
    assert [next(batches).item() for _ in range(2)] == [0, 1]
    with pytest.raises(KeyError, match="2") as caught:
        next(batches)
    assert not workers or "in __getitem__" in str(caught.value.__cause__)


@pytest.mark.parametrize("workers", [0, 1])
def test_stop_iteration_in_a_dataset_is_not_the_end(workers):
    with pytest.raises(RuntimeError, match="StopIteration"):
        values(DataLoader(Samples(lambda i: next(iter(()))), num_workers=workers))


def test_other_failures_in_a_worker():
    class LocalError(OSError):
        pass

    failures = [
        ({"dataset": Samples(lambda i: fail(LocalError("bad file")))}, OSError, "LocalError: bad file"),
        ({"dataset": Samples(sys.exit)}, RuntimeError, "SystemExit"),
        ({"dataset": Samples(lambda i: os._exit(3))}, RuntimeError, "exited with status 3"),
        ({"dataset": Samples(lambda i: os.kill(os.getpid(), 9))}, RuntimeError, "killed by signal 9"),
        ({"dataset": Samples(lambda i: time.sleep(60)), "timeout": 0.1}, RuntimeError, "timed out"),
        ({"dataset": Samples(np.ones), "batch_size": 2}, ValueError, r"shapes \[\(0,\), \(1,\)\]"),
        ({"dataset": [0], "worker_init_fn": lambda n: 1 / n}, ZeroDivisionError, "zero"),
        ({"dataset": [0], "collate_fn": lambda batch: (n for n in batch)}, TypeError, "generator"),
    ]
    for options, error, message in failures:
        with pytest.raises(error, match=message):
            values(DataLoader(num_workers=1, **options))


def test_a_death_is_noticed_while_another_worker_is_awaited():
    with pytest.raises(RuntimeError, match="worker 1"):
        values(DataLoader(Samples(lambda i: os._exit(1) if i else time.sleep(60)), num_workers=2))


def test_breaking_out_stops_busy_workers():
    before = set(multiprocessing.active_children())
    for _ in DataLoader(Samples(lambda i: time.sleep(60 * i) or i), num_workers=2):
        assert len(set(multiprocessing.active_children()) - before) == 2
        break
    assert set(multiprocessing.active_children()) <= before


def test_workers_run_ahead_by_the_prefetch_factor():
    read = multiprocessing.get_context("fork").Array("b", 20)
    dataset = Samples(lambda i: read.__setitem__(i, 1) or i, 20)
    batches, deadline = iter(DataLoader(dataset, num_workers=2, prefetch_factor=3)), time.monotonic() + 20
    while sum(read) < 6 and time.monotonic() < deadline:
        time.sleep(0.01)
    time.sleep(0.05)
    assert sum(read) == 6 and len(values(batches)) == 20


def test_persistent_workers_outlast_a_pass_that_was_broken_off():
    loader = DataLoader(
        Samples(lambda i: np.array([i, os.getpid()]), 6), num_workers=2, persistent_workers=True
    )
    first = values(loader)
    next(iter(loader))
    assert values(loader) == first
    assert [(a[0, 0].item(), b[0, 0].item()) for a, b in zip(loader, loader, strict=True)] == [
        (i, i) for i in range(6)
    ]


def test_streams_of_unequal_length_start_again_each_pass():
    class Stream(IterableDataset):
        def __iter__(self):
            return iter([[0], [1, 2, 3]][get_worker_info().id])

    loader = DataLoader(Stream(), num_workers=2, persistent_workers=True)
    next(iter(loader))
    assert values(loader) == values(list(loader)) == [[0], [1], [2], [3]]


@pytest.mark.parametrize("shared", [True, False])
def test_large_batches_are_whole_and_can_all_be_kept(shared):
    dataset = Samples(lambda i: (np.full(20_001, i, "float32"), np.full(70_001, i, "uint8")), 100)
    descriptors = len(os.listdir("/proc/self/fd"))
    batches = list(DataLoader(dataset, num_workers=2, use_shared_memory=shared))
    assert len(os.listdir("/proc/self/fd")) - descriptors < 40
    for index, batch in enumerate(batches):
        assert all((field.numpy() == index).all() for field in batch)
    batches[0][0][0, 0] = 7
    assert batches[0][0].numpy()[0, 0] == 7


def test_a_batch_never_aliases_the_dataset():
    rows = np.zeros((2, 3), "float32")
    next(iter(DataLoader(rows, batch_size=None)))[0] = 1
    assert not rows.any()


def test_a_seeded_run_repeats_and_workers_differ():
    def run():
        np.random.seed(0)
        yuloh.seed(0)
        part = yuloh.io.random_split(Samples(lambda i: yuloh.rand([1]) + i), [6, 2])[0]
        sampler = yuloh.io.BatchSampler(sampler=yuloh.io.SubsetRandomSampler(range(6)))
        return np.ravel(values(DataLoader(part, batch_sampler=sampler, num_workers=2)))

    first = run()
    assert first.tolist() == run().tolist() and len(set((first % 1).round(4))) == 6


SCRIPT = """
import multiprocessing, os, sys, numpy, yuloh

class Samples(yuloh.io.Dataset):
    def __init__(self):
        self.rows, self.offset = numpy.arange(120_000.0).reshape(4, -1), multiprocessing.Value("i", 1)
    def __len__(self):
        return 4
    def __getitem__(self, index):
        return self.rows[index] + self.offset.value, os.getpid()

if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[1])
    loader = yuloh.io.DataLoader(Samples(), num_workers=2, persistent_workers=True)
    batches = [(row.numpy(), pid.numpy()) for row, pid in loader]
    assert [row[0, 0] for row, _ in batches] == [1, 30_001, 60_001, 90_001]
    unfinished = iter(loader)
    print(*{pid[0] for _, pid in batches}, flush=True)
    if sys.argv[2] == "kill":
        os.kill(os.getpid(), 9)
elif sys.argv[2] == "crash":
    os._exit(5)
"""


def run_script(folder, *arguments):
    (folder / "train.py").write_text(SCRIPT)
    # Workers share the script's output, so this returns only once they have all gone.
    command = [sys.executable, folder / "train.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize(("method", "ending"), [("spawn", "exit"), ("fork", "exit"), ("fork", "kill")])
def test_workers_end_with_the_program(tmp_path, method, ending):
    run = run_script(tmp_path, method, ending)
    assert (run.returncode, run.stderr) == (-signal.SIGKILL if ending == "kill" else 0, "")
    assert len(run.stdout.split()) == 2


def test_a_spawned_worker_that_cannot_start_is_reported(tmp_path):
    assert "exited with status 5" in run_script(tmp_path, "spawn", "crash").stderr
