"""Build a library from an engine and the shared `PD_*` layer, and write it out as a package."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from .. import version
from .._engine.base.drafts import drafting
from .compiler import Compiler

NAME = "paddle_inference_c"
HEADERS = Path(__file__).parent / "include"
SOURCES = Path(__file__).parent / "c"

# Paddle splits its interface over these names, and programs include any of them.
_ALIASES = {
    "pd_inference_api.h": [
        f"pd_{topic}.h" for topic in ("common", "config", "predictor", "tensor", "types", "utils")
    ],
    "paddle_inference_api.h": [
        f"paddle_{topic}.h" for topic in ("analysis_config", "api", "infer_declare", "pass_builder", "tensor")
    ],
}
_FOLDERS = {
    "pd_inference_api.h": ["", "paddle/include/", "paddle/fluid/inference/capi_exp/"],
    "paddle_inference_api.h": ["", "paddle/include/", "paddle/fluid/inference/api/"],
}


def write_package(
    directory: Path,
    compiler: Compiler,
    sources: Sequence[Path],
    *,
    flags: Sequence[str] = (),
    libraries: Sequence[str] = (),
) -> Path:
    """Write headers, the library, a CMake package and a pkg-config file, and return the library's path.

    `sources` are C, assembly and object files that together implement `c/engine.h`, which they include
    as "engine.h". `flags` go before them on the compiler's command line, and `libraries` (`-lm`) after.
    Nothing in `directory` changes until everything is built, and other files there are left alone.
    """
    directory = Path(os.path.abspath(directory))
    home = next(folder for folder in (directory, *directory.parents) if folder.exists())
    if not home.is_dir():
        raise NotADirectoryError(f"{home} is a file, but the library is written to a folder.")
    with drafting(home) as stage:
        library = _library_path(compiler)
        for name, text in {**_headers(), **_build_files(compiler)}.items():
            (stage / name).parent.mkdir(parents=True, exist_ok=True)
            (stage / name).write_text(text, encoding="utf-8")
        (stage / library).parent.mkdir(exist_ok=True)
        compiler.run(
            *("-std=c99", "-O2", "-fvisibility=hidden", "-DPD_BUILDING_LIBRARY"),
            f'-DYL_VERSION="{version.full_version}"',
            f'-DYL_COMMIT="{version.commit[:7]}"',
            *("-I", HEADERS, "-I", SOURCES),
            *flags,
            *sorted(SOURCES.glob("pd_*.c")),
            *sources,
            *("-o", stage / library),
            *_link_flags(compiler, stage),
            *libraries,
        )
        if not (stage / library).is_file():
            raise RuntimeError(f"`{compiler.command[0]}` wrote no library. Name a C compiler in CC.")
        with (stage / library).open("r+b") as built:
            os.fsync(built.fileno())
        _install(stage, directory)
    if compiler.system != "windows":
        _link_as_in_paddle(directory, Path(library))
    return directory / library


def _library_path(compiler: Compiler) -> str:
    paths = {"windows": f"bin/{NAME}.dll", "macos": f"lib/lib{NAME}.dylib", "elf": f"lib/lib{NAME}.so"}
    return paths[compiler.system]


def _link_flags(compiler: Compiler, stage: Path) -> list[str]:
    # The library is never unloaded, because threads and destructors of thread-local data point into it.
    if compiler.system == "windows":
        return ["-shared", "-static", "-s", f"-Wl,--out-implib,{stage / 'lib' / f'lib{NAME}.dll.a'}"]
    if compiler.system == "macos":
        return ["-dynamiclib", f"-Wl,-install_name,@rpath/lib{NAME}.dylib", "-Wl,-exported_symbol,_PD_*"]
    script = stage.parent / "exports.map"
    script.write_text("{ global: PD_*; local: *; };\n")
    return [
        *("-shared", "-fPIC", "-pthread", f"-Wl,-soname,lib{NAME}.so"),
        *("-Xlinker", f"--version-script={script}"),
        "-Wl,-z,defs,-z,nodelete,-z,noexecstack",
        "-Wl,-Bsymbolic",  # A process may load several of these libraries, and each must call its own code.
    ]


def _headers() -> Mapping[str, str]:
    files = {}
    for header, aliases in _ALIASES.items():
        for folder in _FOLDERS[header]:
            for name in (header, *aliases):
                files[f"include/{folder}{name}"] = f'#include "{"../" * folder.count("/")}{header}"\n'
    for path in HEADERS.rglob("*.h"):
        files[f"include/{path.relative_to(HEADERS).as_posix()}"] = path.read_text(encoding="utf-8")
    return files


def _build_files(compiler: Compiler) -> Mapping[str, str]:
    """Return the CMake and pkg-config files. They hold no absolute path, so the folder can be moved."""
    is_windows = compiler.system == "windows"
    import_library = f'\n    IMPORTED_IMPLIB "${{_root}}/lib/lib{NAME}.dll.a"' if is_windows else ""
    run_path = "" if is_windows else " -Wl,-rpath,${libdir}"
    config = f"""\
get_filename_component(_root "${{CMAKE_CURRENT_LIST_DIR}}/../../.." ABSOLUTE)
if(NOT TARGET {NAME}::{NAME})
  add_library({NAME}::{NAME} SHARED IMPORTED)
  set_target_properties({NAME}::{NAME} PROPERTIES
    IMPORTED_LOCATION "${{_root}}/{_library_path(compiler)}"{import_library}
    INTERFACE_INCLUDE_DIRECTORIES "${{_root}}/include")
endif()
unset(_root)
"""
    config_version = f"""\
set(PACKAGE_VERSION {version.full_version})
if(NOT PACKAGE_FIND_VERSION VERSION_GREATER PACKAGE_VERSION)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()
if(PACKAGE_FIND_VERSION VERSION_EQUAL PACKAGE_VERSION)
  set(PACKAGE_VERSION_EXACT TRUE)
endif()
"""
    pkg_config = f"""\
prefix=${{pcfiledir}}/../..
includedir=${{prefix}}/include
libdir=${{prefix}}/lib

Name: {NAME}
Description: Paddle's C and C++ inference interface, by yuloh
Version: {version.full_version}
Cflags: -I${{includedir}}
Libs: -L${{libdir}}{run_path} -l{NAME}
"""
    return {
        f"lib/cmake/{NAME}/{NAME}-config.cmake": config,
        f"lib/cmake/{NAME}/{NAME}-config-version.cmake": config_version,
        f"lib/pkgconfig/{NAME}.pc": pkg_config,
    }


def _install(stage: Path, directory: Path) -> None:
    """Move the files into place. Renaming leaves a program that has the old library loaded unharmed."""
    if not directory.exists():
        directory.parent.mkdir(parents=True, exist_ok=True)
        stage.rename(directory)
        return
    moves = {path: directory / path.relative_to(stage) for path in sorted(stage.rglob("*")) if path.is_file()}
    for target in moves.values():
        if target.is_dir():
            raise IsADirectoryError(f"{target} is a folder, but a file of the package has that name.")
        target.parent.mkdir(parents=True, exist_ok=True)
    for path, target in moves.items():
        path.replace(target)


def _link_as_in_paddle(directory: Path, library: Path) -> None:
    """Add the paths that build files written for Paddle's packages name, unless something is there."""
    links = {f"paddle/{folder}": f"../{folder}" for folder in ("include", "lib")}
    links[str(library.with_stem("libpaddle_inference"))] = library.name
    for name, target in links.items():
        with contextlib.suppress(OSError):  # as also on a file system that has no links
            (directory / name).parent.mkdir(exist_ok=True)
            (directory / name).symlink_to(target)
