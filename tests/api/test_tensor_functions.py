"""Tensor functions, where Paddle cannot be the judge: it refuses the call, or its answer is wrong."""

import inspect
import operator
import pickle

import numpy as np
import pytest

import yuloh as paddle
from tests.api.operands import typed


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ("int32", "int64", paddle.int64),
        ("int64", "float32", paddle.float32),
        ("int64", "float16", paddle.float16),
        ("bool", "int32", paddle.int32),
        ("uint8", "int8", paddle.int16),
    ],
)
@pytest.mark.parametrize(
    "combine",
    [
        operator.add,
        operator.mul,
        paddle.subtract,
        paddle.maximum,
        lambda x, y: paddle.where(x > 0, x, y),
        lambda x, y: paddle.concat([x, y]),
    ],
)
def test_mixed_dtypes_are_promoted(left, right, expected, combine):
    x, y = typed(paddle, [1, 0], left), typed(paddle, [1, 3], right)
    for first, second in ((x, y), (y, x)):
        result = combine(first, second)
        assert result.dtype == expected
        assert result.tolist() == combine(first.astype(expected), second.astype(expected)).tolist()


def test_fractions_are_not_cut_off_beside_integers():
    x = paddle.to_tensor([4, 9])
    assert paddle.pow(x, 0.5).tolist() == [2, 3]
    assert (x @ paddle.to_tensor([0.5, 0.5])).item() == 6.5
    assert paddle.where(x > 5, x, 0.5).tolist() == [0.5, 9]


def test_half_precision_takes_numbers_that_it_cannot_hold():
    x = typed(paddle, [2**-10], "float16")
    assert (x * 2.0**17).tolist() == [128]
    assert (x * 2.0**17 / 2.0**17).dtype == paddle.float16


def test_small_and_large_operands_agree():
    data = np.linspace(-3, 3, 40_000, dtype="float32")
    large, small = paddle.to_tensor(data), paddle.to_tensor(data[:4])
    for apply in (operator.add, operator.sub, operator.mul, operator.truediv, operator.mod, operator.lt):
        assert apply(large, 0.7)[:4].tolist() == apply(small, 0.7).tolist()
        assert apply(0.7, large)[:4].tolist() == apply(0.7, small).tolist()


def test_infinities_and_extremes():
    edges = typed(paddle, [np.inf, -np.inf], "float32")
    assert paddle.logaddexp(edges, edges).tolist() == edges.tolist()
    assert paddle.quantile(edges, [0, 1]).tolist() == [-np.inf, np.inf]
    values = np.array([3e38, 1e-40, 2 - 2**-23, 2**-126, -8], "float32")
    for got, expected in zip(paddle.frexp(paddle.to_tensor(values)), np.frexp(values), strict=True):
        np.testing.assert_array_equal(got.numpy(), expected)


def test_a_fill_value_gets_its_gradient():
    value = paddle.to_tensor(2.0, stop_gradient=False)
    paddle.zeros([2, 3]).masked_fill(paddle.to_tensor([True, False, True]), value).sum().backward()
    assert value.grad.item() == 4


def test_a_parameter_reshaped_in_place_still_trains():
    weight = paddle.to_tensor([1.0, 2.0], stop_gradient=False)
    with paddle.no_grad():
        weight.unsqueeze_(0)
    (weight * weight).sum().backward()
    assert weight.grad.tolist() == [[2, 4]]


def test_counts_may_be_written_out():
    x = paddle.arange(4).reshape(2, 2)
    assert x.tile(2, 1).tolist() == x.tile([2, 1]).tolist()
    assert x.flip(0, 1).tolist() == [[3, 2], [1, 0]]


