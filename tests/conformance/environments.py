"""Running Python beside real Paddle, or beside yuloh."""

import os
import subprocess
import sys

from tests.conformance.cache import ROOT

PADDLES = {name: ROOT / ".envs" / name / "bin/python" for name in ("paddle3", "paddle2")}


def run_in(environment, *arguments, timeout=600):
    """Return what Python prints in one of `PADDLES`, or in this environment, "yuloh". It must succeed."""
    python = sys.executable if environment == "yuloh" else PADDLES[environment]
    done = subprocess.run(
        [python, "-W", "ignore", *arguments],
        cwd=ROOT,
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        capture_output=True,
        errors="replace",
        timeout=timeout,
    )
    assert done.returncode == 0, done.stderr[-4000:]
    return done.stdout
