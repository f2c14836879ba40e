"""Checks published models, in the predictor, against Paddle's recorded results. Prints the processor used."""

import sys

from tests.models.cases import CASES, RECORDS, model_files
from tests.models.summary import assert_matches
from tests.support.records import read_records
from yuloh import inference
from yuloh._engine.kernels.cpu import native
from yuloh._engine.kernels.cpu.target import host


def smallest_case(model):
    return min((case for case in CASES if case.model == model), key=lambda case: case.make_input().size)


def assert_recorded(case, outputs):
    for output, summary in zip(outputs, read_records(RECORDS)[case.id]["outputs"], strict=True):
        assert_matches(output, summary, case.tolerance, case.id, case.is_quantised)


if __name__ == "__main__":
    for case in map(smallest_case, sys.argv[1:]):
        predictor = inference.create_predictor(inference.Config(*map(str, model_files(case.model))))
        assert_recorded(case, predictor.run([case.make_input()]))
    native.require()
    print(host().cpu, host().lanes, host().dot)
