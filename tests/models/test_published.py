"""Published models, loaded unchanged, against what real Paddle gave."""

import dataclasses
import functools

import pytest

from tests.models.cases import CASES, RECORDS, shared_index
from tests.models.published import published
from tests.models.runs import assert_recorded
from tests.support.predictors import run_graph
from tests.support.records import digest, read_records
from yuloh._engine.formats import load_model
from yuloh._engine.kernels.cpu import int8_gemm, target
from yuloh._engine.runtime import Session


def without_softmax(graph):
    """Return the graph that gives what this one's only softmax reads."""
    (softmax,) = [node for node in graph.body.nodes if node.op.name == "softmax"]
    nodes = graph.body.nodes[: graph.body.nodes.index(softmax)]
    body = dataclasses.replace(graph.body, nodes=nodes, results=[softmax.args["x"]])
    return dataclasses.replace(graph, body=body, outputs=[dataclasses.replace(graph.outputs[0], index=0)])


# One session serves a model's cases in turn, so that they also check a change of input size.
@functools.lru_cache(maxsize=2)
def prepare(model, logits, path):
    graph = load_model(*published(model))
    graph = without_softmax(graph) if logits else graph
    return graph, Session(graph, reference=path == "reference")


@pytest.mark.parametrize("path", ["reference", "tuned"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_model_matches_paddle(case, path):
    graph, session = prepare(case.model, case.logits, path)
    record, data = read_records(RECORDS)[case.id], case.make_input()
    assert record["digest"] == digest([data, case.lod]), "the input changed: run tests.models.record"
    name = record["input_name"]
    assert [port.name for port in graph.inputs] == [name]
    if not case.logits:
        assert [port.name for port in graph.outputs] == record["output_names"]
    assert_recorded(case, run_graph(graph, session, {name: data}, {name: case.lod}))


def test_the_quantised_case_notices_one_wrong_level_in_each_layer(monkeypatch):
    def pack(matrices, *layout, pack=int8_gemm.pack):
        wrong = matrices.copy()
        wrong.flat[0] ^= 1
        return pack(wrong, *layout)

    if not target.host().dot:
        pytest.skip("this processor has no integer kernels")
    monkeypatch.setattr(int8_gemm, "pack", pack)
    monkeypatch.setitem(globals(), "prepare", prepare.__wrapped__)
    case = max((case for case in CASES if case.is_quantised), key=lambda case: case.shape[0])
    with pytest.raises(AssertionError, match="of 40 inputs differ"):
        test_model_matches_paddle(case, "tuned")


def test_every_published_model_has_a_case():
    try:
        names = shared_index().keys()
    except FileNotFoundError as error:
        pytest.skip(str(error))
    assert names <= {case.model for case in CASES}
