"""Small models of ours, with loops, lists and assignments, exactly as Paddle 3.3.1 exported them."""

import pytest

from tests.models.cases import EXPORTS
from tests.models.runs import check_runs, exported_graph
from tests.support.records import read_records


@pytest.mark.parametrize("path", ["reference", "tuned"])
@pytest.mark.parametrize("name", read_records(EXPORTS))
def test_export_matches_paddle(name, path):
    record = read_records(EXPORTS)[name]
    check_runs(exported_graph(record), record, path)
