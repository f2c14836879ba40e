"""An optimised graph comes back from a snapshot as it was."""

import numpy as np
import pytest

from tests.formats.programs import cases_of, families, run
from yuloh._engine.formats import load_model_from_memory, snapshot
from yuloh._engine.ir import Block, Graph, Node, Value, ops, type_of
from yuloh._engine.ir.printer import format_block
from yuloh._engine.runtime import Session
from yuloh._engine.runtime.cpu import CpuBackend
from yuloh._engine.runtime.session import optimised


def round_trip(graph):
    return snapshot.read(b"".join(snapshot.write(graph)))


@pytest.mark.parametrize("family", families())
def test_programs_give_the_same_results(family):
    for case in [case for case in cases_of(family) if not case.error][::4]:
        loaded = load_model_from_memory(case.program, case.params)
        graph = Graph(optimised(loaded.body, CpuBackend(1)), loaded.inputs, loaded.outputs)
        again = round_trip(graph)
        assert format_block(again.body) == format_block(graph.body), case
        assert (again.inputs, again.outputs) == (graph.inputs, graph.outputs)
        if not any(node.op.random for node in graph.body.walk()):
            first, second = (run(item, Session(item, reference=True), case.feeds) for item in (graph, again))
            np.testing.assert_equal([*map(tuple, first)], [*map(tuple, second)])


def test_constants_keep_their_elements_and_layout():
    cube = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
    spread = np.broadcast_to(np.int64(7), (1 << 20, 1 << 20))
    arrays = [cube, cube.transpose(2, 0, 1), spread, np.array(True), cube[:0], cube[::-1, :, ::2]]
    values = [Value(type_of(array), array) for array in arrays]
    results = [value.data for value in round_trip(Graph(Block(results=values), [], [])).body.results]
    assert [result.strides for result in results[:4]] == [array.strides for array in arrays[:4]]
    assert results.pop(2)[-1, -1] == arrays.pop(2)[-1, -1]
    for result, array in zip(results, arrays, strict=True):
        np.testing.assert_array_equal(result, array, strict=True)


def with_attribute(item):
    return Graph(Block(nodes=[Node(ops.scale, {"scale": item}, (Value(None),))]), [], [])


def test_attributes_keep_their_exact_types():
    item = (
        1,
        1.0,
        True,
        -0.0,
        float("nan"),
        float("-inf"),
        2j,
        np.float32(0.1),
        [None, "x"],
        np.dtype("int8"),
    )
    assert repr(round_trip(with_attribute(item)).body.nodes[0].args["scale"]) == repr(item)


def test_an_unknown_object_is_refused():
    with pytest.raises(snapshot.Unsupported):
        snapshot.write(with_attribute(print))
