"""Runs a check in a process of its own, where a crash or a hang is only one more finding.

That also keeps the check from loading libraries into, or changing the state of, a program that asks for it.
"""

from __future__ import annotations

import contextlib
import json
import os
import pkgutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .._engine.kernels.cpu.workers import can_start_python
from .findings import REPORT_IT, Finding

_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[2:]; from yuloh._doctor.isolation import serve; serve(sys.argv[1])"
)


class Check(NamedTuple):
    name: str  # of the finding that says that it raised, crashed or hung
    function: str  # "module:name" of a generator of findings. Each child imports only what it checks.
    is_optional: bool = True
    seconds: float = 120

    def fault(self, summary: str, fix: str = "") -> Finding:
        return Finding(self.name, "unusable" if self.is_optional else "failed", summary, fix)


def run_apart(check: Check) -> list[Finding]:
    if not can_start_python():
        if check.is_optional:
            return [check.fault("Not checked, as a frozen or embedded Python cannot start another.")]
        return list(_findings(check))
    # Files, not pipes: a process that the child leaves behind could hold a pipe open for ever.
    with tempfile.TemporaryDirectory(prefix="yuloh-doctor-", ignore_cleanup_errors=True) as folder:
        answer, log = Path(folder, "answer"), Path(folder, "log")
        answer.touch()
        request = json.dumps([str(answer), *check])
        command = [sys.executable, "-c", _PROGRAM, request, *map(os.path.abspath, sys.path)]
        with log.open("wb") as stream:
            child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=stream, stderr=stream)
        ending = _wait(child, check.seconds)
        findings = [Finding(*json.loads(line)) for line in answer.read_text().split("\n")[:-1]]
        if ending:
            last_words = log.read_text(errors="replace").strip().splitlines()[-3:]
            findings.append(check.fault("\n".join([f"The check {ending}.", *last_words]), REPORT_IT))
    return findings


def _wait(child: subprocess.Popen[bytes], seconds: float) -> str:
    """Return how the child ended, if that was badly."""
    try:
        status = child.wait(seconds)
    except subprocess.TimeoutExpired:
        child.kill()
        with contextlib.suppress(subprocess.TimeoutExpired):  # one that is stuck in a driver cannot be killed
            child.wait(2)
        return f"did not finish in {seconds:g} seconds"
    if status < 0:
        return f"crashed: {signal.strsignal(-status)}"
    if status >= 0xC0000000:  # Windows' code for an exception
        return f"crashed with status 0x{status:X}"
    return f"ended with status {status}" if status else ""


def _findings(check: Check) -> Iterator[Finding]:
    try:
        yield from pkgutil.resolve_name(check.function)()
    except Exception as error:
        yield check.fault(
            f"{type(error).__name__}: {error}", f"If no setting of yours is at fault: {REPORT_IT}"
        )


def serve(request: str) -> None:
    """The child's side. Each finding is written at once, so that a later crash does not lose it."""
    answer, *check = json.loads(request)
    with open(answer, "w") as stream:
        for finding in _findings(Check(*check)):
            print(json.dumps(finding), file=stream, flush=True)
