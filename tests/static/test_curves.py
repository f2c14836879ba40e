"""Static training programs, against recorded Paddle."""

import numpy as np
import pytest

import yuloh
from tests.static.programs import OLD_PROGRAMS, PROGRAMS, run
from tests.static.record import RECORDS, programs_digest
from tests.support.records import read_records


@pytest.mark.parametrize("name", PROGRAMS | OLD_PROGRAMS)
def test_loss_follows_paddle(name):
    records = read_records(RECORDS)
    assert records.get("digest") == programs_digest(), "there is no current record: run `make record`"
    expected, got = records[name], run(yuloh, (PROGRAMS | OLD_PROGRAMS)[name])
    assert expected["losses"][-1] < 0.9 * expected["losses"][0], "a flat curve would prove little"
    for key in expected:
        np.testing.assert_allclose(got[key], expected[key], rtol=0, atol=1e-4, err_msg=key)
