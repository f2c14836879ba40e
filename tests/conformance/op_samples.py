"""Samples of every declared op, as Paddle 3 writes them to a file.

Files give operands by position, so this is what shows that a declaration has the order that files have.
"""

import functools
import itertools

import numpy as np
import paddle

from tests.conformance.program import Program
from tests.conformance.static import export_static
from tests.ops import paddle_calls
from tests.ops.cases import all_cases
from yuloh._engine.ir import type_of
from yuloh._engine.ir.schema import Kind

# The first sample of an op is usually the plainest, so take those that pass the most arguments too.
FULLEST_SAMPLES = 1
# The values of the first two are arbitrary, and Paddle's predictor leaves out the last.
UNJUDGED = ("empty", "empty_like", "view_shape")


def can_be_exported(case):
    op, sample = case.op, case.sample
    takes_list = any(op.parameters[name].kind is Kind.TENSOR_ARRAY for name in op.inputs)
    return not (takes_list or op.random or op.name in UNJUDGED or sample.error) and sample.expected is None


def results_we_compute(case, feed):
    op, args = case.op, case.args
    if "is_test" in args:
        args["is_test"] = True  # as exporting makes it
    types = op.infer(op.map_inputs(type_of, args))
    return [
        result for result, type in zip(op.pack(call(op, args, feed)), types, strict=False) if type is not None
    ]


def call(op, args, feed):
    return paddle_calls.call(paddle, op, op.map_inputs(lambda data: feed(np.array(data, order="C")), args))


def programs():
    for _, group in itertools.groupby(filter(can_be_exported, all_cases()), lambda case: case.op):
        first, *others = group
        others.sort(key=lambda case: -len(case.sample.positional) - len(case.sample.named))
        for case in [first, *others[:FULLEST_SAMPLES]]:
            export = functools.partial(export_static, build=functools.partial(results_we_compute, case))
            tolerance = max(case.sample.tolerance or 0, 1e-4)
            yield Program(f"op-{case.op.name}-{case.sample.label}", case.digest, export, tolerance)
