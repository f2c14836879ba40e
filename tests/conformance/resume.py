"""Real Paddle's side of `check_resuming`: python -m tests.conformance.resume FOLDER

Each subfolder holds a checkpoint by yuloh. Paddle resumes it, and leaves its losses and a later checkpoint.
"""

import json
import sys
from pathlib import Path

from tests.training.programs import HALFWAY, RUNS, STEPS

KINDS = ("Adadelta", "Adagrad", "Adam", "Adamax", "ASGD", "Lamb", "NAdam", "RAdam", "RMSProp", "Rprop", "SGD")
CASES = [*RUNS, *(f"cnn-{kind}" for kind in KINDS)]
LATER = 15


def build(paddle, case):
    name, _, kind = case.partition("-")
    return RUNS[name](paddle, width=1, kind=kind or None)


def main(root):
    import paddle

    for case in CASES:
        with paddle.utils.unique_name.guard():
            run = build(paddle, case)
            run.load(root / case)
            losses = run.train(HALFWAY, LATER)
            run.save(root / case / "later")
            (root / case / "losses.json").write_text(json.dumps(losses + run.train(LATER, STEPS)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
