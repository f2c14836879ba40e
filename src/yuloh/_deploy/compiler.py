"""The user's C compiler."""

from __future__ import annotations

import dataclasses
import os
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Literal


@dataclasses.dataclass(frozen=True)
class Compiler:
    """A compiler that takes GCC's flags."""

    command: tuple[str, ...]
    triple: str  # what it compiles for, such as x86_64-linux-gnu

    @property
    def system(self) -> Literal["windows", "macos", "elf"]:
        if any(word in self.triple for word in ("mingw", "windows")):
            return "windows"
        return "macos" if "apple" in self.triple else "elf"

    def run(self, *arguments: str | Path) -> str:
        """Call the compiler and return what it prints. Its complaints become a RuntimeError."""
        command = [*self.command, *map(str, arguments)]
        variables = {"PATH": os.defpath, **os.environ}  # With no PATH at all, GCC finds no linker.
        result = subprocess.run(
            command,
            env=variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if result.returncode:
            complaint = result.stderr.strip()[:2000] or f"Its status was {result.returncode}."
            raise RuntimeError(f"The C compiler `{shlex.join(self.command)}` failed. {complaint}")
        return result.stdout


def find_compiler(command: str | None = None) -> Compiler:
    """Return the compiler that `command` runs, which may hold flags. The default is $CC, or else `cc`."""
    command = command or os.environ.get("CC", "").strip()
    try:
        choices = [shlex.split(command, posix=os.name != "nt")] if command else [["cc"], ["gcc"], ["clang"]]
    except ValueError as error:
        raise RuntimeError(f"The C compiler `{command}` is not a command ({error}). Correct CC.") from None
    for words in choices:
        if words and (program := shutil.which(words[0])):
            compiler = Compiler((os.path.abspath(program), *words[1:]), "")
            return dataclasses.replace(compiler, triple=compiler.run("-dumpmachine").strip())
    missing = f"The C compiler `{command}` was not found" if command else "There is no C compiler on PATH"
    raise RuntimeError(f"{missing}. Install GCC or Clang, or name one in CC.")
