"""Compare yuloh with live Paddle, on programs that Paddle exports:

python -m tests.conformance [PYTEST_ARGUMENT ...]

Paddle 3.3.1 writes `.json` files and 2.6.2 writes `.pdmodel` files, which 3.3.1 also converts to `.json`.
Their environments are .envs/paddle3 and .envs/paddle2. Exports are kept in build/conformance until their
module changes. To check another release's files too, first run `tests.conformance.export` under it.
"""

import os
import subprocess
import sys

import pytest

from tests.conformance.cache import ROOT
from tests.conformance.environments import PADDLES


def main(arguments):
    settings = {**os.environ, "PYTHONPATH": str(ROOT / "src"), "OMP_NUM_THREADS": "1"}
    pythons = list(PADDLES.values())
    if missing := [str(python) for python in pythons if not python.exists()]:
        sys.exit(f"Real Paddle is needed, but there is no {' or '.join(missing)}.")
    command = ["-W", "ignore", "-m", "tests.conformance.export"]
    exporters = [subprocess.Popen([python, *command], cwd=ROOT, env=settings) for python in pythons]
    if set(map(subprocess.Popen.wait, exporters)) != {0}:
        sys.exit("Exporting failed.")
    subprocess.run(
        [pythons[0], *command[:-1], "tests.conformance.convert"], cwd=ROOT, env=settings, check=True
    )
    checks = sorted((ROOT / "tests" / "conformance").glob("check_*.py"))
    return pytest.main([*map(str, checks), *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
