"""Whatever stops a save, the old files or the new ones load, as a matching set."""

import contextlib
import errno
import io
import itertools
import os
import shutil
import signal
import stat
import sys
import threading
import time
from pathlib import Path

import pytest

import yuloh
from tests.faults.writers import WRITERS, leftovers, state, trainer
from tests.support import hosts
from yuloh._checkpoints.sets import save_set
from yuloh._engine.base import drafts

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits, links and signals")

CALLS = [(os, name) for name in ("fsync", "mkdir", "rename", "replace", "unlink", "rmdir", "chmod")]
every_writer = pytest.mark.parametrize("writer", WRITERS.values(), ids=WRITERS)
MODEL, STATIC, SINGLE = (WRITERS[name] for name in ("Model.save", "static.save", "save"))


def some_writers(*names):
    return pytest.mark.parametrize("writer", [WRITERS[name] for name in names], ids=names)


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)  # which matters only in a power cut
    monkeypatch.setenv("YULOH_DEBUG", "reference")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


def replace_call(patch, module, name, function):
    patch.setattr(module, name, function)
    if sys.version_info < (3, 11):  # whose pathlib keeps the functions that it found at import
        patch.setattr(Path._accessor, name, function, raising=False)


@contextlib.contextmanager
def before_each_call(action):
    """Call `action` with the position of each call that changes the file system."""
    counter, is_inside = itertools.count(), threading.Lock()

    def wrapped(function, changes=lambda *args, **named: True):
        def call(*args, **named):
            if changes(*args, **named) and is_inside.acquire(blocking=False):
                try:
                    action(next(counter))
                finally:
                    is_inside.release()
            return function(*args, **named)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for module, name in CALLS:
            replace_call(patch, module, name, wrapped(getattr(module, name)))
        opening = wrapped(io.open, lambda file, mode="r", *args, **named: mode[0] != "r")
        replace_call(patch, io, "open", opening)
        yield counter


def killed_states(folder, work):
    """Return copies of the folder as a kill before each call would leave it, and as it is at the end."""
    copies = []

    def copy(_):
        copies.append(shutil.copytree(folder, folder.with_name(f"{folder.name}-{len(copies)}")))

    with before_each_call(copy):
        work()
    copy(None)
    return copies


def interrupted(writer, folder):
    """Return the states in which a save of 2 over 1 is committed, but has steps left."""
    writer.save(folder, 1)
    states = killed_states(folder, lambda: writer.save(folder, 2))
    return [copy for copy in states if any(copy.glob(".yuloh-save/0*"))]


@pytest.mark.parametrize("old", [1, 2])
@every_writer
def test_a_kill_at_any_call(writer, folder, old):
    writer.save(folder, old)
    found = []
    for copy in killed_states(folder, lambda: writer.save(folder, old + 1)):
        found.append(writer.number_in(copy))
        if old == 1:
            writer.save(copy, 4)
            assert (writer.number_in(copy), leftovers(copy)) == (4, [])
    assert found == sorted(found) and set(found) == {old, old + 1}


@some_writers("Model.save", "jit.save")
def test_a_kill_of_the_load_that_finishes_a_save(writer, folder):
    first = interrupted(writer, folder)[0]
    assert {writer.number_in(copy) for copy in killed_states(first, lambda: writer.number_in(first))} == {2}


def fail_at_each_call(writer, folder, error):
    found = set()
    for position in itertools.count():

        def fail(at, position=position):
            if at == position:
                raise error

        writer.save(folder, 1)
        with before_each_call(fail) as counter:
            try:
                writer.save(folder, 2)
                raised = None
            except type(error) as caught:
                raised = caught
        found.add((number := writer.number_in(folder), raised is None))
        if number == 1:
            assert leftovers(folder) == [] and str(error.args[-1]) in str(raised)
        for draft in folder.rglob(".yuloh-*.tmp"):  # whose removal was the call that failed
            shutil.rmtree(draft)
        if next(counter) <= position:
            return found


