"""Telling what a file is from its first bytes, so that a wrong file gets a useful error."""

from __future__ import annotations

import re
from enum import Enum
from pathlib import Path
from typing import BinaryIO

from ..base.errors import ModelError

HEAD_SIZE = 256


class Content(Enum):
    """The kinds of file that get mixed up. Each value finishes the sentence "The file ..."."""

    EMPTY = "is empty"
    LFS_POINTER = "is a Git LFS pointer, not the file that it stands for. Run `git lfs pull`"
    HTML = "is an HTML page, probably saved in place of a download. Fetch the raw file"
    ARCHIVE = "is an archive. Unpack it first"
    PICKLE = (
        "is a pickle, such as the .pdparams file of `paddle.save`. Inference needs the model and "
        ".pdiparams files that `paddle.jit.save` exports"
    )
    TENSORS = "holds parameters, not a program. Are the model and params files swapped?"
    PIR = "holds a JSON program, not parameters. Are the model and params files swapped?"
    PROGRAM_DESC = "holds a program, not parameters. Are the model and params files swapped?"
    UNKNOWN = "is not in any of Paddle's formats"

    def error(self, label: str) -> ModelError:
        return ModelError(f"{label} {self.value}{'' if self.value.endswith('?') else '.'}")


_SIGNATURES = (
    (rb"\Z", Content.EMPTY),
    (rb"\0\0\0\0|[\1-\x09]\0{11}", Content.TENSORS),  # The second is a later version.
    # Field 1 (a block), its length, then the block's own field 1 (index 0).
    (rb"\n[\x80-\xff]{0,4}[\0-\x7f]\x08\0", Content.PROGRAM_DESC),
    (rb"(\xef\xbb\xbf)?\s*\{|(\xff\xfe|\xfe\xff)[\s\0]*\{", Content.PIR),
    (rb"(\xef\xbb\xbf)?\s*<[!?a-zA-Z][\s -~]{3}", Content.HTML),
    (rb"version https://git-lfs", Content.LFS_POINTER),
    (rb"\x80[\x02-\x09]", Content.PICKLE),
    (rb"PK\x03\x04|\x1f\x8b|\xfd7zXZ|BZh[1-9]1AY|[^\0]{1,99}\0{8}.*[0-7]{6}[ \0]", Content.ARCHIVE),
)


def identify(head: bytes) -> Content:
    matches = (kind for pattern, kind in _SIGNATURES if re.match(pattern, head[:HEAD_SIZE], re.DOTALL))
    return next(matches, Content.UNKNOWN)


def refuse_placeholder(path: Path, label: str) -> None:
    """Call this for a file that could not be read. It raises if that is what a failed download leaves."""
    with open_file(path, label) as stream:
        if (content := identify(stream.read(HEAD_SIZE))) in (
            Content.EMPTY,
            Content.LFS_POINTER,
            Content.HTML,
        ):
            raise content.error(label) from None


def open_file(path: Path, label: str) -> BinaryIO:
    """Open a regular file. Anything else is refused, since reading a pipe could block for ever."""
    try:
        if path.is_file():
            return path.open("rb")
        problem = "is a folder" if path.is_dir() else "is not a regular file"
        problem = problem if path.exists() else "does not exist"
    except OSError as error:
        problem = f"cannot be read: {error.strerror}"
    raise ModelError(f"{label} {problem}.")
