"""Real Paddle's side of an exchange of exported models: python -m tests.conformance.models OURS THEIRS

It runs each model in the folder OURS, as a layer and in its predictor, and stores the outputs beside it. Then
it exports the same networks into THEIRS, with what they give in eager mode.
"""

import sys
import traceback
import zlib  # noqa: F401  (Paddle 2.6 crashes unless this is loaded first)
from pathlib import Path

import numpy as np
import paddle

from tests.support.architectures import NAMES, SIZES, build, outputs_of, predict
from tests.support.predictors import paddle_predictor


def store(file, run):
    try:
        np.savez(file, *run())
    except Exception:
        file.with_suffix(".txt").write_text(traceback.format_exc())


def exchange(name, ours, theirs):
    net, specs, make_inputs = build(paddle, name)
    (program,) = [*ours.glob("*.json"), *ours.glob("*.pdmodel")]
    theirs.mkdir(parents=True)
    for number, sizes in enumerate(SIZES):
        inputs = make_inputs(*sizes)
        for file, run in {
            theirs / f"eager{number}.npz": lambda x: outputs_of(paddle, net, x),
            ours / f"layer{number}.npz": lambda x: outputs_of(
                paddle, paddle.jit.load(str(ours / "model")), x
            ),
            ours / f"predictor{number}.npz": lambda x: predict(
                paddle_predictor(program, ours / "model.pdiparams"), x
            ),
        }.items():
            store(file, lambda: run(inputs))  # noqa: B023
    paddle.jit.save(net, str(theirs / "model"), specs)


if __name__ == "__main__":
    for name in NAMES:
        exchange(name, Path(sys.argv[1], name), Path(sys.argv[2], name))
