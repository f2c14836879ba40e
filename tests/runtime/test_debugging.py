"""Real pdb, on the reference path, as docs/debugging.md describes it."""

import os
import re
import subprocess
import sys
from pathlib import Path

GUIDE = Path(__file__).parents[2] / "docs/debugging.md"

# The tensor is large enough for generated kernels, and the loop long enough for replays. Both hide the ops.
PROGRAM = """
import paddle
x = paddle.arange(2**15, dtype="float32").reshape([8, 4, 32, 32])
x.stop_gradient = False
batch_norm, statistics = paddle.nn.functional.batch_norm, (paddle.zeros([4]), paddle.ones([4]))
for step in range(5):
    y = batch_norm(x, *statistics, training=True)
    (y * (step + 1)).sum().backward()
"""


def debug(folder, commands):
    """Return what pdb prints for each command, after what it prints at the start."""
    (folder / "train.py").write_text(PROGRAM)
    done = subprocess.run(
        [sys.executable, "-m", "yuloh", "exec", "-m", "pdb", folder / "train.py"],
        input="\n".join([*commands, "quit", "y", ""]),
        env=os.environ | {"YULOH_DEBUG": "reference", "HOME": str(folder)},  # no .pdbrc
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0 and "***" not in done.stdout, done.stdout + done.stderr
    return [answer.strip() for answer in done.stdout.split("(Pdb) ")[1 : 1 + len(commands)]]


def functions(answer):
    return re.findall(r"(\w+\.py)\(\d+\)([\w<>]+)\(\)", answer)


def test_pdb_follows_batch_norm_into_its_kernels_and_gradient(tmp_path):
    guide = re.findall(r"^\(Pdb\) (.*)", GUIDE.read_text(), re.MULTILINE)
    stepping = ["tbreak 7", "continue", "step"]
    look = "p float(out_grad.data.mean())"
    commands = [*stepping, *guide, "where", "clear 2", "continue", "where", look, *["continue", look] * 4]
    answers = debug(tmp_path, commands)

    assert functions(answers[len(stepping) - 1])[-1] == ("norm.py", "batch_norm")
    by_command = dict(zip(commands, answers, strict=True))
    assert (by_command["p x.data.shape"], "32767.0" in by_command["p x.max()"]) == ("(8, 4, 32, 32)", True)
    forward, backward = (functions(answers[at]) for at, text in enumerate(commands) if text == "where")
    assert {("train.py", "<module>"), ("normalization.py", "batch_norm")} <= {*forward}
    assert forward[-1] == ("reductions.py", "mean")
    assert ("train.py", "<module>") in backward and backward[-1] == (
        "normalization.py",
        "batch_norm_gradient",
    )
    assert answers[-9::2] == ["1.0", "2.0", "3.0", "4.0", "5.0"]
