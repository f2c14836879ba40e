"""Running the `yuloh` command in this process."""

import contextlib
import io
import os

from yuloh._cli import main


def command(*words):
    """Return what the command prints. If it fails, raise what it says as a ValueError."""
    with (
        contextlib.redirect_stdout(io.StringIO()) as out,
        contextlib.redirect_stderr(io.StringIO()) as errors,
    ):
        status = main([*map(str, words)])
    if status:
        assert status == 1
        assert errors.getvalue().count("\n") == 1 or os.environ.get("YULOH_DEBUG")  # which adds a traceback
        raise ValueError(errors.getvalue())
    return out.getvalue() + errors.getvalue()
