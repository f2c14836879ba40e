"""Captured and eager values and gradients agree on every differentiable op sample."""

import os

import numpy as np
import pytest

import yuloh as paddle
from tests.ops.cases import all_cases, is_differentiable, output_grad
from tests.support.compare import assert_same
from yuloh._engine.base.dtypes import INEXACT
from yuloh._engine.eager import EagerTensor
from yuloh.tensor._tensor import wrap

CASES = [case for case in all_cases() if case.checks_gradient]
# Compiling a plan for every sample takes minutes. YULOH_TEST_EVERY=1 does so.
PLANNED = CASES[:: int(os.environ.get("YULOH_TEST_EVERY", "40"))]


def differentiate(case, static):
    """Return the op's first results, and the gradients of its inputs. Every input is an argument."""
    arrays = []
    case.op.map_inputs(arrays.append, case.args)

    @static
    def call(tensors):
        supply = iter(tensors)
        args = case.op.map_inputs(lambda _: next(supply)._value, case.args)
        first = case.op.pack(case.op(**args))[0]
        return [*map(wrap, first if isinstance(first, list) else [first])]

    inputs = [wrap(EagerTensor(data.copy(), needs_grad=is_differentiable(data))) for data in arrays]
    outputs = call(inputs)
    ends = [output for output in outputs if output._value.dtype in INEXACT and not output.stop_gradient]
    seeds = [
        wrap(EagerTensor(output_grad(i, end._value.shape, end._value.dtype))) for i, end in enumerate(ends)
    ]
    if ends:
        paddle.autograd.backward(ends, seeds)
    return call, [output._value.data for output in outputs], [tensor._value.grad for tensor in inputs]


@pytest.mark.parametrize(
    ("case", "debug"), [(case, "reference") for case in CASES] + [(case, "") for case in PLANNED], ids=str
)
def test_captured_gradients_match_eager(case, debug, monkeypatch):
    monkeypatch.setenv("YULOH_DEBUG", debug)
    _, values, grads = differentiate(case, lambda function: function)
    function, got_values, got_grads = differentiate(case, paddle.jit.to_static(full_graph=True))
    assert function.get_traced_count() == 1
    for index, (got, wanted) in enumerate(zip(got_values, values, strict=True)):
        assert_same(np.asarray(got), np.asarray(wanted), case.sample.tolerance, f"result {index}")
    for index, (got, wanted) in enumerate(zip(got_grads, grads, strict=True)):
        assert (got is None) == (wanted is None)
        if wanted is not None:
            assert_same(got.data, wanted.data, case.sample.tolerance, f"gradient {index}")
