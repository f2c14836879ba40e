"""Running one program twice, eagerly and under `to_static`, and comparing all that it sees."""

import random
import warnings

import numpy as np

import yuloh as paddle
from yuloh.utils._nests import flatten


def tensor(*shape, grad=False):
    made = paddle.randn(shape)
    made.stop_gradient = not grad
    return made


def _observe(program, static):
    paddle.seed(0)
    random.seed(0)
    np.random.seed(0)
    return [
        item.numpy() if isinstance(item, paddle.Tensor) else item
        for seen in program(static)
        for item in flatten(seen)
    ]


def agree(program, *, captures=None, warns=None):
    """`program(static)` applies `static` to a function, and yields what it observes."""
    functions = []

    def static(function, **options):
        made = paddle.jit.to_static(function, **options)
        functions.append(made.forward if isinstance(made, paddle.nn.Layer) else made)
        return made

    expected = _observe(program, lambda function, **options: function)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        got = _observe(program, static)
    messages = [str(item.message) for item in caught if "to_static" in str(item.message)]
    assert len(messages) == (warns is not None), messages
    assert warns is None or warns in messages[0], messages
    assert len(got) == len(expected) > 0
    for mine, theirs in zip(got, expected, strict=True):
        assert type(mine) is type(theirs)
        if isinstance(theirs, np.ndarray | float):
            assert (np.shape(mine), np.result_type(mine)) == (np.shape(theirs), np.result_type(theirs))
            np.testing.assert_allclose(mine, theirs, rtol=2e-4, atol=2e-5)
        else:
            assert mine == theirs
    if captures is not None:
        assert sum(function.get_traced_count() for function in functions) == captures


def twins(**expected):
    """Turn a program into a test."""

    def decorate(program):
        def test():
            agree(program, **expected)

        return test

    return decorate
