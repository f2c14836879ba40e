"""Graphs with the control flow, ports and constants that only tracing makes."""

import functools

import numpy as np

from tests.formats.programs import Data
from tests.formats.written import Subject, graph_of
from yuloh._engine.ir import TensorType, ops, unknown
from yuloh._engine.ir.measuring import MeasuringBuilder

X = np.linspace(-1, 2, 12, dtype=np.float32).reshape(3, 4)


def count_up(builder, limit, values, body):
    def step(count, *carried):
        for value, like in zip((count, *carried), (start, *values), strict=True):
            value.type = like.type
        return [count + 1 < limit, count + 1, *body(count, *carried)]

    start = builder.constant(np.array(0))
    results = builder.loop(start < limit, [start, *values], step)[1:]
    for result, like in zip(results, values, strict=True):
        result.type = like.type
    return results


def ports(builder, x, unused):
    weight, doubled = builder.constant(X[0], "weight"), x * 2
    return [doubled, x, doubled, weight, builder.constant(X[:2]), ops.sum(x), ops.exp(weight)]


def literals(builder, x, unused):
    arrays = [np.arange(400.0), np.array([2**62 + 1]), np.array([True, False]), np.float32([-np.inf, 0.1])]
    return [ops.sum(x) * np.arange(100, dtype=np.float32), *map(builder.constant, arrays)]


def sizes(builder, x, unused):
    rows = x.shape[0]
    return [ops.reshape(x, [rows * 2, 2]), ops.full([rows, 1], rows / 2, "float32"), ops.scale(x, rows)]


def swapping_loop(builder, x, unused):
    return count_up(builder, 3, [x, builder.constant(X * 5)], lambda count, a, b: [b, a])


def branch_in_loop(builder, x, unused):
    def body(count, total):
        is_odd = ops.equal(ops.remainder(count, np.array(2)), np.array(1))
        return builder.branch(is_odd, lambda: [total * x], lambda: [total + x])

    return count_up(builder, 4, [ops.full_like(x, 0.5)], body)


def arrays(builder, x, unused):
    def row(count, rows):
        cells = count_up(builder, 2, [ops.create_array()], lambda at, cells: [ops.array_write(cells, x, at)])
        return [ops.array_write(rows, ops.array_to_tensor(cells[0], 0)[0], ops.array_length(rows))]

    first = ops.array_write(ops.create_array(), ops.concat([x, -x], 0), 0)
    [rows] = count_up(builder, 3, [first], row)
    return [ops.array_to_tensor(rows, 0, True)[0], ops.array_length(first), ops.array_pop(rows)[1]]


def detached(builder, x, unused):
    return [ops.share_data(x) * x]


def _graph(function):
    builder = MeasuringBuilder()
    with builder.active():
        inputs = [builder.argument(TensorType((unknown(), 4), X.dtype), name) for name in ("x", "unused")]
        return graph_of(builder, inputs, function(builder, *inputs)), {"x": Data(X), "unused": Data(X)}


def built_graphs():
    for function in (ports, literals, sizes, swapping_loop, branch_in_loop, arrays, detached):
        yield Subject(f"built-{function.__name__}", functools.partial(_graph, function))
