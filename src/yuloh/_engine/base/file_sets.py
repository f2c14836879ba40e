"""Replacing several files in one folder, all of them or none.

A save writes its steps into a draft folder, a file each: `0000000-NAME` removes NAME, and `0000001+NAME`
becomes it. Renaming that folder commits the save. A step disappears as it is carried out, so whoever comes
next can finish an interrupted save. Old files go before any new one arrives, so that not even a program that
knows nothing of this finds the two mixed. The file `before` lists the old files' fingerprints, which show
whether such a program has saved there since.
"""

from __future__ import annotations

import errno
import functools
import os
import re
import sys
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple, TypeVar

from .drafts import drafting
from .errors import ModelError
from .files import creating, move, real_path, refuse_folder, remove, remove_folder, sync_folder, writing_to
from .locks import locked

Result = TypeVar("Result")
Writer = Callable[[BinaryIO], object]

_COMMITTED, _DISCARDED, _LOCK, _BEFORE = ".yuloh-save", ".yuloh-draft", ".yuloh-lock", "before"
_STEP = re.compile(r"\d+([-+])(.+)", re.DOTALL)
_SAMPLES, _SAMPLE_BYTES = 16, 4096
_ATTEMPTS = 100
_CANNOT_RENAME_FOLDERS = (errno.ENOSYS, errno.ENOTSUP, errno.EXDEV, errno.EMFILE)


class _Step(NamedTuple):
    file: Path
    sign: str
    target: Path


def replace_files(folder: Path, contents: Mapping[str, bytes | None]) -> None:
    """Give the named files these contents, or remove them for None.

    The first file is the first to go and the last to arrive. So while it is there, the set is whole.
    """
    with drafted_set(folder, contents) as commit:
        commit()


@contextmanager
def drafted_set(
    folder: Path, contents: Mapping[str, bytes | Writer | None], *, keeps_first: bool = False
) -> Iterator[Callable[[], None]]:
    """Write a set's draft, and yield the function that commits it.

    With `keeps_first`, the first file is replaced in one step, after the others go and before they arrive.
    So a program that looks for it always finds it.
    """
    for name in contents:
        refuse_folder(folder / name)
    with writing_to(folder / next(iter(contents))):
        folder.mkdir(parents=True, exist_ok=True)
    with writing_to(folder / next(iter(contents))), drafting(folder) as draft:
        draft.mkdir()
        arriving = [(name, data) for name, data in contents.items() if data is not None]
        for number, (name, data) in enumerate(arriving if keeps_first else arriving[::-1], len(contents)):
            with writing_to(folder / name), creating(draft / f"{number:07}+{name}", folder / name) as stream:
                if callable(data):
                    data(stream)
                else:
                    stream.write(data)
        kept = arriving[0][0] if keeps_first and arriving else None
        yield lambda: _in_turn(folder, functools.partial(_commit, draft, folder, [*contents], kept))


def finish_saving(folder: Path) -> bool:
    """Wait for a save that is moving its files into a folder, or finish it. Tell whether there was one."""
    if not os.path.lexists(folder / _COMMITTED):
        return False
    _in_turn(folder, lambda: None)
    return True


def finish_saving_of(path: Path) -> None:
    """Finish a save beside a file or a prefix. If that fails, it matters only if the save includes it."""
    path = real_path(path)
    try:
        finish_saving(path.parent)
    except OSError as error:
        with suppress(OSError):
            if any(f"{step.target.name}.".startswith(f"{path.name}.") for step in _steps(path.parent)):
                raise unfinished(path.parent, error) from None


def unfinished(folder: Path, error: OSError) -> ModelError:
    return ModelError(
        f"A save into {folder} was interrupted, and cannot be finished: {error.strerror}. Load from it once "
        "with the right to write there, or from a copy of the folder."
    )


def read_set(files: Callable[[], Iterable[Path]], read: Callable[[], Result]) -> Result:
    """Call `read`, and again if any of the files that it reads was saved meanwhile."""
    for _ in range(_ATTEMPTS):
        before = _stamps(files())
        try:
            result = read()
        except (ModelError, OSError):
            if _stamps(files()) == before:
                raise
        else:
            if _stamps(files()) == before:
                return result
    raise ModelError(f"{next(iter(before))} is being replaced faster than it can be read.")


