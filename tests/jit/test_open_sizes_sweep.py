"""The calls of the API cases and the op samples, traced with open sizes and compared with eager mode.

Of each function or op, the first call is taken. With YULOH_SWEEP=all, every one is.
"""

import collections
import functools
import os
import warnings

import numpy as np
import pytest

import yuloh
from tests.api.catalog import all_cases as api_cases
from tests.jit.sweeping import calls_in, sweep, with_holes
from tests.ops.cases import all_cases as op_cases
from yuloh._engine.base import dtypes
from yuloh._engine.ir import Undecided
from yuloh.tensor._ops import C
from yuloh.utils._nests import flatten

# What may refuse to be traced, and why. Nothing may give a wrong result.
REFUSALS = {
    "the number of results is a size": "unbind unstack histogramdd",
    "a tensor stands for the list of its rows": "hstack vstack dstack column_stack block_diag",
    "the rank, or an axis, follows from a size": "cov corrcoef cross inner",
    "a size says how an argument is to be read": "gather_nd scatter_nd scatter_nd_add prelu embedding "
    "CrossEntropyLoss reduce_as solve",
    "the length of a tensor of sizes is a rank": "zeros ones reshape broadcast_to pad",
    "NumPy prepares a table from sizes": "combinations interpolate fractional_max_pool2d "
    "fractional_max_pool3d FractionalMaxPool2D FractionalMaxPool3D",
    "Python reads elements": "class_center_sample histogram_bin_edges tensordot",
}
MAY_REFUSE = {name for names in REFUSALS.values() for name in names.split()}

API_FAMILIES = "creation indexing linalg losses manipulation math nn_functions nn_layers searching"
OP_FAMILIES = (
    "activations along_axis binary einsum indexing joining losses normalization padding products "
    "reductions reordering repeating resize scattering softmax sorting"
)

every_op_case = functools.cache(op_cases)


def a_few(calls):
    seen = collections.Counter()
    for call in calls:
        seen[call[0]] += 1
        if seen[call[0]] == 1 or os.environ.get("YULOH_SWEEP") == "all":
            yield call


def refused(calls, openings, **options):
    names = set()
    for name, function, arrays in calls:
        for opening in openings:
            try:
                sweep(function, arrays, opening, **options)
            except Undecided:
                names.add(name)
            except Exception as error:
                raise AssertionError(f"{name} is wrong when {opening} is open") from error
    return names


@pytest.mark.parametrize("family", API_FAMILIES.split())
def test_api_calls(family):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # `assign` writes to a tensor of another shape only if the shapes are known.
        # An exported `squeeze` takes a listed open axis to be 1, and fails when run if it is not.
        skipped = ("assign", "squeeze", "squeeze_")
        calls = [call for call in calls_in(api_cases([family])) if call[0] not in skipped]
        assert calls
        assert refused(a_few(calls), ["batch", "all"]) <= MAY_REFUSE


def with_gradients(function):
    def differentiated(*inputs):
        floats = [x for x in inputs if x._value.dtype in dtypes.INEXACT]
        for x in floats:
            x.stop_gradient = False
        results = [y for y in flatten([function(*inputs)]) if y is not None and not y.stop_gradient]
        grads = [y.detach() * 0.5 for y in results]
        return results and [results, yuloh.grad(results, floats, grads, allow_unused=True)]

    return differentiated


@pytest.mark.parametrize("family", OP_FAMILIES.split())
def test_op_gradients(family):
    calls = []
    for case in every_op_case():
        if case.family == family and case.checks_gradient:
            sample = case.sample
            call, arrays = with_holes(getattr(C, case.op.name), sample.positional, sample.named, np.ndarray)
            calls.append((case.op.name, with_gradients(call), arrays))
    assert calls
    assert refused(a_few(calls), ["batch"], taping=True) <= MAY_REFUSE
