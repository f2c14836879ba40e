"""Tracing a function with open sizes, and checking what the graph gives and what it claims."""

import numpy as np

import yuloh
from yuloh._engine.capture import Tracer
from yuloh._engine.capture.tracer import open_type
from yuloh._engine.ir import Block, Graph, TensorType, Undecided, known
from yuloh._engine.ir.sizes import Symbol
from yuloh._engine.runtime import Session
from yuloh.tensor._tensor import wrap
from yuloh.utils._nests import flatten


def trace(function, types, *, taping=False):
    """Return a function of arrays. It gives the results, having checked each size that tracing claimed."""
    tracer = Tracer(taping=taping, names={})
    with tracer.active():
        args = [wrap(tracer.argument(type, f"x{index}")) for index, type in enumerate(types)]
        results = [_as_value(tracer, item) for item in flatten([function(*args)]) if item is not None]
        if not all(isinstance(result.type, TensorType) for result in results):
            raise Undecided("a result's rank is not known")
        claims = [_claimed(tracer, size) for result in results for size in result.shape]
        values = [tracer.read(tensor.data) for tensor in results + claims]
    # Nodes that no result needs stay, as they may be the ones that check an argument.
    body = Block([*tracer.stages[0].loads], tracer.body.nodes, values)
    session = Session(Graph(body, [], []), 1, reference=True)

    def run(*arrays):
        got = session.run(arrays)
        shapes = [size for array in got[: len(results)] for size in np.shape(array)]
        assert shapes == [*map(int, got[len(results) :])], "the traced sizes are not the real ones"
        return got[: len(results)]

    run.shapes = [[size if known(size) else None for size in result.shape] for result in results]
    return run


def _as_value(tracer, item):
    if isinstance(item, yuloh.Tensor):
        return item._value
    return tracer.size_as_tensor(item) if type(item) is Symbol else tracer.constant(np.asarray(item))


def _claimed(tracer, size):
    """Compute a size by its recipe where there is one, since reading it from a shape would check nothing."""
    if not known(size) and size.recipe:
        try:
            return tracer.size_as_tensor(Symbol(size.recipe))
        except Undecided:
            pass
    return tracer.size_as_tensor(size)


def eagerly(function, *arrays):
    return arrays_of(function(*map(yuloh.to_tensor, arrays)))


def arrays_of(result):
    items = [item for item in flatten([result]) if item is not None]
    return [np.array(item._value.data if isinstance(item, yuloh.Tensor) else item) for item in items]


def assert_results(got, expected):
    assert len(got) == len(expected)
    for actual, wanted in zip(got, expected, strict=True):
        assert (actual.shape, actual.dtype) == (wanted.shape, wanted.dtype)
        if wanted.dtype.kind in "iubUO":
            np.testing.assert_array_equal(actual, wanted)
        else:
            tolerance = 2e-2 if wanted.dtype.itemsize == 2 else 1e-4
            np.testing.assert_allclose(actual.astype(complex), wanted.astype(complex), tolerance, tolerance)


SIZES = ({"b": 2, "n": 5, "m": 3}, {"b": 3, "n": 8, "m": 6}, {"b": 1, "n": 4, "m": 1})


def check(function, *specs, sizes=SIZES, taping=False):
    """A spec is a shape in which letters are open sizes, perhaps in a pair with a bound for integers."""
    specs = [spec if isinstance(spec, tuple) else (spec, None) for spec in specs]
    types = [
        open_type(
            [None if isinstance(size, str) else size for size in shape], np.dtype("i8" if top else "f4")
        )
        for shape, top in specs
    ]
    run, random = trace(function, types, taping=taping), np.random.RandomState(0)
    for chosen in sizes:
        shapes = [([chosen.get(size, size) for size in shape], top) for shape, top in specs]
        arrays = [
            np.asarray(
                random.randint(0, top, shape, "i8") if top else random.normal(size=shape),
                "i8" if top else "f4",
            )
            for shape, top in shapes
        ]
        assert_results(run(*arrays), eagerly(function, *arrays))
    return run.shapes
