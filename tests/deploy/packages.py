"""Building and running programs against a written package."""

import functools
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples" / "c"
PROGRAMS = Path(__file__).with_name("programs")
WARNINGS = ("-Wall", "-Wextra", "-pedantic", "-Werror")


def run(*command, status=0, env=None, cwd=None):
    """Run a command, check its status, and return what it printed to both streams."""
    result = subprocess.run(
        [*map(str, command)],
        env=env,
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        timeout=300,
    )
    assert result.returncode == status, f"{command} ended with {result.returncode}:\n{result.stdout}"
    return result.stdout


def run_bare(*command, status=0, **variables):
    """Run a program from elsewhere, with no environment but the tests' own kernel cache."""
    environment = {"YULOH_CACHE_DIR": os.environ["YULOH_CACHE_DIR"], "MALLOC_CHECK_": "3", **variables}
    return run(*command, status=status, env=environment, cwd="/")


@dataclass(frozen=True)
class Package:
    folder: Path

    @property
    def library(self):
        return self.folder / "lib" / "libpaddle_inference_c.so"

    def build(self, source, *flags):
        """Compile and link a C99 or C++11 program, and return its path."""
        return _link(self, source, flags)

    def build_host(self, program):
        """Compile the program that loads the library with dlopen, and return its path."""
        source, include = PROGRAMS / "host.c", self.folder / "include"
        run("cc", "-std=c99", *WARNINGS, "-I", include, source, "-pthread", "-ldl", "-o", program)
        return program


_objects = {}


@functools.cache
def _link(package, source, flags):
    """Every package has the same headers, so a source is compiled once for all of them."""
    compiler, standard = ("cc", "-std=c99") if source.suffix == ".c" else ("c++", "-std=c++11")
    program = package.folder / "".join([source.name.replace(".", "_"), *flags])
    if (source, flags) not in _objects:
        include = package.folder / "include"
        run(compiler, standard, *WARNINGS, *flags, "-I", include, "-c", source, "-o", f"{program}.o")
        _objects[source, flags] = f"{program}.o"
    rpath = f"-Wl,-rpath,{package.library.parent}"
    run(compiler, _objects[source, flags], package.library, rpath, "-pthread", "-ldl", "-o", program)
    return program
