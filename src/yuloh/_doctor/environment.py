"""Checks what lies around yuloh: its dependencies, the C compiler, the `paddle` alias and the cache."""

from __future__ import annotations

import ctypes
import os
import platform
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from .. import version
from .._compat import alias
from .._deploy.compiler import find_compiler
from .._engine.base import folders
from .._engine.kernels import cache
from .findings import REPORT_IT, Finding


def versions() -> Iterator[Finding]:
    found = {name: _version_of(name) for name in ("yuloh", "numpy", "llvmlite")}
    found |= {
        "paddle": version.full_version,
        "python": platform.python_version(),
        "system": platform.platform(),
    }
    summary = (
        "yuloh {yuloh}, which follows Paddle {paddle}, with NumPy {numpy} and llvmlite {llvmlite}.\n"
        "Python {python} on {system}."
    )
    shown = {name: text or "(not installed)" for name, text in found.items()}
    yield Finding("versions", "ok", summary.format_map(shown), details=found)


def _version_of(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def c_compiler() -> Iterator[Finding]:
    try:
        compiler = find_compiler()
    except RuntimeError as error:
        yield Finding("c compiler", "missing", "Only `yuloh sdk` and `export --to c` need one.", str(error))
        return
    details = {"command": list(compiler.command), "triple": compiler.triple}
    name = f"{shlex.join(compiler.command)} ({compiler.triple})"
    with tempfile.TemporaryDirectory(prefix="yuloh-doctor-", ignore_cleanup_errors=True) as folder:
        source, library = Path(folder, "trial.c"), Path(folder, "trial.so")
        source.write_text("#include <string.h>\nint length(const char *text) { return (int)strlen(text); }\n")
        try:
            compiler.run("-shared", "-fPIC", "-o", library, source)
            length = ctypes.CDLL(str(library)).length(b"yuloh")
        except (RuntimeError, OSError) as error:
            fix = (
                "Install the C library's headers (libc6-dev or glibc-devel), or name another compiler in CC."
            )
            summary = f"{name} cannot build a library that loads here. {error}"
            yield Finding("c compiler", "unusable", summary, fix, details)
            return
    if length == len("yuloh"):
        yield Finding("c compiler", "ok", f"{name} built a library, which ran.", details=details)
    else:
        fix = "Name another compiler in CC."
        yield Finding(
            "c compiler", "failed", f"{name} built a library that gave a wrong result.", fix, details
        )


def _ask_python(code: str, variables: dict[str, str] | None = None) -> str:
    done = subprocess.run([sys.executable, "-c", code], env=variables, capture_output=True, text=True)
    return (done.stderr if done.returncode else done.stdout).strip().rpartition("\n")[2]


def paddle_alias() -> Iterator[Finding]:
    # An installed Paddle is only looked for. Importing it takes seconds, and may crash.
    origin = _ask_python(
        "import importlib.util as u; print(getattr(u.find_spec('paddle'), 'origin', None) or '')"
    )
    is_on = bool(origin) and Path(origin).is_relative_to(alias.ALIAS_PATH)
    details = {"on": is_on, "paddle": origin or None}
    answer = _ask_python(
        "import paddle.nn, yuloh.nn; print(paddle.nn is yuloh.nn)", alias.aliased_environment()
    )
    if answer != "True":
        yield Finding("alias", "unusable", f"`import paddle` fails under it: {answer}", REPORT_IT, details)
    elif is_on:
        yield Finding("alias", "ok", "On: `import paddle` gives yuloh.", details=details)
    else:
        otherwise = f"gives {os.path.dirname(origin)}" if origin else "fails"
        summary = f"Off: `import paddle` gives yuloh under `yuloh exec`, and otherwise {otherwise}."
        yield Finding("alias", "missing", summary, "yuloh alias on", details)


def disk_cache() -> Iterator[Finding]:
    folder, sizes = folders.cache_dir(), {name: cache.usage(name) for name in cache.LIMITS}
    if folder is None:
        summary = "There is no home folder, so each process compiles its kernels again."
        yield Finding("cache", "unusable", summary, "Set YULOH_CACHE_DIR to a folder that can be written to.")
        return
    details = {"folder": str(folder)} | {
        name: {"entries": len(each), "bytes": sum(each)} for name, each in sizes.items()
    }
    try:
        for name in sizes:
            (folder / name).mkdir(0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryFile(dir=folder / name, buffering=0) as stream:
                stream.write(bytes(1 << 16))
    except OSError as error:
        summary = (
            f"{folder} cannot be written to ({error.strerror}), so each process compiles its kernels again."
        )
        yield Finding("cache", "unusable", summary, "Set YULOH_CACHE_DIR to a folder that can.", details)
        return
    held = " and ".join(f"{len(each)} {name} ({sum(each) / 1e6:.1f} MB)" for name, each in sizes.items())
    yield Finding("cache", "ok", f"{folder} can be written to, and holds {held}.", details=details)
