"""Running a program in a process of its own, under awkward conditions."""

import contextlib
import os
import subprocess
import sys
import textwrap
import traceback
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
_FILL = 'mount -t tmpfs -o size=4k none "$0" && head -c 4096 /dev/zero > "$0/filler" && exec "$@"'


def output(program, *arguments, variables=None, cwd=None, full=None):
    """Return what some code or a file prints. It must succeed, and print nothing to stderr.

    A variable that is None is unset. The folder `full` is a full disk, for this process alone.
    """
    start = [program] if isinstance(program, Path) else ["-c", textwrap.dedent(program)]
    # From 3.12 on, Python warns of any fork in a process with threads.
    command = [sys.executable, "-W", "ignore:This process:DeprecationWarning", *start, *arguments]
    if full:
        private = ["unshare", "--map-root-user", "--mount", "--propagation=private", "sh", "-c", _FILL, full]
        if sys.platform != "linux" or subprocess.run([*private, "true"], capture_output=True).returncode:
            pytest.skip("needs a mount namespace of its own")
        command = private + command
    path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(ROOT)]))
    given = os.environ | {"PYTHONPATH": path} | (variables or {})
    given = {name: str(value) for name, value in given.items() if value is not None}
    done = subprocess.run(
        command, env=given, cwd=cwd, input="unread", capture_output=True, text=True, timeout=240
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stdout + done.stderr
    return done.stdout


def fork(work, *args):
    """Call `work` in a child, and return its id. Its status is 0 unless `work` raises."""
    if child := os.fork():
        return child
    try:
        work(*args)
        os._exit(0)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


@contextlib.contextmanager
def limited(name, most):
    """Lower one of this process's limits, such as "FSIZE", for a while."""
    import resource  # which Windows lacks

    kind = getattr(resource, f"RLIMIT_{name}")
    before = resource.getrlimit(kind)
    resource.setrlimit(kind, (most, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(kind, before)


def children():
    """Return the ids of this process's children on Linux, those that have ended and not been reaped too."""
    found = set()
    for entry in Path("/proc").glob("[0-9]*/stat"):
        try:
            parent = int(entry.read_text().rpartition(")")[2].split()[1])
        except OSError:
            continue
        if parent == os.getpid():
            found.add(int(entry.parent.name))
    return found
