"""`yuloh doctor`."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor

from .. import _doctor
from .._doctor.gpu_compilers import compiler_for, joined
from .._doctor.gpu_sources import sample_sources, training_sources
from .._engine.base import settings


def main(options: Namespace) -> int:
    if options.compile is not None:
        _compile(options.compile, options.cuda)
        return 0
    if options.cuda:
        raise ValueError("--cuda goes with --compile.")
    findings = []
    for finding in _doctor.examine():
        findings.append(finding)
        if not options.json:
            print(finding, flush=True)
    failed = [finding.name for finding in findings if finding.status == "failed"]
    if options.json:
        checks = [finding._asdict() | {"details": finding.details or {}} for finding in findings]
        print(json.dumps({"ok": not failed, "checks": checks}, indent=2))
    elif not failed:
        print("\nyuloh works here.")
    if failed:
        print(f"yuloh doctor: These checks failed: {', '.join(failed)}.", file=sys.stderr)
    return 1 if failed else 0


def _compile(architecture: str, cuda: int | None) -> None:
    compiler, target = compiler_for(architecture, cuda)
    print(f"compiling the op samples' kernels for {architecture} with {compiler.name}", flush=True)
    users = training_sources(target) | sample_sources(target)

    def compile_all(sources: list[str]) -> int:
        try:
            compiler.compile(joined(sources), architecture)
        except RuntimeError as error:
            if not (half := len(sources) // 2):
                raise RuntimeError(f"A kernel of {users[sources[0]]} does not compile. {error}") from None
            return compile_all(sources[:half]) + compile_all(sources[half:])
        return len(sources)

    batches = [[*users][start : start + compiler.batch] for start in range(0, len(users), compiler.batch)]
    with ThreadPoolExecutor(settings.thread_count()) as pool:
        count = sum(pool.map(compile_all, batches))
    print(f"compiled {count} kernels")
