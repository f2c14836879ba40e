"""Installs the tools that a platform test needs, once. A tool that cannot be had fails the test.

Environments are kept in `.envs/platforms`, and each is made again when what it is made from changes.
"""

import contextlib
import email
import fcntl
import functools
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TOOLS = ROOT / ".envs" / "platforms"
_APT = ("apt-get", "-qq", "-o", "DPkg::Lock::Timeout=600")


def run(*command, env=None, timeout=1800, **options):
    """Run a command, with `env` added to the environment, and return the finished process. It must succeed.

    A value of None in `env` removes that variable.
    """
    command = [str(word) for word in command]
    variables = {name: str(value) for name, value in (os.environ | (env or {})).items() if value is not None}
    try:
        done = subprocess.run(
            command,
            capture_output=True,
            text=True,
            errors="replace",
            env=variables,
            timeout=timeout,
            **options,
        )
    except FileNotFoundError:
        pytest.fail(f"{command[0]} is not installed", pytrace=False)
    if done.returncode:
        output = (done.stdout + done.stderr)[-8000:]
        pytest.fail(f"{shlex.join(command)} ended with status {done.returncode}:\n{output}", pytrace=False)
    return done


def debian(*packages):
    """Install those of these Debian packages that are missing."""
    if not shutil.which("apt-get"):
        pytest.fail(f"This test installs {', '.join(packages)} with apt-get, which is missing", pytrace=False)
    with _locked("apt"):
        if missing := [package for package in packages if not _is_installed(package)]:
            as_root = () if os.geteuid() == 0 else ("sudo", "--non-interactive")
            run(*as_root, *_APT, "update")
            install = ("install", "--yes", "--no-install-recommends", *missing)
            run(*as_root, "env", "DEBIAN_FRONTEND=noninteractive", *_APT, *install)


def _is_installed(package):
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status}", package]
    return subprocess.run(query, capture_output=True, text=True).stdout == "installed"


def conda(name, *packages, platform=None):
    """Return the folder of an environment of conda-forge's packages, for this platform or one like win-64."""

    def make(folder):
        if not shutil.which("micromamba"):
            pytest.fail(f"This test installs {', '.join(packages)} with micromamba, which is missing", False)
        options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
        options += ["--platform", platform] if platform else []
        run("micromamba", "create", "--prefix", folder, *options, *packages)

    return prepared(name, (packages, platform), make)


def venv(name, *requirements, python=sys.executable):
    """Return the interpreter of a virtual environment in which pip has installed `requirements`."""

    def make(folder):
        run(python, "-m", "venv", folder)
        if requirements:
            run(folder / "bin" / "python", "-m", "pip", "install", *requirements, env={"PYTHONPATH": None})

    return prepared(name, (requirements, os.path.realpath(python)), make) / "bin" / "python"


def prepared(name, recipe, make):
    """Return the folder `name`, which `make(folder)` creates unless it did for this `recipe` before."""
    folder, record = TOOLS.resolve() / name, TOOLS / f"{name}.recipe"
    with _locked(name):
        if not (folder.exists() and record.exists() and record.read_text() == repr(recipe)):
            record.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            make(folder)
            record.write_text(repr(recipe))
    return folder


@contextlib.contextmanager
def _locked(name):
    TOOLS.mkdir(parents=True, exist_ok=True)
    with open(TOOLS / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def wheel():
    """Return yuloh's wheel, built from this checkout once in a run."""
    return next(Path(_built().name).glob("*.whl"))


@functools.cache
def _built():
    folder = tempfile.TemporaryDirectory(prefix="yuloh-wheel-")
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder.name, ROOT)
    return folder


def metadata_of(file):
    """Return a wheel's headers."""
    with zipfile.ZipFile(file) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith(".dist-info/METADATA"))
        return email.message_from_bytes(archive.read(name))


def wheelhouse(folder, platform, python_version, *arguments):
    """Gather the wheels for a platform in `folder`, and return that."""
    options = ["--platform", platform, "--python-version", python_version, "--output", folder]
    run(sys.executable, ROOT / "tools" / "wheelhouse.py", *options, *arguments)
    return folder
