import re
import subprocess
import sys
from pathlib import Path

from PIL import Image


def run_and_check_accuracy(name, folder):
    script = Path(__file__).parents[2] / "examples" / "digits" / name
    command = [sys.executable, "-m", "yuloh", "exec", script]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    right, total = map(int, re.search(r"(\d+) of (\d+) held-out", done.stdout).groups())
    assert total == 397 and right / total > 0.95
    return done.stdout


def test_the_shipped_model_reads_most_digits(tmp_path):
    run_and_check_accuracy("classify.py", tmp_path)


def test_the_demo_trains_exports_predicts_and_draws(tmp_path):
    assert "Latency" in run_and_check_accuracy("demo.py", tmp_path)
    assert (tmp_path / "build/demo/digits.json").is_file()
    with Image.open(tmp_path / "build/demo/predictions.png") as sheet:
        assert len(sheet.getcolors(1 << 16)) > 16
