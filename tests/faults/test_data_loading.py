"""Whatever goes wrong in a DataLoader, the cause reaches the caller and nothing is left behind.

tests/data/test_workers.py has the commonest failures.
"""

import contextlib
import errno
import gc
import importlib
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import yuloh
from tests.data.samples import Samples
from tests.support import hosts
from yuloh.io import DataLoader, IterableDataset, _transport

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the datasets here rely on fork and /proc")


class Stream(IterableDataset):
    def __init__(self, sample):
        self.sample = sample

    def __iter__(self):
        for index in range(8):
            yield self.sample(index)


def large(index):
    return np.full(1 << 20, index, "float32")


def firsts(loader):
    return [int(batch.numpy().flat[0]) for batch in loader]


def holdings():
    gc.collect()
    mapped = Path("/proc/self/maps").read_text().count("yuloh-batch")
    return hosts.children(), multiprocessing.active_children(), len(os.listdir("/proc/self/fd")), mapped


@pytest.fixture(autouse=True)
def nothing_is_left():
    before = holdings()
    yield
    assert holdings() == before


@contextlib.contextmanager
def handling(number, handler):
    before = signal.signal(number, handler)
    try:
        yield
    finally:
        signal.signal(number, before)


class NeedsTwo(LookupError):
    def __init__(self, path, line):
        super().__init__(f"{path}, line {line}")


class HoldsLock(ValueError):
    def __init__(self):
        super().__init__("locked out")
        self.lock = threading.Lock()


class Unprintable(OSError):
    def __str__(self):
        return self.missing


ERRORS = {
    "plain": (lambda: FileNotFoundError(2, "gone", "a.png"), FileNotFoundError, "gone: 'a.png'"),
    "five arguments": (lambda: UnicodeDecodeError("gbk", b"x", 0, 1, "odd"), UnicodeDecodeError, "gbk.*odd"),
    "cannot be unpickled": (lambda: NeedsTwo("a.txt", 3), LookupError, "NeedsTwo: a.txt, line 3"),
    "cannot be pickled": (HoldsLock, ValueError, "HoldsLock: locked out"),
    "cannot be printed": (Unprintable, OSError, "Unprintable"),
    "like a dead worker's": (lambda: EOFError("cut short"), EOFError, "cut short"),
    "StopIteration": (StopIteration, RuntimeError, "StopIteration"),
    "SystemExit": (lambda: SystemExit(0), RuntimeError, "SystemExit: 0"),
    "GeneratorExit": (GeneratorExit, RuntimeError, "GeneratorExit"),
    "KeyboardInterrupt": (KeyboardInterrupt, RuntimeError, "KeyboardInterrupt"),
}
PLACES = {
    "dataset": lambda fail: {"dataset": Samples(fail)},
    "stream": lambda fail: {"dataset": Stream(fail)},
    "collate_fn": lambda fail: {"dataset": Samples(int), "collate_fn": fail},
    "worker_init_fn": lambda fail: {"dataset": Samples(int), "worker_init_fn": fail},
}


@pytest.mark.parametrize("place", PLACES)
def test_an_error_reaches_the_caller_with_its_traceback(place):
    for make, kind, message in ERRORS.values():

        def users_function(_, make=make):
            raise make()

        with pytest.raises(kind, match=message) as caught:
            list(DataLoader(num_workers=1, **PLACES[place](users_function)))
        assert "in users_function" in str(caught.value.__cause__)


def test_an_error_whose_class_only_the_worker_has(tmp_path):
    (tmp_path / "only_in_the_worker.py").write_text("class Unreadable(KeyError): pass")

    def sample(index):
        sys.path.append(str(tmp_path))
        raise importlib.import_module("only_in_the_worker").Unreadable("record 7")

    with pytest.raises(KeyError, match=r"Unreadable.*record 7"):
        list(DataLoader(Samples(sample), num_workers=1))


@pytest.mark.parametrize("workers", [0, 1])
def test_samples_that_do_not_match_are_described(workers):
    row = np.ones(3, "float32")
    for samples, kind, message in [
        ([(row, 0), (row[:2], 1)], ValueError, r"\(3,\), \(2,\)"),
        ([{"x": row}, {"x": row[None]}], ValueError, r"\(3,\), \(1, 3\)"),
        ([yuloh.ones([3]), yuloh.ones([2])], ValueError, r"\[2\].*\[3\]"),
        ([1.0, row], ValueError, r"\(\), \(3,\)"),
        ([[1, 2, 3], [1, 2]], RuntimeError, r"\[2, 3\] fields"),
        ([{"x": 1, "y": 2}, {"x": 1}], KeyError, "Sample 1 of a batch has no 'y'"),
        ([(row, 0), None], TypeError, "a tuple and a NoneType"),
        ([{"x": 1}, (1,)], TypeError, "a dict and a tuple"),
        ([("a", "b"), {"x": 1, "y": 2}], TypeError, "a tuple and a dict"),
        ([None, row], TypeError, "holds a NoneType"),
    ]:
        with pytest.raises(kind, match=message):
            list(DataLoader(samples, batch_size=2, num_workers=workers))


