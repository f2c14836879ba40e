"""Replacing several files in one folder, all of them or none.

A save writes its steps into a draft folder, a file each: `00000-NAME` removes NAME, and `00001+NAME` becomes
it. Renaming that folder commits the save. A step disappears as it is carried out, so whoever comes next can
finish an interrupted save. Every old file goes before any new one arrives, so that not even a program that
knows nothing of this finds the two mixed.
"""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from .files import move, remove, remove_folder, sync_folder
from .locks import locked

_DRAFT, _COMMITTED, _LOCK = ".yuloh-draft", ".yuloh-save", ".yuloh-lock"
_STEP = re.compile(r"\d+([-+])(.+)")


def replace_files(folder: Path, contents: Mapping[str, bytes | None]) -> None:
    """Give the named files these contents, or remove them for None.

    The first file is the first to go and the last to arrive. So while it is there, the set is whole.
    """
    for name in contents:
        if (folder / name).is_dir():
            raise IsADirectoryError(f"cannot write {folder / name}: it is a folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder / _LOCK):
            _resume(folder)
            try:
                _write_draft(folder, contents)
                move(folder / _DRAFT, folder / _COMMITTED)
            finally:
                _discard_draft(folder)
            _carry_out(folder)
    except OSError as error:
        raise OSError(f"cannot write {folder / next(iter(contents))}: {error.strerror or error}.") from error


def finish_saving(folder: Path) -> bool:
    """Wait for a save that is moving its files into a folder, or finish it. Tell whether there was one."""
    if not os.path.lexists(folder / _COMMITTED):
        return False
    with locked(folder / _LOCK):
        _resume(folder)
    return True


def _write_draft(folder: Path, contents: Mapping[str, bytes | None]) -> None:
    import shutil  # slow to import, and every load needs this module

    draft = folder / _DRAFT
    draft.mkdir()
    steps = [("-", name, b"") for name in contents if os.path.lexists(folder / name)]
    steps += [("+", name, data) for name, data in reversed([*contents.items()]) if data is not None]
    for number, (sign, name, data) in enumerate(steps):
        step = draft / f"{number:07}{sign}{name}"
        with step.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if sign == "+" and (folder / name).is_file():
            shutil.copymode(folder / name, step)
    sync_folder(draft)


def _steps(folder: Path) -> list[tuple[Path, str, Path]]:
    matches = filter(None, map(_STEP.fullmatch, sorted(os.listdir(folder / _COMMITTED))))
    return [(folder / _COMMITTED / match[0], match[1], folder / match[2]) for match in matches]


def _discard_draft(folder: Path) -> None:
    with suppress(OSError):
        remove_folder(folder / _DRAFT)


def _resume(folder: Path) -> None:
    committed = folder / _COMMITTED
    _discard_draft(folder)  # left by a saver that was killed
    if committed.is_symlink() or committed.is_file():
        committed.unlink()
    if not committed.is_dir():
        return
    steps = _steps(folder)
    if steps and steps[0][1] == "+" and os.path.lexists(steps[-1][2]):
        # Another program has saved here since, and the rest of these files would spoil its set.
        move(committed, folder / _DRAFT)
        remove_folder(folder / _DRAFT)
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
