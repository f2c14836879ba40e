"""Every op sample, against recorded Paddle, on every back end."""

import numpy as np
import pytest

from tests.ops.cases import all_cases, is_differentiable, output_grad
from tests.support.compare import assert_same
from tests.support.records import read_records
from yuloh._engine.base.dtypes import INEXACT
from yuloh._engine.eager import EagerTensor, evaluate, gradients
from yuloh._engine.ir import Builder, TensorType, Undecided, known, type_of, unknown
from yuloh._engine.ir.builder import infer_types
from yuloh._engine.ops._table import declared_ops, graph_of_call
from yuloh._engine.runtime import Session

CASES = all_cases()
VALID = [case for case in CASES if not case.sample.error]
DIFFERENTIABLE = [case for case in VALID if case.checks_gradient]


def recorded(case):
    if case.sample.expected is not None:
        return {"results": case.op.pack(case.sample.expected)}
    record = read_records(case.records_file).get(case.id)
    assert record and record["digest"] == case.digest, f"{case.id} has no current record: run `make record`"
    return record


def read_only(data):
    if isinstance(data, list):
        return [read_only(item) for item in data]
    data = data.copy()
    data.flags.writeable = False
    return data


def run_reference(case):
    return evaluate(case.op, case.op.map_inputs(np.copy if case.op.mutates else read_only, case.args))


def run_as_graph(case, *, constant_weights, backend=None):
    args = case.op.map_inputs(read_only, case.args)
    graph, feeds, results = graph_of_call(case.op, args, constant_weights=constant_weights)
    outputs = iter(Session(graph, backend=backend).run(feeds))
    return case.op.map_results(lambda _: next(outputs), results)


BACKENDS = {
    "reference": run_reference,
    "tuned": lambda case: run_as_graph(case, constant_weights=False),
    "tuned_weights": lambda case: run_as_graph(case, constant_weights=True),
}


def assert_results(got, expected, tolerance, what):
    if isinstance(expected, list | tuple):
        assert len(got) == len(expected), what
        for index, pair in enumerate(zip(got, expected, strict=True)):
            assert_results(*pair, tolerance, f"{what}[{index}]")
    else:
        assert_same(got, np.asarray(expected), tolerance, what)


@pytest.mark.parametrize("op", declared_ops(), ids=lambda op: op.name)
def test_op_has_samples_with_distinct_labels(op):
    labels = [case.sample.label for case in CASES if case.op is op]
    assert labels and len(set(labels)) == len(labels)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("case", CASES, ids=str)
def test_results_match_paddle(case, backend):
    check_results(case, BACKENDS[backend])


def check_results(case, run):
    if case.sample.error:
        with pytest.raises(case.sample.error[0], match=case.sample.error[1]):
            run(case)
        return
    results = run(case)
    assert results[0] is not None
    if not case.sample.checks_values:
        results = case.op.map_results(np.zeros_like, results)
    compared = False
    for name, got, expected in zip(case.op.output_names, results, recorded(case)["results"], strict=True):
        # Either side may leave a secondary result, such as a workspace, uncomputed.
        if got is not None and expected is not None:
            assert_results(got, expected, case.sample.tolerance, name)
            compared = True
    assert compared


@pytest.mark.parametrize("case", VALID, ids=str)
def test_shape_rule_is_sound_on_symbolic_sizes(case):
    """With the first input's sizes unknown, a rule may give up, but what it does say must be true."""
    builder = Builder()

    def argument(data):
        type = type_of(data)
        if isinstance(type, TensorType) and not builder.block.args:
            type = TensorType(tuple(unknown() for _ in type.shape), type.dtype)
        return builder.argument(type)

    actual = case.op.flat_results(run_reference(case))
    try:
        types = case.op.flat_results(infer_types(case.op, case.op.map_inputs(argument, case.args)))
    except Undecided:
        types = case.op.flat_results(case.op.infer(case.op.map_inputs(type_of, case.args)))
    for type, data in zip(types, actual, strict=True):
        if isinstance(type, TensorType):
            assert (type.dtype, type.ndim) == (data.dtype, data.ndim)
            assert all(size == real for size, real in zip(type.shape, data.shape, strict=True) if known(size))


def differentiate(case, convert=lambda data: data, place=lambda data: data):
    """Return the differentiable inputs, a function from them to the first result, and their gradients."""
    inputs = []
    case.op.map_inputs(lambda data: is_differentiable(data) and inputs.append(convert(data)), case.args)

    def call(tensors):
        supply = iter(tensors)
        args = case.op.map_inputs(
            lambda data: next(supply) if is_differentiable(data) else EagerTensor(place(data)), case.args
        )
        first = case.op.pack(case.op(**args))[0]
        outputs = first if isinstance(first, list) else [first]
        return [
            (output, output_grad(i, output.shape, output.dtype))
            for i, output in enumerate(outputs)
            if output.dtype in INEXACT
        ]

    leaves = [EagerTensor(place(data.copy()), needs_grad=True) for data in inputs]
    pairs = call(leaves)
    grads = gradients(
        [output for output, _ in pairs], leaves, [EagerTensor(place(seed)) for _, seed in pairs]
    )
    return (
        inputs,
        call,
        [
            np.zeros_like(data) if grad is None else grad.data
            for data, grad in zip(inputs, grads, strict=True)
        ],
    )


def has_float_input(case):
    found = []
    case.op.map_inputs(lambda data: found.append(is_differentiable(data)), case.args)
    return any(found)


@pytest.mark.parametrize(
    "case",
    [
        case
        for case in DIFFERENTIABLE
        if has_float_input(case) and case.sample.expected is None and case.sample.trusts_paddles_gradient
    ],
    ids=str,
)
def test_gradients_match_paddle(case):
    check_gradients(case, *differentiate(case)[::2])


def check_gradients(case, inputs, grads):
    expected = recorded(case).get("grads", [None] * len(inputs))
    for index, (data, got, wanted) in enumerate(zip(inputs, grads, expected, strict=True)):
        wanted = np.zeros_like(data) if wanted is None else wanted
        assert_same(got, wanted, case.sample.tolerance, f"gradient {index}")


@pytest.mark.parametrize("case", [case for case in DIFFERENTIABLE if has_float_input(case)], ids=str)
def test_gradients_match_finite_differences(case):
    inputs, call, grads = differentiate(
        case, lambda data: data.astype(np.complex128 if data.dtype.kind == "c" else np.float64)
    )
    directions = [output_grad(100 + index, data.shape, data.dtype) for index, data in enumerate(inputs)]

    def loss(step):
        moved = [
            EagerTensor(np.asarray(data + step * direction))
            for data, direction in zip(inputs, directions, strict=True)
        ]
        return sum(np.vdot(seed, output.data).real for output, seed in call(moved))

    slope = sum(np.vdot(grad, direction).real for grad, direction in zip(grads, directions, strict=True))
    assert slope == pytest.approx((loss(1e-6) - loss(-1e-6)) / 2e-6, rel=1e-5, abs=1e-6)
