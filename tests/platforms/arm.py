"""An aarch64 Python that runs under emulation. The variable QEMU_CPU names the processor."""

import shlex
import sys
from pathlib import Path

import llvmlite

from tests.platforms.tools import ROOT, conda, debian, prepared, run, wheelhouse
from yuloh._engine.kernels.cpu import codegen

_DEPENDENCIES = (ROOT / "pyproject.toml").read_text().split("dependencies = [")[1].split("\n]")[0]
# The command that `host_compiler` starts.
HOST_COMPILER = shlex.join(
    [sys.executable, "-I", "-S", "-B", codegen.__file__, str(Path(llvmlite.__file__).parents[1])]
)


def arm_python():
    """Return its interpreter, whose own pip has installed a wheelhouse with no index."""
    debian("qemu-user")
    base = conda(
        "python-aarch64", "python=3.11", "sysroot_linux-aarch64=2.28", "libstdcxx", platform="linux-aarch64"
    )
    emulate = ["qemu-aarch64", "-L", str(base / "aarch64-conda-linux-gnu" / "sysroot")]

    def make(folder):
        # A virtual environment whose interpreter is a script, so that `sys.executable` can be run.
        (folder / "bin").mkdir(parents=True)
        (folder / "pyvenv.cfg").write_text(f"home = {base / 'bin'}\ninclude-system-site-packages = true\n")
        python = folder / "bin" / "python"
        real = shlex.quote(str(base / "bin" / "python3.11"))
        python.write_text(f'#!/bin/sh\nexec {shlex.join(emulate)} -0 "$0" {real} "$@"\n')
        python.chmod(0o755)
        wheels = wheelhouse(folder / "wheels", "manylinux_2_28_aarch64", "3.11", "pytest")
        install = ["install", "--no-index", "--no-compile", "--find-links", wheels, "yuloh", "pytest"]
        run(python, "-m", "pip", *install, env={"PYTHONPATH": None, "QEMU_CPU": "cortex-a72"})

    return prepared("aarch64", (emulate, _DEPENDENCIES), make) / "bin" / "python"
