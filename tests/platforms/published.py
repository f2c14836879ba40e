"""Checks published models, in the predictor, against Paddle's recorded results. Prints the processor used."""

import sys

from tests.models.cases import CASES, model_files
from tests.models.runs import assert_recorded
from yuloh import inference
from yuloh._engine.kernels.cpu import native
from yuloh._engine.kernels.cpu.target import host


def smallest_case(model):
    return min((case for case in CASES if case.model == model), key=lambda case: case.make_input().size)


if __name__ == "__main__":
    for case in map(smallest_case, sys.argv[1:]):
        predictor = inference.create_predictor(inference.Config(*map(str, model_files(case.model))))
        assert_recorded(case, predictor.run([case.make_input()]))
    native.require()
    print(host().cpu, host().lanes, host().dot)
