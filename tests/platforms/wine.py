"""A Windows machine under Wine, with conda-forge's Windows Python and yuloh's wheel."""

import contextlib
import os
import subprocess
import sys

from tests.platforms.tools import conda, debian, prepared, run, wheel

# NumPy 1 has 32-bit default integers here. Later safetensors need a DLL that Wine 8 lacks.
PACKAGES = (
    *("numpy==1.26.4", "llvmlite==0.50.*", "safetensors==0.4.2", "ml_dtypes", "pillow", "platformdirs"),
    *("protobuf", "scipy", "tqdm", "onnx", "pytest", "colorama"),
)
# Python runs on Microsoft's C library, which lies beside it: Wine's own lacks functions that NumPy calls.
_SETTINGS = {"WINEDLLOVERRIDES": "mscoree,mshtml=;ucrtbase=n,b", "WINEDEBUG": "-all", "DISPLAY": None}


def windows_path(path):
    return "Z:" + os.path.realpath(path).replace("/", "\\")


class Wine:
    def __init__(self, prefix):
        self.prefix = prefix
        self.settings = _SETTINGS | {"WINEPREFIX": prefix, "PYTHONPATH": None, "YULOH_CACHE_DIR": None}

    def run(self, *command, env=None, **options):
        """Run a Windows program, which must succeed. Python cannot start under Wine unless it has pipes."""
        return run("wine", *command, env=self.settings | (env or {}), input="", **options)

    @contextlib.contextmanager
    def running(self):
        """Keep this prefix's services up. If a test's program started them, they would hold its pipes."""
        variables = {name: str(value) for name, value in (os.environ | self.settings).items() if value}
        quietly = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL) | {"env": variables}
        try:
            subprocess.run(["wineserver", "--persistent"], **quietly)
            subprocess.run(["wine", "winecfg", "-v", "win10"], check=True, timeout=600, **quietly)
            yield self
        finally:
            subprocess.run(["wineserver", "--kill"], **quietly)
            subprocess.run(["wineserver", "--wait"], **quietly)


def machine():
    """Return a context in which Windows programs can run."""
    debian("wine", "wine64")
    return Wine(prepared("wine", "win10", os.mkdir)).running()


def install_yuloh(wine):
    """Have Windows' pip install the wheel in a virtual environment, and return its folder of programs."""
    base = conda("python-win-64", "python=3.11", platform="win-64")
    install = ["-m", "pip", "install", "--no-index", "--no-compile", "--disable-pip-version-check"]

    def make(folder):
        wine.run(base / "python.exe", "-m", "venv", windows_path(folder))
        wanted = ["--platform", "win_amd64", "--python-version", "3.11", "--only-binary", ":all:"]
        run(sys.executable, "-m", "pip", "download", "--dest", folder / "wheels", *wanted, *PACKAGES)
        wheels = map(windows_path, (folder / "wheels").iterdir())
        wine.run(folder / "Scripts" / "python.exe", *install, *wheels, env=_no_pip_settings())

    scripts = prepared("windows", PACKAGES, make) / "Scripts"
    pip_env = _no_pip_settings()
    wine.run(scripts / "python.exe", "-m", "pip", "uninstall", "--yes", "yuloh", env=pip_env)
    wine.run(scripts / "python.exe", *install, windows_path(wheel()), env=pip_env)
    return scripts


def _no_pip_settings():
    """This machine's settings may name files by their Linux paths."""
    return {name: None for name in os.environ if name.startswith("PIP_")}
