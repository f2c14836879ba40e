"""Starting the programs in `programs/` as jobs."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
needs_mpi = pytest.mark.skipif(
    os.name != "posix" or not find_spec("mpi4py"), reason="needs POSIX and the mpi extra"
)
needs_shim = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("g++"), reason="the shim needs Linux and g++"
)


def start(folder, flags, program, *arguments, prefix=(), **variables):
    command = [
        *prefix,
        sys.executable,
        "-m",
        "yuloh",
        "launch",
        *map(str, flags),
        PROGRAMS / program,
        *map(str, arguments),
    ]
    folder.mkdir(exist_ok=True)
    return subprocess.Popen(
        command,
        cwd=folder,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def finish(launcher):
    """Return its status and what it printed."""
    try:
        output = launcher.communicate(timeout=180)[0]
    finally:
        launcher.kill()
    return launcher.returncode, output


def run(folder, ranks, program, *arguments, **variables):
    return finish(start(folder, ["--nproc_per_node", ranks], program, *arguments, **variables))


def assert_ends_with(words, *job, **variables):
    """Run a job, which must succeed and print the words that its program ends on."""
    status, output = run(*job, **variables)
    assert status == 0 and words in output, output