def test_top_p_sampling_stays_within_the_likeliest():
    chance, column = paddle.to_tensor([[0.1, 0.8, 0.1]]).top_p_sampling(paddle.to_tensor([0.5]))
    assert (chance.item(), column.item()) == (pytest.approx(0.8), 1)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: x.take(paddle.to_tensor([6])), IndexError, r"index 6 .* \[-6, 6\)"),
        (lambda x: x.index_fill(paddle.to_tensor([2]), 0, 1), IndexError, r"index_fill: index 2"),
        (lambda x: x.select_scatter(x[0], 0, 2), IndexError, "select_scatter: index 2"),
        (lambda x: x.masked_scatter(x == x, x[0]), ValueError, "picks 6 elements, but value has 3"),
        (lambda x: x.repeat_interleave(2, output_size=5), ValueError, "add up to 12"),
        (lambda x: x.narrow(1, 2, 2), ValueError, "do not fit"),
        (lambda x: x.transpose(0, 1, 2), TypeError, "two axes to swap"),
        (lambda x: x.reshape([1.5, 4]), TypeError, "whole number"),
        (lambda x: x.sum(axis=0, dim=1), ValueError, "two names"),
        (lambda x: x.scale(None), TypeError, "needs the argument scale"),
        (lambda x: paddle.nn.functional.pad(x, [1, 1], value=None), TypeError, "pad_value"),
        (lambda x: x.gcd(x), TypeError, "must hold integers"),
        (lambda x: x.tensordot(x.t(), 2), ValueError, "has size 2, but axis 0 of y has 3"),
        (lambda x: x.reduce_as(x.t()), ValueError, "does not broadcast"),
        (lambda x: x.topk(1, out=x), TypeError, "2 Tensors"),
        (lambda x: paddle.add(x, "1"), TypeError, "not str"),
        (lambda x: paddle.sum(x.numpy().tolist()), TypeError, "must be a Tensor"),
    ],
)
def test_bad_calls_name_their_cause(call, error, message):
    with pytest.raises(error, match=message):
        call(paddle.ones([2, 3]))


@pytest.mark.parametrize("function", [paddle.exp, paddle.abs_, paddle.sum, paddle.reshape_, paddle.gather])
def test_functions_can_be_inspected_and_pickled(function):
    assert next(iter(inspect.signature(function).parameters)) == "x"
    assert function.__doc__
    assert pickle.loads(pickle.dumps(function)) is function


def test_functions_are_where_paddle_keeps_them():
    assert paddle.tensor.manipulation.concat is paddle.concat
    assert paddle.tensor.math.add_ is paddle.Tensor.add_
    assert paddle.tensor.linalg.norm is paddle.linalg.norm
    assert not hasattr(paddle, "add_")
    assert not hasattr(paddle.tensor.math, "concat")


def test_concat_takes_numbers_as_vectors():
    x = paddle.to_tensor([1.0, 2.0], stop_gradient=False)
    joined = paddle.concat([x[1], x, x.sum()])
    joined.sum().backward()
    assert joined.tolist() == [2, 1, 2, 3]
    assert x.grad.tolist() == [2, 3]


def test_add_n_takes_numbers_beside_vectors_of_one():
    x = paddle.to_tensor([2.0], stop_gradient=False)
    total = paddle.add_n([x.sum(), x * 3])
    total.backward()
    assert (total.tolist(), x.grad.tolist()) == ([8], [4])
    with pytest.raises(ValueError, match="must have one shape"):
        paddle.add_n([x.sum(), paddle.ones([2])])


@pytest.mark.parametrize("levels", [7, 10**6])
def test_topk_of_long_rows_is_the_start_of_a_stable_sort(levels):
    rows = np.random.default_rng(0).integers(0, levels, (2, 3, 400)).astype("float32")
    rows[0, 1, 17] = np.nan
    values, indices = paddle.topk(x := paddle.to_tensor(rows), 5)
    order = paddle.argsort(x, descending=True, stable=True).numpy()[..., :5]
    np.testing.assert_array_equal(indices.numpy(), order)
    np.testing.assert_array_equal(values.numpy(), np.take_along_axis(rows, order, -1))


def test_none_is_not_taken_for_nan():
    x = paddle.ones([2, 4])
    with pytest.raises(TypeError, match="None"):
        x.masked_fill(x > 0, None)
    with pytest.raises(TypeError, match="epsilon"):
        paddle.nn.functional.layer_norm(x, [4], epsilon=None)
