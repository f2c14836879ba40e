"""Runs a function eagerly and as a graph, and compares the two."""

import numpy as np

import yuloh as paddle
from yuloh._engine.capture import Program, Tracer, replay
from yuloh._engine.capture.tracer import open_type
from yuloh.jit._syntax import converted
from yuloh.tensor._tensor import wrap
from yuloh.utils._nests import flatten


def as_tensors(returned):
    return [item if isinstance(item, paddle.Tensor) else paddle.to_tensor(item) for item in flatten(returned)]


def traced_outputs(tracer, returned):
    return [
        item._value if isinstance(item, paddle.Tensor) else tracer.size_as_tensor(item)
        for item in flatten(returned)
    ]


def planned(function, example):
    """Capture for one shape, with the tape, as to_static does. There is no falling back to eager mode."""
    tracer = Tracer(taping=True)
    real = leaf(example)._value
    with tracer.active():
        returned = converted(function)(wrap(tracer.argument(real.type, real=real)))
        program = Program(tracer, traced_outputs(tracer, returned))
    return lambda x: [*map(wrap, program.run([x._value]))]


def graph_of(function, shape, dtype="float32"):
    """Capture for open sizes, as saving does."""
    tracer = Tracer(taping=False, names={})
    with tracer.active():
        returned = converted(function)(wrap(tracer.argument(open_type(shape, np.dtype(dtype)), "x")))
        outputs = traced_outputs(tracer, returned)
        return tracer.graph(outputs, [f"out{number}" for number in range(len(outputs))])


def replayed(graph):
    return lambda x: [*map(wrap, replay(graph.body, [x._value], {}))]


def op_names(graph):
    return [node.op.name for node in graph.body.walk()]


def leaf(array):
    return paddle.to_tensor(array, stop_gradient=array.dtype.kind != "f")


def results(function, array):
    """Return the outputs, and the gradient of their sum."""
    x = leaf(array)
    outputs = as_tensors(function(x))
    total = sum((output * output).sum() for output in outputs if not output.stop_gradient)
    if isinstance(total, paddle.Tensor):
        total.backward()
    return [output.numpy() for output in outputs] + [
        np.zeros_like(array) if x.grad is None else x.grad.numpy()
    ]


def assert_same(function, captured, arrays):
    for array in arrays:
        for got, wanted in zip(results(captured, array), results(function, array), strict=True):
            assert got.shape == wanted.shape
            np.testing.assert_allclose(got, wanted, rtol=1e-4, atol=1e-5)


def inputs(*shapes):
    """Return arrays of each shape: all positive, all negative, and mixed."""
    random = np.random.default_rng(0)
    ranges = [(0.2, 1.5), (-1.5, -0.2), (-1, 1)]
    return [random.uniform(*bounds, shape).astype("float32") for shape in shapes for bounds in ranges]
