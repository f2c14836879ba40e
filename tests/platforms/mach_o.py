"""Takes the tour with kernels that are compiled for macOS, and that LLVM loads from Mach-O as it does there.

Apple's calling conventions agree with Linux's in all that kernels use, so the code runs here.
"""

import ctypes
import platform
import re
import sys
from pathlib import Path

import llvmlite.binding as llvm

from tests.platforms import host_compiler
from tests.support import tour
from yuloh._engine.kernels.cpu import loader, target

# Functions that LLVM calls only on macOS. The rest have their C names, after an underscore.
RENAMED = {"__bzero": "bzero", "__exp10": "exp10", "__exp10f": "exp10f"}


def load(objects, load_with_llvm=loader._load_with_llvm):
    for function, code in objects.items():
        assert code.startswith(b"\xcf\xfa\xed\xfe"), f"{function} is not Mach-O"
        for name in map(bytes.decode, re.findall(rb"(?<=\0)_(\w+)(?=\0)", code)):
            if found := getattr(ctypes.CDLL(None), RENAMED.get(name, name), None):
                llvm.add_symbol(f"_{name}", ctypes.cast(found, ctypes.c_void_p).value)
    print(*objects, sep="\n", file=sys.stderr)
    return load_with_llvm(objects)


def no_features():
    raise RuntimeError("LLVM may not list the features of Apple silicon")


if __name__ == "__main__":
    if platform.machine() == "aarch64":
        llvm.get_process_triple = lambda: "arm64-apple-darwin23.0.0"
        llvm.get_host_cpu_name = lambda: "apple-m1"
        llvm.get_host_cpu_features = no_features
        host_compiler.pytest_configure()
    else:
        llvm.get_process_triple = lambda: "x86_64-apple-darwin23.0.0"
    target._fingerprint = lambda: None
    loader._load_with_llvm = load
    tour.tour(Path(sys.argv[1]))
