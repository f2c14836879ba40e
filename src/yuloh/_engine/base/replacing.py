"""Writing to the paths that a user names, through any links, so that no file is ever seen half written."""

from __future__ import annotations

import io
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from .drafts import drafting
from .file_sets import Writer, drafted_set, finish_saving_of
from .files import creating, move, real_path, refuse_folder, sync_folder, writing_to


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a stream whose contents take the place of `path`, if the block ends without an error."""
    refuse_folder(path)
    if _is_special(path):
        contents = io.BytesIO()
        yield contents
        path.write_bytes(contents.getvalue())
        return
    target = real_path(path)
    with writing_to(path), drafting(target.parent) as draft:
        with creating(draft, like=target) as stream:
            yield stream
        finish_saving_of(target)  # or that older save would later be finished over this one
        move(draft, target)
        sync_folder(target.parent)


def replace_together(writers: Mapping[Path, Writer | None]) -> None:
    """Write files as a set, and remove those that have no writer. The first file is never absent.

    If links lead them into several folders, all are written before any is replaced, but each folder's are
    a set of their own.
    """
    folders: dict[Path, dict[str, Writer | None]] = {}
    with ExitStack() as stack:
        for path, write in writers.items():
            refuse_folder(path)
            if not _is_special(path):
                folders.setdefault((target := real_path(path)).parent, {})[target.name] = write
            elif write:
                write(stack.enter_context(replacing(path)))
        sets = [drafted_set(folder, files, keeps_first=True) for folder, files in folders.items()]
        for commit in [*map(stack.enter_context, sets)]:
            commit()


def _is_special(path: Path) -> bool:
    """A pipe or a device such as /dev/null must be written to, not replaced."""
    return path.exists() and not path.is_file()
