"""Lists that grow in a loop by items of several shapes. test_awkward_exports.py exports the same ones."""

import numpy as np
import pytest

import yuloh as paddle
from tests.formats.growing import GROWING
from tests.formats.traced import INPUTS, SPEC
from tests.jit.comparing import assert_same, graph_of, inputs, replayed
from tests.jit.exporting import every_format, exported


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("function", GROWING)
def test_one_capture_gives_the_results_and_gradients_of_eager_mode(function):
    static = paddle.jit.to_static(function, SPEC, full_graph=True)
    assert_same(function, static, INPUTS)
    assert static.get_traced_count() == 1


def stacks(x):
    return paddle.stack([x[at, : at + 1] for at in range(x.shape[0])])


def concatenates_across(x):
    return paddle.concat([x[at, at:, : at + 1] for at in range(x.shape[0])])


def splits_short(x):
    return x.flatten(0, 1).split([2 for _ in x])[0]


@every_format
@pytest.mark.parametrize("function", [stacks, concatenates_across, splits_short])
def test_sizes_that_do_not_fit_fail(function, format, tmp_path):
    run, one_image = exported(function, format, tmp_path), INPUTS[1]
    np.testing.assert_array_equal(run(one_image)[0], function(paddle.to_tensor(one_image)).numpy())
    with pytest.raises(Exception, match=r"(?i)reshape|requires"):
        run(INPUTS[0])


@pytest.mark.parametrize(("function", "need"), [(stacks, "one shape"), (concatenates_across, "axis 0")])
def test_a_graph_says_why_items_do_not_fit(function, need):
    with pytest.raises(ValueError, match=need):
        replayed(graph_of(function, [None, None, 4]))(paddle.to_tensor(INPUTS[0]))


def counted_by_for(x):
    found = []
    for at in range((x[:, 0] > 0).sum()):
        found.append(x[at] + x[at : at + 1].reshape([3]))
    return paddle.concat([x[0], *found])


def counted_by_while(x):
    found, at = [], 0
    while at < (x[:, 0] > 0).sum():
        found.append(x[at])
        at += 1
    return paddle.concat([x[0], *found])


@pytest.mark.parametrize("function", [counted_by_for, counted_by_while])
def test_a_second_iteration_that_cannot_run_does_not_stop_an_export(function):
    assert_same(function, replayed(graph_of(function, [1, 3])), inputs((1, 3)))


def test_a_second_iteration_past_the_end_fails_when_it_runs():
    def function(x):
        return paddle.concat([x[at] for at in range((x > 0).sum())])

    run = replayed(graph_of(function, [1, 3]))
    with pytest.raises((IndexError, ValueError)):
        run(paddle.ones([1, 3]))