def test_keys_that_the_first_sample_lacks_are_left_out_with_a_warning():
    with pytest.warns(UserWarning, match=r"keys \['y'\] are left out"):
        (batch,) = DataLoader([{"x": 1}, {"x": 2, "y": 3}], batch_size=2)
    assert list(batch) == ["x"] and batch["x"].tolist() == [1, 2]


def worker_that_is_writing(loader):
    """Start a pass of one worker, whose first batch is too large for the connection to hold."""
    batches = iter(loader)
    (worker,) = multiprocessing.active_children()
    (connection,) = [end for end in _transport._own_ends if not end.closed]
    assert connection.poll(30)
    time.sleep(0.1)
    return batches, worker.pid


@pytest.mark.parametrize("shared", [True, False])
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_worker_that_is_killed_with_batches_under_way(shared, number):
    batches, pid = worker_that_is_writing(DataLoader(Samples(large), num_workers=1, use_shared_memory=shared))
    os.kill(pid, number)
    seen = []
    with pytest.raises(RuntimeError, match=rf"pid {pid}\) was killed by signal {number:d}"):
        for batch in batches:
            seen.append(np.unique(batch.numpy()).tolist())
    assert seen == [[index] for index in range(len(seen))]


def test_a_killed_worker_whose_own_child_lives_on():
    wait, release = os.pipe()

    def start_helper(number):
        if os.fork() == 0:
            os.close(release)
            os._exit(len(os.read(wait, 1)))

    loader = DataLoader(Samples(large), num_workers=1, use_shared_memory=False, worker_init_fn=start_helper)
    try:
        batches, pid = worker_that_is_writing(loader)
        os.kill(pid, signal.SIGKILL)
        with pytest.raises(RuntimeError, match="killed by signal 9"):
            next(batches)
    finally:
        os.close(wait)
        os.close(release)


def test_timeout_covers_a_worker_that_stalls_in_the_middle_of_a_batch():
    loader = DataLoader(Samples(large), num_workers=1, use_shared_memory=False, timeout=0.2)
    batches, pid = worker_that_is_writing(loader)
    os.kill(pid, signal.SIGSTOP)
    with pytest.raises(RuntimeError, match="timed out"):
        next(batches)


def test_a_loop_that_is_left_early():
    loader = DataLoader(Samples(large, 100), num_workers=2)
    before = holdings()
    with pytest.raises(ZeroDivisionError):
        [1 / 0 for _ in loader]
    iter(loader)
    assert [index for index, _ in zip(range(2), loader, strict=False)] == [0, 1]
    assert holdings() == before


