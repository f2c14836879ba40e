"""The start of `make fuzz-campaign`, on a sample of its seeds."""

import re
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="the campaign forks, and caps its address space")
def test_mutated_files_give_a_result_or_a_clean_error():
    command = [sys.executable, "-m", "tests.fuzz.campaign", "600", "--every", "25"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    results, unloaded, unrun = map(int, re.search(r"^all (.*)", done.stdout, re.MULTILINE)[1].split())
    assert results + unloaded + unrun == 600
    assert results > 150 and unrun > 10  # or else the mutations no longer get past the readers
