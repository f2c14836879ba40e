"""Every small program gives what real Paddle's predictor gave."""

import numpy as np
import pytest

from tests.formats.programs import Case, Data, cases_of, families, op, run
from tests.support.compare import assert_same
from tests.support.records import read_records
from yuloh._engine.formats import load_model_from_memory
from yuloh._engine.runtime import Session

CASES = [case for family in families() for case in cases_of(family)]


def results_of(case, reference):
    graph = load_model_from_memory(case.program, case.params)
    assert [port.name for port in graph.outputs] == case.fetch
    return run(graph, Session(graph, reference=reference), case.feeds)


def expected_of(case):
    if case.expected is not None:
        return case.expected
    record = read_records(case.records_file).get(case.label)
    assert record and record["digest"] == case.digest, f"run: python -m tests.formats.record {case.family}"
    return [Data(*output) for output in record["outputs"]]


def check(case, results):
    for name, got, expected in zip(case.fetch, results, expected_of(case), strict=True):
        assert_same(got.array, expected.array, case.tolerance, name)
        assert got.lod == (expected.lod or []), f"LoD of {name}"


@pytest.mark.parametrize("reference", [False, True], ids=["tuned", "reference"])
@pytest.mark.parametrize("case", CASES, ids=str)
def test_program_matches_paddle(case, reference):
    if case.error:
        with pytest.raises(case.error[0], match=case.error[1]):
            results_of(case, reference)
    else:
        check(case, results_of(case, reference))


@pytest.mark.parametrize("reference", [False, True], ids=["tuned", "reference"])
@pytest.mark.parametrize("seed", [0, 5])
@pytest.mark.parametrize(
    ("type", "attrs", "values"),
    [("randint", {"shape": [200], "low": -2, "high": 3}, range(-2, 3)), ("randperm", {"n": 30}, range(30))],
)
def test_a_seed_makes_a_draw_repeat_itself(type, attrs, values, seed, reference):
    case = Case("drawn", op(type, {}, **attrs, seed=seed))
    graph = load_model_from_memory(case.program, case.params)
    session = Session(graph, reference=reference)
    first, second = (run(graph, session, {})[0].array.copy() for _ in range(2))
    assert first.dtype == np.int64 and set(first) == set(values)
    assert np.array_equal(first, second) == bool(seed)


def test_a_truth_where_a_size_belongs_is_a_number():
    image = np.ones((1, 1, 3, 3), np.float32)
    case = Case("resized", op("bilinear_interp", {"X": "x"}, out_h=7, out_w=True), feeds={"x": image})
    graph = load_model_from_memory(case.program, case.params)
    assert run(graph, Session(graph), case.feeds)[0].array.shape == (1, 1, 7, 1)


@pytest.mark.parametrize("reference", [False, True], ids=["tuned", "reference"])
def test_a_fraction_where_a_size_belongs_is_refused(reference):
    case = Case("drawn", op("uniform_random", {}, shape=[0.5]))
    graph = load_model_from_memory(case.program, case.params)
    with pytest.raises(ValueError, match=r"uniform: its result would have the shape \[0.5\]"):
        run(graph, Session(graph, reference=reference), {})
