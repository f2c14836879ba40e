"""Compilers for any GPU that need no driver: NVRTC from NVIDIA's wheels, and AMD's hipcc."""

from __future__ import annotations

import ctypes
import functools
import importlib.util
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from .._engine.kernels.gpu.target import CUDA_OPTIONS, HIP_OPTIONS, Target
from .findings import install

_CUDA_VERSIONS = (13, 12)
_KERNEL = 'extern "C" __global__'
PROCESSORS = 132  # an H100's. The count only steers the choice among tiles.


class Nvrtc:
    batch = 1  # kernels in a run

    def __init__(self, file: Path) -> None:
        # It opens these by name, and the wheel's folder is on no search path.
        for builtins in file.parent.glob("*nvrtc-builtins*"):
            ctypes.CDLL(str(builtins))
        self._library = ctypes.CDLL(str(file))
        major, minor = ctypes.c_int(), ctypes.c_int()
        self._library.nvrtcVersion(ctypes.byref(major), ctypes.byref(minor))
        self.major, self.version = major.value, f"{major.value}.{minor.value}"
        self.name = f"NVRTC {self.version}"

    def architectures(self) -> list[str]:
        count = ctypes.c_int()
        self._library.nvrtcGetNumSupportedArchs(ctypes.byref(count))
        self._library.nvrtcGetSupportedArchs(numbers := (ctypes.c_int * count.value)())
        return [f"sm_{number}" for number in numbers]

    def compile(self, source: str, architecture: str) -> bytes:
        library, program = self._library, ctypes.c_void_p()
        options = [option.encode() for option in (f"-arch={architecture}", *CUDA_OPTIONS)]
        if status := library.nvrtcCreateProgram(
            ctypes.byref(program), source.encode(), b"kernel.cu", 0, None, None
        ):
            raise RuntimeError(f"{self.name} could not start, with status {status}.")
        try:
            if library.nvrtcCompileProgram(program, len(options), (ctypes.c_char_p * len(options))(*options)):
                raise RuntimeError(self._fetch("ProgramLog", program).decode(errors="replace").strip("\0\n"))
            return self._fetch("CUBIN", program)
        finally:
            library.nvrtcDestroyProgram(ctypes.byref(program))

    def _fetch(self, what: str, program: ctypes.c_void_p) -> bytes:
        size = ctypes.c_size_t()
        self._library[f"nvrtcGet{what}Size"](program, ctypes.byref(size))
        self._library[f"nvrtcGet{what}"](program, buffer := ctypes.create_string_buffer(size.value + 1))
        return buffer.raw[: size.value]


class Hipcc:
    name = "hipcc"
    batch = 100  # since each run spends seconds on HIP's headers

    def compile(self, source: str, architecture: str) -> bytes:
        with tempfile.TemporaryDirectory(prefix="yuloh-hipcc-") as folder:
            file, code = Path(folder, "kernel.hip"), Path(folder, "kernel.co")
            file.write_text(source)
            command = [
                "hipcc",
                "--genco",
                f"--offload-arch={architecture}",
                *HIP_OPTIONS,
                "-o",
                str(code),
                str(file),
            ]
            variables = os.environ | {"HIP_PLATFORM": "amd"}
            done = subprocess.run(command, env=variables, capture_output=True, text=True, errors="replace")
            if done.returncode:
                raise RuntimeError(done.stderr.strip())
            return code.read_bytes()


def joined(sources: Sequence[str]) -> str:
    """Return one source with all the kernels, numbered. Of any two preludes, one starts with the other."""
    preludes, kernels = zip(*(source.split(_KERNEL) for source in sources), strict=True)
    numbered = [
        re.sub(r"yuloh_\w+", rf"\g<0>_{number}", kernel, count=1) for number, kernel in enumerate(kernels)
    ]
    return _KERNEL.join([max(preludes, key=len), *numbered])


@functools.cache
def find_nvrtc(major: int) -> Nvrtc | None:
    spec = importlib.util.find_spec("nvidia")
    for folder in (spec and spec.submodule_search_locations) or ():
        for pattern in (f"*/lib/libnvrtc.so.{major}", f"*/bin/**/nvrtc64_{major}0_0.dll"):
            for file in Path(folder).glob(pattern):
                return Nvrtc(file)
    return None


def installed_nvrtc() -> list[Nvrtc]:
    """Return the newest first."""
    return [library for major in _CUDA_VERSIONS if (library := find_nvrtc(major))]


def compiler_for(architecture: str, cuda: int | None = None) -> tuple[Nvrtc | Hipcc, Target]:
    """Return a compiler for the architecture, and a typical GPU of that kind."""
    if re.fullmatch(r"gfx[0-9a-f]{3,4}", architecture):
        if cuda:
            raise ValueError(f"--cuda is for NVIDIA's architectures, and {architecture} is AMD's.")
        if not shutil.which("hipcc"):
            raise RuntimeError(
                f"{architecture} needs hipcc, which is not on PATH. Install ROCm's or Debian's."
            )
        return Hipcc(), Target(architecture, 64 if len(architecture) == len("gfx906") else 32, PROCESSORS)
    if not re.fullmatch(r"sm_\d+", architecture):
        raise ValueError(f"{architecture!r} is not a GPU architecture, such as sm_90 or gfx906.")
    if not (libraries := [library for library in installed_nvrtc() if cuda in (None, library.major)]):
        raise RuntimeError(f"NVRTC{f' {cuda}' if cuda else ''} is not installed. Run: {install('nvrtc')}")
    for library in libraries:
        if architecture in library.architectures():
            return library, Target(architecture, 32, PROCESSORS)
    known = [f"{library.name} knows {', '.join(library.architectures())}." for library in libraries]
    raise ValueError(" ".join([f"No installed NVRTC compiles for {architecture}.", *known]))
