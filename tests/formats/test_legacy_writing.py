"""Written programs, read back. tests/conformance/check_legacy_writer.py runs many more in real Paddle."""

import pickle

import pytest

from tests.formats.built import X, built_graphs
from tests.formats.programs import cases_of
from tests.formats.written import graph_of, small_programs
from yuloh._engine.base.errors import ExportError
from yuloh._engine.formats import encode_model, load_model_from_memory
from yuloh._engine.formats.legacy.writing import write_program
from yuloh._engine.formats.program_desc import parse_program
from yuloh._engine.ir import Builder, TensorType, ops


def op_types(program):
    return [op.type for block in parse_program(program).blocks for op in block.ops]


@pytest.mark.parametrize("subject", [*built_graphs()], ids=str)
def test_built_graph(subject):
    subject.check(subject.read_back(subject.files(2)))


@pytest.mark.parametrize(("version", "least"), [(1, 80), (2, 140)])
def test_small_programs(version, least):
    written = 0
    for subject in small_programs(every=5):
        try:
            files = subject.files(version)
        except ExportError:
            continue
        subject.check(subject.read_back(files), version)
        written += 1
    assert written >= least


def test_a_lod_that_paddle_passes_on_is_not_set_again():
    case = next(case for case in cases_of("sequences") if case.label.startswith("sequence_pool"))
    program, _ = encode_model(load_model_from_memory(case.program, case.params), 2)
    assert op_types(program)[:2] == ["feed", "sequence_pool"]
    assert "lod_reset" not in op_types(program)


def test_frozen_parameters_stay_frozen():
    builder = Builder()
    with builder.active():
        x = builder.argument(TensorType(X.shape, X.dtype), "x")
        out = x * builder.constant(X, "trained") + builder.constant(X + 1, "fixed")
        graph = graph_of(builder, [x], [out])
    graph.frozen = frozenset({"fixed"})
    info = pickle.loads(write_program(graph, 2)[2])
    assert {name: entry["trainable"] for name, entry in info.items()} == {"trained": True, "fixed": False}
    loaded = load_model_from_memory(*encode_model(graph, 2))
    assert (loaded.frozen, set(loaded.parameters())) == ({"fixed"}, {"fixed", "trained"})


def test_every_op_that_cannot_be_written_is_named():
    builder = Builder()
    with builder.active():
        x = builder.argument(TensorType(X.shape, X.dtype), "x")
        graph = graph_of(builder, [x], [ops.nextafter(x, x), ops.cumprod(x, 0, exclusive=True)])
    with pytest.raises(
        ExportError, match=r"2.x format cannot express: cumprod \(with exclusive=True\), nextafter"
    ):
        encode_model(graph, 2)
