"""Written `.json` files, read back by our own reader. tests/conformance gives them to real Paddle."""

import itertools
import json

import numpy as np
import pytest

from tests.formats.pir_graphs import (
    GRAPHS,
    REFUSED,
    Sketch,
    assert_matches,
    expected_outputs,
    floats,
    is_about_lod,
    reread,
    sample_example,
)
from tests.ops.cases import all_cases
from tests.support.predictors import run_graph
from yuloh._engine.base.errors import ExportError
from yuloh._engine.formats.pir.writing import write_graph
from yuloh._engine.ir import ops
from yuloh._engine.runtime import Session

VALID = [case for case in all_cases() if not case.sample.error and not is_about_lod(case)]
# The samples of two array ops read from an array of mixed ranks, which a file cannot declare.
FIRST_SAMPLES = [
    next(group)
    for name, group in itertools.groupby(VALID, lambda case: case.op.name)
    if name not in ("array_read", "create_array_like")
]


def check_round_trip(example, case=None):
    graph = reread(example.graph)
    for ports in ("inputs", "outputs"):
        assert [port.name for port in getattr(graph, ports)] == [
            port.name for port in getattr(example.graph, ports)
        ]
    session = Session(graph, reference=True)
    assert_matches([run_graph(graph, session, run) for run in example.runs], expected_outputs(example), case)


def written(build):
    sketch = Sketch()
    with sketch.active():
        return sketch.example(build(sketch))


def op_names(graph):
    document = json.loads(write_graph(graph)[0])
    return [op["#"] for op in document["program"]["regions"][0]["blocks"][0]["ops"]]


@pytest.mark.parametrize("name", GRAPHS)
def test_graph_survives(name):
    check_round_trip(GRAPHS[name]())


@pytest.mark.parametrize("case", FIRST_SAMPLES, ids=lambda case: case.op.name)
def test_op_survives_or_is_refused_by_name(case):
    example = sample_example(case, "fixed")
    if case.op.name in REFUSED:
        with pytest.raises(ExportError, match=case.op.name):
            write_graph(example.graph)
    else:
        check_round_trip(example, case)


def test_parameters_keep_their_names_and_whether_they_train():
    graph = GRAPHS["small_network"]().graph
    parameters, again = write_graph(graph)[1], reread(graph)
    assert list(parameters) == sorted(graph.parameters())
    assert again.frozen == {"frozen", "mean", "variance"}
    for name, data in graph.parameters().items():
        np.testing.assert_array_equal(again.parameters()[name], data)


def test_inputs_keep_their_declared_sizes():
    assert [port.shape for port in reread(GRAPHS["arithmetic_on_sizes"]().graph).inputs] == [(-1, -1, 4)]


def test_paddles_ops_stay_whole():
    assert {"1.conv2d", "1.batch_norm_"} <= set(op_names(GRAPHS["small_network"]().graph))


def test_large_literal_is_stored_under_a_free_name_and_never_trained():
    example = written(
        lambda sketch: [sketch.constant(floats(30), "constant_0") + sketch.constant(floats(30, 30))]
    )
    assert list(write_graph(example.graph)[1]) == ["constant_0", "constant_1"]
    assert reread(example.graph).frozen == {"constant_1"}


def test_two_parameters_of_one_name_are_refused():
    example = written(lambda sketch: [sketch.constant(floats(3), "w") + sketch.constant(floats(1), "w")])
    with pytest.raises(ValueError, match="Two different parameters are named w"):
        write_graph(example.graph)


def test_assertion_still_fails():
    def build(sketch):
        x = sketch.input(np.ones(2, np.float32))
        return [x, ops.check_condition(x > 0)]

    graph = written(build).graph
    graph.outputs.pop()
    graph = reread(graph)
    with pytest.raises(ValueError, match="requires a condition to be true"):
        run_graph(graph, Session(graph, reference=True), {"input_0": np.zeros(2, np.float32)})


def test_op_that_needs_a_lod_is_refused():
    case = next(case for case in all_cases() if case.op.name == "sequence_softmax")
    with pytest.raises(ExportError, match=r"sequence_softmax \(it needs a LoD"):
        write_graph(sample_example(case, "fixed").graph)


def test_branches_of_different_rank_are_refused():
    def build(sketch):
        x = sketch.input(floats(2, 3))
        return sketch.branch(ops.sum(x) > 0, lambda: [x], lambda: [ops.sum(x)])

    with pytest.raises(ExportError, match=r"if \(the rank or dtype"):
        write_graph(written(build).graph)