def test_persistent_workers_drop_the_errors_of_batches_that_nobody_asked_for():
    loader = DataLoader(Samples(lambda index: 6 // (1 - index)), num_workers=2, persistent_workers=True)
    assert [next(iter(loader)).item() for _ in range(3)] == [6, 6, 6]
    with pytest.raises(ZeroDivisionError):
        list(loader)
    assert next(iter(loader)).item() == 6


def test_persistent_workers_are_replaced_after_a_death():
    loader = DataLoader(Samples(large), num_workers=2, persistent_workers=True)
    assert firsts(loader) == list(range(8))
    os.kill(multiprocessing.active_children()[0].pid, signal.SIGKILL)
    with pytest.raises(RuntimeError, match="killed by signal 9"):
        firsts(loader)
    assert firsts(loader) == list(range(8))


def reap(*_):
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


@pytest.mark.parametrize("handler", [signal.SIG_IGN, reap])
def test_a_host_that_reaps_its_children_itself(handler):
    with handling(signal.SIGCHLD, handler):
        assert firsts(DataLoader(Samples(int), num_workers=2)) == list(range(8))
        with pytest.raises(RuntimeError, match=r"worker 1 .* (has ended|exited)"):
            list(DataLoader(Samples(lambda i: os._exit(1) if i else time.sleep(60)), num_workers=2))


def test_a_host_that_handles_sigpipe_gets_none_from_a_dead_worker():
    seen = []
    with handling(signal.SIGPIPE, lambda *_: seen.append("SIGPIPE")):
        batches, pid = worker_that_is_writing(DataLoader(Samples(int), num_workers=1))
        os.kill(pid, signal.SIGKILL)
        os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
        with pytest.raises(RuntimeError, match="killed by signal 9"):
            list(batches)
    assert not seen and signal.SIGPIPE not in signal.pthread_sigmask(signal.SIG_BLOCK, [])


def test_a_host_with_a_default_timeout_for_sockets():
    socket.setdefaulttimeout(0.01)
    try:
        dataset = Samples(lambda index: time.sleep(0.03) or (large(index), "text" * 100_000))
        assert firsts(rows for rows, _ in DataLoader(dataset, num_workers=2)) == list(range(8))
    finally:
        socket.setdefaulttimeout(None)


def test_a_workers_signals_do_not_wake_the_hosts_event_loop():
    reading, writing = socket.socketpair()
    with reading, writing, handling(signal.SIGUSR1, lambda *_: None):
        writing.setblocking(False)
        before = signal.set_wakeup_fd(writing.fileno())
        try:
            list(DataLoader(Samples(lambda i: signal.raise_signal(signal.SIGUSR1) or i), num_workers=1))
        finally:
            signal.set_wakeup_fd(before)
        writing.send(b"nothing")
        assert reading.recv(100) == b"nothing"


def test_a_host_that_has_run_out_of_descriptors(monkeypatch):
    monkeypatch.delattr(os, "memfd_create", raising=False)  # as in conda's Python
    batches = iter(DataLoader(Samples(large), num_workers=1))
    with pytest.raises(OSError, match="use_shared_memory=False") as caught, hosts.limited("NOFILE", 3):
        next(batches)
    assert caught.value.errno == errno.EMFILE


def test_batches_take_the_connection_when_a_memory_file_cannot_hold_them():
    import resource

    def limit(number):
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 16, 1 << 16))

    for index, batch in enumerate(DataLoader(Samples(large), num_workers=1, worker_init_fn=limit)):
        assert np.array_equal(batch.numpy()[0], large(index))


PROLOGUE = """
import multiprocessing, os, signal, sys, time, numpy, yuloh

class Samples(yuloh.io.Dataset):
    def __len__(self):
        return 8
    def __getitem__(self, index):
        if index > 1 and "stuck" in sys.argv:
            os.write(1, b"stuck\\n")
            sum(range(10**10))  # which keeps the GIL
        return numpy.full(1 << 20, index, "float32")

def total(**options):
    loader = yuloh.io.DataLoader(Samples(), num_workers=2, **options)
    return sum(int(batch.numpy()[0, -1]) for batch in loader)
"""


@contextlib.contextmanager
def stuck_program(folder, main):
    """Give a program once both its workers are deep in native code."""
    (folder / "train.py").write_text(PROLOGUE + main)
    command, pipe = [sys.executable, folder / "train.py", "stuck"], subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, start_new_session=True) as program:
        try:
            assert [program.stdout.readline() for _ in range(2)] == ["stuck\n"] * 2
            time.sleep(0.1)
            yield program
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(program.pid, signal.SIGKILL)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_busy_workers_end_with_a_killed_program(tmp_path, method):
    main = f"if __name__ == '__main__': multiprocessing.set_start_method({method!r}); total()"
    with stuck_program(tmp_path, main) as program:
        program.kill()
        # Workers share the program's output, so this returns only once they have all gone.
        assert program.communicate(timeout=20) == ("", "")


def test_ctrl_c_at_a_terminal_interrupts_only_the_loop(tmp_path):
    main = """if True:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        total(persistent_workers=True)
    except KeyboardInterrupt:
        sys.argv.remove("stuck")
        print(multiprocessing.active_children(), total())
    """
    with stuck_program(tmp_path, main) as program:
        os.killpg(program.pid, signal.SIGINT)
        assert program.communicate(timeout=20) == ("[] 28\n", "")


def test_ctrl_c_does_not_reach_a_worker_that_is_starting():
    main = """if True:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.register_at_fork(after_in_child=lambda: signal.raise_signal(signal.SIGINT))
    print(total(), signal.pthread_sigmask(signal.SIG_BLOCK, []))
    """
    assert hosts.output(PROLOGUE + main) == "28 set()\n"


def test_spawning_leaves_the_start_method_for_the_program_to_choose(tmp_path):
    (tmp_path / "train.py").write_text(
        PROLOGUE + "if __name__ == '__main__':\n"
        "    from yuloh.io import _workers; _workers._USUAL_METHOD = 'spawn'\n"
        "    print(total(), multiprocessing.get_start_method(allow_none=True))"
    )
    assert hosts.output(tmp_path / "train.py") == "28 None\n"


def test_a_full_dev_shm_does_not_matter():
    assert (
        hosts.output(PROLOGUE + "print(total(), os.listdir('/dev/shm'))", full="/dev/shm")
        == "28 ['filler']\n"
    )
