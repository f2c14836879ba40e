"""Real processes that save, and are killed at random moments. YULOH_TEST_KILLS says how many times."""

import collections
import itertools
import mmap
import os
import random
import signal
import sys
import time

import pytest

from tests.faults.writers import WRITERS, leftovers, source
from tests.support.hosts import fork
from yuloh._engine.base import drafts

pytestmark = [
    pytest.mark.skipif(sys.platform == "win32", reason="needs fork"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
]

KILLS = int(os.environ.get("YULOH_TEST_KILLS", "48"))
NUMBERS = [1, 2, 3, 4]
SAVED, SAVING, DRAFTS = range(3)  # the bytes that a child shares with its parent


@pytest.fixture(autouse=True)
def warm(monkeypatch):
    monkeypatch.setenv("YULOH_DEBUG", "reference")
    for number in NUMBERS:
        source(number)


def save_for_ever(writer, folder, shared):
    """Count the drafts that are begun, since most of a save's time goes on preparing its contents."""
    make = os.mkdir

    def mkdir(path, *args):
        make(path, *args)
        shared[DRAFTS] |= os.fspath(path).endswith(".tmp")

    os.mkdir, parent = mkdir, os.getppid()
    while os.getppid() == parent:
        shared[SAVING] = number = shared[SAVED] % len(NUMBERS) + 1
        writer.save(folder, number)
        shared[SAVED] = number


def time_on_disk(writer, folder, monkeypatch):
    """Return how long a save takes from the start of its draft."""
    starts, plain = [], drafts._new_name
    with monkeypatch.context() as patch:
        patch.setattr(drafts, "_new_name", lambda path: starts.append(time.monotonic()) or plain(path))
        writer.save(folder, 1)
    return time.monotonic() - starts[0]


def test_kills_at_random_moments_lose_nothing(tmp_path, monkeypatch):
    """A kill counts only if it leaves a draft, a lock or a committed save, and so fell within the writing."""
    chance, tally, spans = random.Random(10), collections.Counter(), {}
    for name, writer in WRITERS.items():
        (tmp_path / name).mkdir()
        writer.save(tmp_path / name, 2)
        spans[name] = min(time_on_disk(writer, tmp_path / name, monkeypatch) for _ in range(3))
    turns = itertools.cycle(WRITERS)
    name = next(turns)
    while tally["within the writing"] < KILLS:
        assert tally["kills"] < 20 * KILLS + 100, f"the kills keep missing {name}"
        writer, folder, shared = WRITERS[name], tmp_path / name, mmap.mmap(-1, 3)
        shared[SAVED] = shared[SAVING] = writer.number_in(folder)
        earlier, child = {*leftovers(folder)}, fork(save_for_ever, writer, folder, shared)
        while not shared[DRAFTS]:
            assert os.waitpid(child, os.WNOHANG) == (0, 0), f"{name} failed"
            time.sleep(0.0001)
        time.sleep(chance.uniform(0, 1.5 * spans[name]))
        os.kill(child, signal.SIGKILL)
        assert os.waitpid(child, 0)[1] == signal.SIGKILL, f"{name} failed"
        left = leftovers(folder)
        assert sum(entry.endswith(".tmp") for entry in left) <= 1, "drafts pile up"
        number = writer.number_in(folder)
        assert number in (shared[SAVED], shared[SAVING]), f"{name} lost a save that had returned"
        tally["kills"] += 1
        if {*left} - earlier and shared[SAVED] != shared[SAVING]:
            outcome = "old files" if number == shared[SAVED] else "new files"
            tally.update(["within the writing", "finished by the load" if ".yuloh-save" in left else outcome])
            name = next(turns)
    print(f"\n{dict(tally)}")


@pytest.mark.parametrize("name", ["save", "Model.save", "jit.save-weights", "jit.save-methods"])
def test_two_savers_and_a_reader(tmp_path, name):
    writer = WRITERS[name]
    writer.save(tmp_path, 1)

    def save(number):
        for _ in range(10):
            writer.save(tmp_path, number)

    savers = [fork(save, number) for number in (2, 3)]
    for saver in savers:
        while not (ended := os.waitpid(saver, os.WNOHANG))[0]:
            assert writer.number_in(tmp_path) in (1, 2, 3)
            time.sleep(0.002)
        assert ended[1] == 0
    assert writer.number_in(tmp_path) in (2, 3) and leftovers(tmp_path) == []
