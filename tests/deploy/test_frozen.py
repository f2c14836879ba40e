"""Whole models as tables of calls: the stand-ins for host steps, and unrolled control flow."""

import numpy as np
import pytest

from tests.deploy.frozen import graph_of, run_frozen
from tests.models.cases import EXPORTS
from tests.models.runs import assert_runs, exported_graph
from tests.ops.test_table import CASES, check_results
from tests.support.compare import assert_same
from tests.support.records import read_records
from yuloh._engine.base.errors import ExportError
from yuloh._engine.eager import evaluate
from yuloh._engine.ir import Builder, ops, type_of
from yuloh._engine.ir.schema import using
from yuloh._engine.kernels.elements import NATIVE_DTYPES
from yuloh._engine.runtime import Session
from yuloh._engine.runtime.frozen.planner import STAND_INS

# The samples of ops with stand-ins that are refused all the same.
REFUSED = {
    "cumprod": ["zero_dim"],
    "index_put": ["index_and_mask"],
    "matmul": ["float64", "integers"],
    "mean": ["integers", "bool"],
    "p_norm": ["of_nothing"],
    "max_pool2d_with_index": ["nothing"],
    "put_along_axis": ["mean", "mean_without_self", "integer_mean"],
    "sequence_mask": ["longest", "float_lengths"],
    "check_labels": ["floats"],
}


def is_native(case):
    tensors = []
    case.op.map_inputs(tensors.append, case.args)
    return all(isinstance(data, np.ndarray) and data.dtype in NATIVE_DTYPES for data in tensors)


def run_case(case):
    builder, feeds = Builder(), []

    def operand(data):
        feeds.append(data)
        return builder.argument(type_of(data))

    results = case.op.pack(builder.apply(case.op, case.op.map_inputs(operand, case.args)))
    builder.block.results = case.op.flat_results(results)
    outputs = iter(run_frozen(graph_of(builder.block), feeds))
    return case.op.map_results(lambda _: next(outputs), results)


@pytest.mark.parametrize("name", [*STAND_INS, "wrap_index"])
def test_stand_in_matches_paddle(name):
    cases = [case for case in CASES if case.op.name == name and is_native(case)]
    refused = []
    for case in cases:
        try:
            if case.sample.error:  # A library has one status for all bad data, and no exception classes.
                with pytest.raises((ValueError, case.sample.error[0]), match=case.sample.error[1]):
                    run_case(case)
            else:
                check_results(case, run_case)
        except ExportError:
            refused.append(case.sample.label)
    assert len(cases) > len(refused) and refused == REFUSED.get(name, [])


def traced(function, *inputs):
    with using(builder := Builder()):
        results = function(*(builder.argument(type_of(data)) for data in inputs))
    builder.block.results = list(results) if isinstance(results, list | tuple) else [results]
    return graph_of(builder.block)


def assert_as_reference(function, *inputs, threads=1):
    graph = traced(function, *inputs)
    expected = Session(graph, reference=True).run(inputs)
    for got, wanted in zip(run_frozen(graph, inputs, threads), expected, strict=True):
        assert_same(got, wanted, 1e-5, "a result")


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("dtype", ["int32", "float64"])
def test_long_lines_sort_stably(dtype, descending):
    data = np.random.default_rng(0).integers(-20, 20, (3, 500, 2)).astype(dtype)
    if dtype == "float64":
        data[data == 7] = np.nan
    assert_as_reference(lambda x: ops.argsort(x, 1, descending), data, threads=2)


@pytest.mark.parametrize("name", ["divide", "floor_divide", "remainder"])
def test_integers_divide_without_trapping(name):
    x, y = np.int64([[-(2**63)], [-7], [0], [7], [2**63 - 1]]), np.int64([-3, -1, 1, 2])
    (result,) = run_frozen(traced(getattr(ops, name), x, y), [x, y])
    np.testing.assert_array_equal(result, evaluate(getattr(ops, name), {"x": x, "y": y})[0])


def test_attributes_may_be_data():
    def function(x, low, high):
        return ops.clip(x, low, high), ops.scale(x, high, 0.5), ops.full_like(x, low), ops.full([2], high)

    assert_as_reference(function, np.float32([[-2, 0.5, 3]]), np.float32([-1]), np.array(2, np.float32))


def test_outputs_may_be_inputs_constants_or_one_another():
    def function(x):
        doubled = x + x
        return x, doubled, doubled, ops.transpose(doubled, [1, 0]), ops.flip(x, [1]), ops.shape(x)

    assert_as_reference(function, np.arange(6, dtype=np.float32).reshape(2, 3))


def test_the_first_bad_index_is_reported_and_never_used():
    table, ids = np.ones((5, 300), np.float32), np.zeros(10_000, np.int64)
    ids[[4500, 9000]] = 2**40, -3
    with pytest.raises(
        ValueError, match=rf"embedding: index {2**40} is out of range. It must be in \[0, 5\)"
    ):
        run_frozen(traced(ops.embedding, ids, table), [ids, table], threads=2)


def test_every_op_without_a_kernel_is_named():
    x = np.eye(2, dtype=np.float32)
    with pytest.raises(
        ExportError, match=r"inverse \(it has no kernel for float32\[2, 2\]\), lgamma .*, nonzero"
    ):
        run_frozen(traced(lambda x: ops.nonzero(ops.lgamma(ops.inverse(x))), x), [x])


@pytest.mark.parametrize(
    "name", ["AppendInLoop", "CellsInLoops", "LoopThatMayNotRun", "PopAndReplace", "WritesInPlace"]
)
def test_control_flow_on_shapes_is_unrolled(name):
    record = read_records(EXPORTS)[name]
    graph = exported_graph(record)
    assert_runs(record, lambda inputs: run_frozen(graph, [inputs[port.name] for port in graph.inputs]))


@pytest.mark.parametrize(("name", "op"), [("BranchesWithWeights", "if"), ("GreedyDecoder", "while")])
def test_control_flow_on_data_is_named(name, op):
    record = read_records(EXPORTS)[name]
    graph = exported_graph(record)
    with pytest.raises(ExportError, match=rf"{op} \(its condition depends on the data\)"):
        run_frozen(graph, [record["runs"][0]["inputs"][port.name] for port in graph.inputs])
