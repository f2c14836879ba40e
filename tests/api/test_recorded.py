"""The public API, against recorded Paddle."""

import sys

import numpy as np
import pytest

import yuloh
from tests.api.catalog import all_cases
from tests.support.compare import assert_same
from tests.support.records import read_records

FORKING = ("data-streams", "data-workers_draw_the_same_numbers")


def assert_equal(got, expected, tolerance, where):
    assert type(got) is type(expected), f"{where}: {got!r}, expected {expected!r}"
    if isinstance(expected, np.ndarray):
        assert_same(got, expected, tolerance, where)
    elif isinstance(expected, dict):
        assert got.keys() == expected.keys(), where
        for key in expected:
            assert_equal(got[key], expected[key], tolerance, f"{where}.{key}")
    elif isinstance(expected, list):
        assert len(got) == len(expected), f"{where}: {got!r}, expected {expected!r}"
        for index, pair in enumerate(zip(got, expected, strict=True)):
            assert_equal(*pair, tolerance, f"{where}[{index}]")
    elif isinstance(expected, float):
        assert got == pytest.approx(expected, rel=tolerance or 1e-5, nan_ok=True), where
    else:
        assert got == expected, where


@pytest.mark.parametrize("case", all_cases(), ids=str)
def test_api_matches_paddle(case):
    if str(case) in FORKING and sys.platform != "linux":
        pytest.skip("its datasets are closures, which only a forked worker can have")
    record = read_records(case.records_file).get(str(case))
    assert record and record["digest"] == case.digest, f"{case} has no current record: run `make record`"
    assert_equal(case.run(yuloh), record["value"], getattr(case.function, "tolerance", None), "result")
