"""Checking an installation."""

from __future__ import annotations

from .. import _doctor


def run_check() -> None:
    """Print what `yuloh doctor` finds, and raise RuntimeError if a check failed."""
    failed = []
    for finding in _doctor.examine():
        print(finding, flush=True)
        if finding.status == "failed":
            failed.append(f"{finding.name}: {finding.summary}")
    if failed:
        raise RuntimeError(" ".join(["run_check failed.", *failed]))
    # Installation scripts look for these first words.
    print("\nPaddlePaddle is installed successfully! It is provided by yuloh, and yuloh works on this CPU.")
