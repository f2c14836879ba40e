"""Takes a call that works eagerly, traces it with open sizes, and compares at those sizes and at others."""

import functools
import inspect

import numpy as np
import pytest

import yuloh
from tests.jit.open_sizes import arrays_of, assert_results, trace
from yuloh._engine.ir import TensorType, unknown
from yuloh.tensor._declare import FUNCTIONS
from yuloh.tensor._ops import from_numpy
from yuloh.utils._nests import flatten

# Which axes are open, given a tensor's place among the arguments and the axis.
OPENINGS = {
    "data": lambda place, axis: False,
    "batch": lambda place, axis: place == axis == 0,
    "first": lambda place, axis: place == 0,
    "all": lambda place, axis: True,
}


def _resized(array, axes, old, new):
    for axis in axes:
        if array.shape[axis] == old:
            array = array.take(np.arange(new) % old, axis)
    return array


def _variants(arrays, open_axes):
    yield arrays
    sizes = {array.shape[axis] for array, axes in zip(arrays, open_axes, strict=True) for axis in axes}
    for old in sorted(sizes - {0}):
        for new in {1, 2 * old} - {old}:
            yield [_resized(array, axes, old, new) for array, axes in zip(arrays, open_axes, strict=True)]


def sweep(function, arrays, opening, *, taping=False):
    """Raise Undecided if `function` of tensors cannot be traced so, and fail if its graph is wrong."""
    is_open = OPENINGS[opening]
    open_axes = [[axis for axis in range(x.ndim) if is_open(place, axis)] for place, x in enumerate(arrays)]
    types = [
        TensorType(tuple(unknown() if axis in axes else size for axis, size in enumerate(x.shape)), x.dtype)
        for x, axes in zip(arrays, open_axes, strict=True)
    ]
    run = trace(function, types, taping=taping)
    for given in _variants(arrays, open_axes):
        yuloh.seed(0)
        try:
            expected = arrays_of(function(*(from_numpy(x.copy()) for x in given)))
        except Exception:
            if given is arrays:
                raise
            continue
        yuloh.seed(0)
        assert_results(run(*given), expected)


def with_holes(function, args, named, kind=yuloh.Tensor):
    """Return a call as a function of its tensors, and their elements."""
    arrays = []

    def cut(item):
        if type(item) in (list, tuple):
            return type(item)(map(cut, item))
        if not isinstance(item, kind):
            return item
        arrays.append(np.array(item._value.data if kind is yuloh.Tensor else item))
        return _Hole(len(arrays) - 1)

    template = cut([list(args), list(named.values())])

    def call(*tensors):
        def fill(item):
            if type(item) in (list, tuple):
                return type(item)(map(fill, item))
            return tensors[item].clone() if type(item) is _Hole else item

        positional, values = fill(template)
        return function(*positional, **dict(zip(named, values, strict=True)))

    return call, arrays


class _Hole(int):
    pass


def calls_in(cases):
    """Run API cases, and return the name, function and arrays of each outermost call that takes tensors."""
    found, depth = [], [0]

    def watching(name, function):
        @functools.wraps(function)
        def watch(*args, **named):
            if depth[0]:
                return function(*args, **named)
            depth[0] += 1
            try:
                call, arrays = with_holes(function, args, named)
                result = function(*args, **named)
            finally:
                depth[0] -= 1
            if arrays and "out" not in named and any(isinstance(x, yuloh.Tensor) for x in flatten([result])):
                found.append((name or type(args[0]).__name__, call, arrays))
            return result

        return watch

    with pytest.MonkeyPatch.context() as patch:
        for module in (yuloh, yuloh.nn.functional, yuloh.linalg, yuloh.Tensor):
            for name in dir(module) if module is not yuloh else FUNCTIONS:
                function = getattr(module, name, None)
                if inspect.isfunction(function) and (name[0] != "_" or name == "__getitem__"):
                    patch.setattr(module, name, watching(name, function))
        patch.setattr(yuloh.nn.Layer, "__call__", watching(None, yuloh.nn.Layer.__call__))
        for case in cases:
            case.run(yuloh)
    return found