@every_writer
def test_a_full_disk_at_any_call(writer, folder):
    found = fail_at_each_call(writer, folder, OSError(errno.ENOSPC, "No space left on device"))
    assert {(1, False), (2, True)} <= found and (1, True) not in found


@some_writers("save", "Model.save")
def test_ctrl_c_at_any_call(writer, folder):
    assert fail_at_each_call(writer, folder, KeyboardInterrupt("stop")) == {(1, False), (2, False), (2, True)}


@every_writer
def test_a_disk_that_fills_within_a_write(writer, folder):
    writer.save(folder, 2)
    largest = max(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    writer.save(folder, 1)
    for room in (0, 100, largest // 2, largest - 50):
        full_disk = pytest.raises(OSError, match=f"cannot write {folder}.*File too large")
        with full_disk as caught, hosts.limited("FSIZE", room):
            writer.save(folder, 2)
        assert caught.value.errno == errno.EFBIG or "yuloh " in str(caught.value)  # or a command's line
        assert (writer.number_in(folder), leftovers(folder)) == (1, [])


def test_an_unpicklable_value_in_the_last_file_of_a_set(folder):
    MODEL.save(folder, 1)
    model, _ = trainer(3)
    model._scaler.numbers = (number for number in [3])
    with pytest.raises(TypeError, match="generator"):
        model.save(str(folder / "net"))
    assert (MODEL.number_in(folder), leftovers(folder)) == (1, [])


def test_a_program_that_finishes_nothing_always_finds_weights_and_never_a_mixture(folder):
    states = interrupted(STATIC, folder)
    for copy in states:
        shutil.rmtree(copy / ".yuloh-save")
        found = [yuloh.load(path) for path in copy.glob("net.*")]
        assert "a" in yuloh.load(copy / "net.pdparams")
        assert len({float(tensor[0]) for part in found for tensor in part.values()}) == 1
    assert states


@some_writers("static.save", "jit.save")
def test_what_another_program_saves_after_a_kill_is_kept(writer, folder, tmp_path):
    writer.save(other := tmp_path / "other", 5)
    for copy in (states := interrupted(writer, folder)):
        (copy / "net.pdmodel").unlink(missing_ok=True)
        shutil.copytree(other, copy, dirs_exist_ok=True)
        assert writer.number_in(copy) == 5
    assert states


def test_one_file_that_is_saved_after_a_kill_is_kept_with_the_rest_of_the_set(folder):
    for copy in (states := interrupted(STATIC, folder)):
        yuloh.save(state(5), copy / "net.pdparams")
        assert SINGLE.number_in(copy) == 5 and yuloh.load(copy / "net.pdopt")["b"][0] == 2
    assert states


def test_a_save_that_cannot_be_finished_stops_only_loads_of_its_own_files(folder):
    yuloh.save(state(7), folder / "earlier.pdparams")
    copy = interrupted(STATIC, folder)[0]

    def refuse(_):
        raise OSError(errno.EROFS, "Read-only file system")

    with before_each_call(refuse):
        assert yuloh.load(copy / "earlier.pdparams")["a"][0] == 7
        with pytest.raises(ValueError, match="was interrupted, and cannot be finished: Read-only"):
            STATIC.number_in(copy)
    assert STATIC.number_in(copy) == 2


@some_writers("Model.save", "static.save", "jit.save-methods", "jit.save-weights")
def test_a_save_between_the_reads_of_a_load(writer, folder, monkeypatch):
    for position in itertools.count():
        writer.save(folder, 1)
        reads, plain = itertools.count(), io.open

        def opening(file, mode="r", *args, reads=reads, plain=plain, position=position, **named):
            if mode == "rb" and next(reads) == position:
                writer.save(folder, 3)
            return plain(file, mode, *args, **named)

        with monkeypatch.context() as patch:
            replace_call(patch, io, "open", opening)
            number = writer.number_in(folder)
        if next(reads) <= position:
            break
        assert number in (1, 3)
    assert position >= 2


@pytest.mark.parametrize("moment", ["writing", "moving"])
def test_a_signal_handler_may_save_during_a_save(folder, moment):
    calls = []

    def interrupt(_):
        if not calls and any(folder.glob(".yuloh-*/new/0*" if moment == "writing" else ".yuloh-save")):
            calls.append(signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1))

    previous = signal.signal(signal.SIGUSR1, lambda *_: trainer(3)[0].save(str(folder / "last" / "../net")))
    (folder / "last").mkdir()
    try:
        with before_each_call(interrupt):
            MODEL.save(folder, 2)
    finally:
        signal.signal(signal.SIGUSR1, previous)
    assert calls and MODEL.number_in(folder) == (2 if moment == "writing" else 3)


@some_writers("save", "Model.save", "jit.save")
def test_permissions_and_owners_are_kept(writer, folder):
    writer.save(folder, 1)
    owner = (1234, 1234) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    for path in folder.iterdir():
        os.chown(path, *owner)
        path.chmod(0o640)
    writer.save(folder, 3)
    found = {
        (stat.S_IMODE((own := path.stat()).st_mode), own.st_uid, own.st_gid) for path in folder.iterdir()
    }
    assert found == {(0o640, *owner)}


@pytest.mark.parametrize("is_scattered", [False, True])
@some_writers("save", "static.save")
def test_checkpoints_are_written_through_links(writer, folder, tmp_path, is_scattered):
    writer.save(folder, 1)
    for path in (links := [*folder.iterdir()]):
        target = tmp_path / (path.suffix if is_scattered else "disk") / f"kept{path.suffix}"
        target.parent.mkdir(exist_ok=True)
        path.symlink_to(path.rename(target))
    writer.save(folder, 2)
    assert writer.number_in(folder) == 2 and all(path.is_symlink() for path in links)
    if not is_scattered:
        assert (1, True) not in fail_at_each_call(writer, folder, OSError(errno.EIO, "Input/output error"))


def test_a_set_may_send_a_file_to_a_device(folder):
    (folder / "net.pdopt").symlink_to(os.devnull)
    STATIC.save(folder, 1)
    assert SINGLE.number_in(folder) == 1 and (folder / "net.pdopt").is_char_device()


def test_a_file_system_that_cannot_rename_folders_still_takes_a_set(folder, monkeypatch):
    def replace(source, target, plain=os.replace):
        if os.path.isdir(source):
            raise OSError(errno.ENOTSUP, "Operation not supported")
        plain(source, target)

    monkeypatch.setattr(os, "replace", replace)
    for number in (1, 2, 3):
        MODEL.save(folder, number)
        assert (MODEL.number_in(folder), leftovers(folder)) == (number, [])


def test_a_model_without_an_optimizer_leaves_the_optimizers_file(folder):
    save_set(folder / "net", {".pdopt": state(1)})
    yuloh.Model(yuloh.nn.Linear(1, 1)).save(str(folder / "net"))
    assert sorted(os.listdir(folder)) == ["net.pdopt", "net.pdparams"]


def test_only_abandoned_drafts_are_swept(folder):
    names = {
        "dead": f".yuloh-{drafts._host()}-{'0' * 12}.tmp",
        "elsewhere": f".yuloh-{'f' * 8}-{'1' * 12}.tmp",
        "old, elsewhere": f".yuloh-{'f' * 8}-{'2' * 12}.tmp",
        "old, not ours": ".yuloh-notes.tmp",
    }
    with drafts.drafting(folder) as live:
        for kind, name in names.items():
            (folder / name).mkdir()
            (folder / name / "new").touch()
            if kind.startswith("old"):
                os.utime(folder / name, (time.time() - 3 * 24 * 3600,) * 2)
        drafts._sweep.cache_clear()  # as in a new process
        SINGLE.save(folder, 1)
        assert {*leftovers(folder)} == {live.parent.name, names["elsewhere"], names["old, not ours"]}
