"""Checking results against what real Paddle gave, for published models and for those that it exported."""

from tests.models.cases import RECORDS
from tests.models.summary import assert_matches
from tests.support.compare import TOLERANCES, assert_same
from tests.support.predictors import run_graph
from tests.support.records import read_records
from yuloh._engine.formats import load_model_from_memory
from yuloh._engine.runtime import Session


def assert_recorded(case, outputs):
    """Check the outputs of a published model."""
    summaries = read_records(RECORDS)[case.id]["outputs"]
    for index, (output, summary) in enumerate(zip(outputs, summaries, strict=True)):
        assert_matches(output, summary, case.tolerance, f"output {index} of {case.id}", case.is_quantised)


def exported_graph(record):
    return load_model_from_memory(*(data.tobytes() for data in record["files"]))


def assert_runs(record, run):
    """Check that `run`, given the inputs of each of an export's runs by name, gives its outputs."""
    for number, recorded in enumerate(record["runs"]):
        pairs = zip(run(recorded["inputs"]), recorded["outputs"], strict=True)
        for index, (output, expected) in enumerate(pairs):
            tolerance = max(record["tolerance"], TOLERANCES.get(expected.dtype.name, 0))
            assert_same(output, expected, tolerance, f"output {index} of run {number}")


def check_runs(graph, record, path):
    if "names" in record:
        assert [[port.name for port in ports] for ports in (graph.inputs, graph.outputs)] == record["names"]
    session = Session(graph, reference=path == "reference")
    assert_runs(record, lambda inputs: run_graph(graph, session, inputs))