def _stamps(paths: Iterable[Path]) -> dict[Path, tuple[int, int, int] | None]:
    stamps: dict[Path, tuple[int, int, int] | None] = dict.fromkeys(paths)
    for path in stamps:
        finish_saving_of(path)
    for path in stamps:
        with suppress(OSError):
            stamps[path] = (status := path.stat()).st_ino, status.st_mtime_ns, status.st_size
    return stamps


def _in_turn(folder: Path, action: Callable[[], None]) -> None:
    """Finish any earlier save and call `action`, under the folder's lock.

    A signal's handler may save too, and would wait for ever for a lock that its own thread held. So another
    thread does this, which Ctrl-C does not stop halfway either.
    """
    errors: list[BaseException] = []

    def run() -> None:
        try:
            with locked(folder / _LOCK):
                _resume(folder)
                action()
        except BaseException as error:
            errors.append(error)

    thread = threading.Thread(target=run, name="yuloh-save")
    if not sys.is_finalizing():
        with suppress(RuntimeError):  # No thread can start while Python exits.
            thread.start()
    if thread.ident is None:
        run()
    else:
        thread.join()
    if errors:
        raise errors[0]


def _commit(draft: Path, folder: Path, names: list[str], kept: str | None) -> None:
    present = [name for name in names if os.path.lexists(folder / name)]
    for number, name in enumerate(present):
        if name != kept:
            (draft / f"{number:07}-{name}").touch()
    with creating(draft / _BEFORE) as stream:
        stream.write(b" ".join(_fingerprint(folder / name) or _mark(name) for name in present))
    sync_folder(draft)
    try:
        move(draft, folder / _COMMITTED)
    except OSError as error:
        if kept is None or error.errno not in _CANNOT_RENAME_FOLDERS:
            raise
        _one_by_one(_steps(folder, draft))
    else:
        _carry_out(folder)


def _one_by_one(steps: list[_Step]) -> None:
    """Some mounts of object stores rename only files. Each is then replaced whole, but not as a set."""
    for step, sign, target in {step.target: step for step in steps}.values():
        if sign == "+":
            move(step, target)
        else:
            remove(target)


def _mark(name: str) -> bytes:
    return b"%x" % zlib.crc32(os.fsencode(name))


def _fingerprint(path: Path) -> bytes | None:
    """Sum up a file's name, its size and some samples. Its times would not survive a copy of the folder."""
    if not path.is_file() or not os.access(path, os.R_OK):
        return None
    total = 0
    with path.open("rb") as stream:
        size = stream.seek(0, os.SEEK_END)
        for index in range(_SAMPLES):
            stream.seek(max(size - _SAMPLE_BYTES, 0) * index // (_SAMPLES - 1))
            total = zlib.crc32(stream.read(_SAMPLE_BYTES), total)
    return b"%s:%x:%x" % (_mark(path.name), size, total)


def _steps(folder: Path, home: Path | None = None) -> list[_Step]:
    home = home or folder / _COMMITTED
    matches = filter(None, map(_STEP.fullmatch, sorted(os.listdir(home))))
    return [_Step(home / match[0], match[1], folder / match[2]) for match in matches]


def _is_overtaken(folder: Path) -> bool:
    """Tell whether another program has saved here since, so that the remaining steps would spoil its set."""
    steps, record = _steps(folder), folder / _COMMITTED / _BEFORE
    if not record.is_file():  # as earlier releases left it
        return bool(steps) and steps[0].sign == "+" and os.path.lexists(steps[-1].target)
    before = {None, *record.read_bytes().split()}
    return any({_mark(step.target.name), _fingerprint(step.target)}.isdisjoint(before) for step in steps)


def _resume(folder: Path) -> None:
    committed = folder / _COMMITTED
    with suppress(OSError):
        remove_folder(folder / _DISCARDED)
    if committed.is_symlink() or committed.is_file():
        committed.unlink()
    if not committed.is_dir():
        return
    if _is_overtaken(folder):
        move(committed, folder / _DISCARDED)
        remove_folder(folder / _DISCARDED)
    else:
        _carry_out(folder)


def _carry_out(folder: Path) -> None:
    previous = None
    for step, sign, target in _steps(folder):
        if sign != previous:
            # After a power cut, no removal may be found undone or be done again once a new file is in place.
            sync_folder(folder)
            sync_folder(step.parent)
        if sign == "+":
            move(step, target)
        else:
            remove(target)
            remove(step)
        previous = sign
    sync_folder(folder)
    remove_folder(folder / _COMMITTED)
