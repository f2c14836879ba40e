"""`yuloh exec`: become a Python process in which `import paddle` gives yuloh."""

from __future__ import annotations

import os
import sys
from argparse import Namespace

from .._compat.alias import aliased_environment


def main(options: Namespace) -> int:
    program = options.program[1:] if options.program[0] == "--" else options.program
    first = program[0] if program else "--"
    if first in ("-m", "-c"):
        if len(program) < 2:
            raise ValueError(f"{first} needs {'a module name' if first == '-m' else 'code'} after it.")
    elif first.startswith("-"):
        # Python's own options are not passed on, because -E and -I would turn the alias off unnoticed.
        raise ValueError(f"expected a script, -m MODULE or -c CODE, but got {first}.")
    elif not os.path.exists(first):
        raise FileNotFoundError(f"the script {first} does not exist.")
    command = [sys.executable, *program]
    if sys.platform == "win32":
        return _stand_in_for(command, aliased_environment())
    os.execve(sys.executable, command, aliased_environment())


if sys.platform == "win32":
    import ctypes
    import signal
    import subprocess

    _EXTENDED_LIMITS, _LIMIT_WORDS, _FLAGS = 9, 18, 2  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, in words
    _KILL_ON_CLOSE, _LET_CHILDREN_LEAVE = 0x2000, 0x1000
    _MAY_ASSIGN = 0x101  # PROCESS_SET_QUOTA and PROCESS_TERMINATE

    def _stand_in_for(command: list[str], environment: dict[str, str]) -> int:
        """Windows cannot replace a process: its `execve` returns to the shell at once, with no status."""
        # The console sends these to the program too, and it decides what they mean.
        for number in (signal.SIGINT, signal.SIGBREAK):
            signal.signal(number, lambda *_: None)
        with subprocess.Popen(command, env=environment) as program:
            _end_with_this_process(program.pid)
            # `sys.exit` takes a C int, and a crash's status has its top bit set.
            return ctypes.c_int32(program.wait()).value

    def _end_with_this_process(pid: int) -> None:
        """Put a process in a job that ends when its handle closes. If a sandbox forbids that, it runs on."""
        system = ctypes.WinDLL("kernel32")
        system.CreateJobObjectW.restype = system.OpenProcess.restype = ctypes.c_void_p
        job = ctypes.c_void_p(system.CreateJobObjectW(None, None))
        limits = (ctypes.c_uint64 * _LIMIT_WORDS)()
        limits[_FLAGS] = _KILL_ON_CLOSE | _LET_CHILDREN_LEAVE
        system.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, ctypes.sizeof(limits))
        system.AssignProcessToJobObject(job, ctypes.c_void_p(system.OpenProcess(_MAY_ASSIGN, False, pid)))
