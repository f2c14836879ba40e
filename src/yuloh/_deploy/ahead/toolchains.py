"""What `--target` names: a processor, the instructions that it must have, and a C compiler for it."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from typing import NamedTuple

from ..._engine.kernels.cpu import native
from ..._engine.kernels.cpu.target import Target, describe, host
from ..compiler import Compiler, find_compiler


class Feature(NamedTuple):
    """Where a processor reports an extension: in CPUID's answer on x86, and in AT_HWCAP's `bit` on Arm."""

    leaf: int
    subleaf: int
    word: int  # EAX to EDX are 0 to 3
    bit: int
    state: int = 0  # the bits of XCR0 that say that the system saves its registers


_YMM, _ZMM = 0x06, 0xE6
_V2 = {
    "sse3": Feature(1, 0, 2, 0),
    "ssse3": Feature(1, 0, 2, 9),
    "cx16": Feature(1, 0, 2, 13),
    "sse4.1": Feature(1, 0, 2, 19),
    "sse4.2": Feature(1, 0, 2, 20),
    "popcnt": Feature(1, 0, 2, 23),
    "sahf": Feature(0x80000001, 0, 2, 0),
}
_V3 = _V2 | {
    "avx": Feature(1, 0, 2, 28, _YMM),
    "avx2": Feature(7, 0, 1, 5, _YMM),
    "fma": Feature(1, 0, 2, 12, _YMM),
    "f16c": Feature(1, 0, 2, 29, _YMM),
    "movbe": Feature(1, 0, 2, 22),
    "bmi": Feature(7, 0, 1, 3),
    "bmi2": Feature(7, 0, 1, 8),
    "lzcnt": Feature(0x80000001, 0, 2, 5),
}
_V4 = _V3 | {
    "avx512f": Feature(7, 0, 1, 16, _ZMM),
    "avx512dq": Feature(7, 0, 1, 17, _ZMM),
    "avx512cd": Feature(7, 0, 1, 28, _ZMM),
    "avx512bw": Feature(7, 0, 1, 30, _ZMM),
    "avx512vl": Feature(7, 0, 1, 31, _ZMM),
}
FEATURES = _V4 | {
    "avx512vnni": Feature(7, 0, 2, 11, _ZMM),
    "avxvnni": Feature(7, 1, 0, 4, _YMM),
    "dotprod": Feature(0, 0, 0, 20),
}
_ALWAYS_THERE = {"64bit", "cmov", "cx8", "fxsr", "mmx", "sse", "sse2", "evex512"}
_LEVELS: dict[str, Iterable[str]] = {"x86-64": (), "x86-64-v2": _V2, "x86-64-v3": _V3, "x86-64-v4": _V4}
_ARM: dict[str, Iterable[str]] = {"aarch64": (), "aarch64-dotprod": ["dotprod"]}
_ARCHITECTURES = {"x86_64": "x86_64", "amd64": "x86_64", "aarch64": "aarch64", "arm64": "aarch64"}

# Each cross-compiler's command, and the Debian package that has it.
_CROSS = {
    "x86_64": ("x86_64-linux-gnu-gcc", "gcc-x86-64-linux-gnu"),
    "aarch64": ("aarch64-linux-gnu-gcc", "gcc-aarch64-linux-gnu"),
    "windows": ("x86_64-w64-mingw32-gcc", "gcc-mingw-w64-x86-64"),
}
_TRIPLES = {"elf": "{}-unknown-linux-gnu", "macos": "{}-apple-darwin", "windows": "{}-w64-windows-gnu"}


class Toolchain(NamedTuple):
    name: str
    target: Target
    needs: list[str]  # of FEATURES
    compiler: Compiler


def find_toolchain(name: str) -> Toolchain:
    with native.blaming_llvm():
        host()
    level = "x86-64-v3" if name == "windows" else name.removeprefix("windows-")
    is_windows = level != name
    if level in _LEVELS:
        architecture, cpu, needs = "x86_64", level, [*_LEVELS[level]]
        features = ["+sse2", *(f"+{need}" for need in needs)]
    elif name in _ARM:
        architecture, cpu, needs = "aarch64", "generic", [*_ARM[name]]
        features = ["+neon", *(f"+{need}" for need in needs)]
    elif name == "native":
        architecture, cpu, needs, features = _native()
    else:
        names = ["native", *_LEVELS, *_ARM, "windows", *(f"windows-{level}" for level in _LEVELS)]
        raise ValueError(f"There is no target {name!r}. The targets are {', '.join(names)}.")
    compiler = _compiler(name, architecture, is_windows)
    target = describe(_TRIPLES[compiler.system].format(architecture), cpu, ",".join(features))
    return Toolchain(name, target, needs, compiler)


def _architecture(triple: str) -> str | None:
    return _ARCHITECTURES.get(triple.partition("-")[0])


def _native() -> tuple[str, str, list[str], list[str]]:
    """Tune for this processor, but use only those of its extensions that a library can test for."""
    here = host()
    needs = [name for name in FEATURES if here.has(name)]
    if (architecture := _architecture(here.triple)) is None:
        raise NotImplementedError(f"Libraries are compiled for x86-64 and aarch64, not for {here.triple}.")
    if architecture == "aarch64":
        return architecture, "generic", needs, ["+neon", *(f"+{need}" for need in needs)]
    if not here.features:
        return architecture, "x86-64", [], ["+sse2"]
    # Removing a feature also removes those that imply it, so what stays comes last.
    kept = [name for name in (*sorted(_ALWAYS_THERE), *needs) if here.has(name)]
    dropped = [item[1:] for item in here.features.split(",") if item[1:] not in kept]
    return architecture, here.cpu, needs, [*(f"-{name}" for name in dropped), *(f"+{name}" for name in kept)]


def _compiler(name: str, architecture: str, is_windows: bool) -> Compiler:
    """Return $CC or the usual compiler if that suits the target, and otherwise the usual cross-compiler."""

    def suits(compiler: Compiler) -> bool:
        return _architecture(compiler.triple) == architecture and (
            compiler.system == "windows" or not is_windows
        )

    is_foreign = _architecture(host().triple) != architecture or (is_windows and os.name != "nt")
    if (not is_foreign or os.environ.get("CC", "").strip()) and suits(compiler := find_compiler()):
        return compiler
    command, package = _CROSS["windows" if is_windows else architecture]
    if not shutil.which(command):
        raise RuntimeError(
            f"The target {name} needs the C compiler {command}, which was not found. On Debian and Ubuntu, "
            f"install the package {package}. Or name a compiler for that target in CC."
        )
    return find_compiler(command)
