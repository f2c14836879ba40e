"""The `yuloh` command. A subcommand's module is imported only when it runs."""

from __future__ import annotations

import importlib
import io
import os
import sys
from collections.abc import Sequence

from .._engine.base.text import printable
from .parser import parse

# What bad files, data and settings raise. Anything else is a fault in yuloh, and keeps its traceback.
_USER_ERRORS = (OSError, ValueError, TypeError, IndexError, RuntimeError, MemoryError)


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.encoding.lower() != "utf-8":
        # A pipe on Windows has the local code page, which may lack the letters of a file's name.
        sys.stdout.reconfigure(errors="backslashreplace")
    options = parse(sys.argv[1:] if argv is None else argv)
    try:
        status: int | None = importlib.import_module(f"{__name__}.{options.command}").main(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader left, as `head` does. Python flushes once more at exit, and must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except _USER_ERRORS as error:
        if os.environ.get("YULOH_DEBUG"):
            import traceback

            traceback.print_exc()
        print(f"yuloh {options.command}: {printable(_one_line(error))}", file=sys.stderr)
        return 1
    return status or 0


def _one_line(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}."
    return " ".join(str(error).splitlines()) or type(error).__name__
