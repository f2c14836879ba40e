"""Find out what this Python environment consists of, and write a library that embeds it."""

from __future__ import annotations

import os
import sys
import sysconfig
import tempfile
from pathlib import Path

from ..compiler import Compiler
from ..package import write_package
from .structures import PROTOCOL

_HERE = Path(__file__).absolute().parent

# python.c runs this first. A host's own Python keeps its path, and gains ours only if it has no yuloh.
_SCRIPT = """\
try:
    import importlib.util, sys
    path = {path!a}
    if is_ours:
        sys.path[:] = path
        sys.executable = ""  # As in any embedded Python, no helper processes are started.
    elif importlib.util.find_spec("yuloh") is None and sys.version_info[:2] == {version!a}:
        sys.path += [entry for entry in path if entry not in sys.path]
    from yuloh._deploy.sdk.bridge import connect
    serve = connect({protocol})
except Exception as error:
    failure = str(error).encode(errors="backslashreplace")
"""


def write_sdk(directory: Path, compiler: Compiler) -> Path:
    """Write the package, and return the library's path."""
    version = sys.version_info[:2]
    texts = {
        "library": str(find_shared_library()),
        "executable": os.path.abspath(sys.executable),
        "version": "{}.{}.".format(*version),
        "script": _SCRIPT.format(path=_module_path(), version=version, protocol=PROTOCOL),
    }
    if (compiler.system == "windows") != (os.name == "nt"):
        raise ValueError(
            f"The compiler is for {compiler.triple}, but the library embeds this machine's Python."
        )
    with tempfile.TemporaryDirectory() as scratch:
        environment = Path(scratch, "environment.c")
        lines = [f'const char yl_python_{name}[] = "{_escaped(text)}";\n' for name, text in texts.items()]
        environment.write_text("".join(lines), encoding="ascii")
        sources = [_HERE / "engine.c", _HERE / "python.c", environment]
        return write_package(directory, compiler, sources, libraries=["-ldl"] * (sys.platform == "linux"))


def find_shared_library() -> Path:
    """Return this Python's shared library. Debian and conda ship one beside a static executable."""
    release, setting = "{}.{}".format(*sys.version_info), sysconfig.get_config_var
    stem = f"libpython{setting('LDVERSION') or release}"
    names = [f"{stem}.so.1.0", f"{stem}.so", f"{stem}.dylib", f"python{release.replace('.', '')}.dll"]
    prefix = Path(sys.base_prefix)
    folders = [prefix / "lib", prefix / "lib64", prefix / "lib" / (setting("MULTIARCH") or ""), prefix]
    if setting("LIBDIR"):
        folders.append(Path(setting("LIBDIR")))
    for path in (folder / name for folder in folders for name in names):
        if path.is_file():
            return path
    raise RuntimeError(
        f"This Python ({sys.executable}) has no shared library to embed: there is no {stem}.so under "
        f"{prefix}. Install it (libpython{release} on Debian), or use a Python from conda-forge or one built "
        "with --enable-shared. `yuloh export --to c` needs none."
    )


def _module_path() -> list[str]:
    """Return `sys.path`, without the folder that is there only because the command was started from it."""
    accidental = {os.getcwd(), os.path.dirname(os.path.abspath(sys.argv[0]))}
    named = {os.path.abspath(entry) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry}
    home = str(_HERE.parents[2])
    path = [os.path.abspath(entry) for entry in sys.path]
    if path and path[0] in accidental - named - {home}:
        del path[0]
    return path


def _escaped(text: str) -> str:
    return "".join(f"\\{byte:03o}" for byte in os.fsencode(text))
