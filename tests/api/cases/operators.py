import operator

import numpy as np

from tests.api.catalog import outcome
from tests.api.gradients import with_gradients
from tests.api.operands import leaves, typed

ARITHMETIC = [operator.add, operator.sub, operator.mul, operator.truediv, operator.floordiv, operator.mod]
COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]


def case_with_numbers(paddle, make):
    tensors = [typed(paddle, [3, -4, 5], dtype) for dtype in ("int32", "int64", "float32", "float64")]
    return [
        [apply(x, number), apply(number, x)]
        for apply in ARITHMETIC + COMPARISONS
        for x in tensors
        for number in (3, 2.5)
    ]


def case_with_tensors(paddle, make):
    pairs = [("int32", "int32"), ("int64", "int64"), ("float32", "float32"), ("float32", "float64")]
    return [
        apply(typed(paddle, [[7], [-3]], left), typed(paddle, [2, -3], right))
        for apply in ARITHMETIC + COMPARISONS
        for left, right in pairs
    ]


def case_zero_dim_gives_way(paddle, make):
    floats, integers = typed(paddle, [1, 2], "float32"), typed(paddle, [1, 2], "int32")
    wide, long = typed(paddle, 3, "float64"), typed(paddle, 3, "int64")
    return floats * wide, wide - floats, integers + long, integers + wide, floats / long, floats.sum() + wide


def case_narrow_and_complex(paddle, make):
    truth, small = typed(paddle, [1, 0], "bool"), typed(paddle, [1, 200], "uint8")
    x, half = typed(paddle, [1, 2], "float64"), typed(paddle, [1, 2], "float16")
    return truth + 1, truth * 1.5, 1 - truth, truth * truth, small + 100, small * -1, x + 1j, half + x


def case_with_numpy(paddle, make):
    x = paddle.to_tensor(make([3]))
    return x + np.float64(1), np.float32(2) * x, x + np.ones(3), np.ones(3) - x, np.zeros(3) > x


def case_with_other_objects(paddle, make):
    x = paddle.to_tensor(make([3]))
    return operator.eq(x, None), operator.ne(x, None), x == [1, 2, 3], outcome(operator.add, x, None)


def case_bits(paddle, make):
    x, y, truth = paddle.to_tensor([6, -5]), paddle.to_tensor([3, 1]), paddle.to_tensor([True, False])
    return x & y, x | y, x ^ y, ~x, x << y, x >> 1, ~truth, truth & ~truth, truth | ~truth


def case_powers(paddle, make):
    integers = paddle.to_tensor([3, 4])
    return integers**2, integers**2.0, integers**0.5, 2**integers, 2.0**integers, integers**integers


def case_gradients(paddle, make):
    x, y = leaves(paddle, make, [2, 3], [3], low=0.5)
    results = [x + y, x - y, x * y, x / y, x**y, x @ y, 2 - x, 3 / x, x * 0.3, x**3, 2**x, -x, abs(x - 1)]
    return with_gradients(paddle, results, x, y)


def case_augmented_assignment_rebinds(paddle, make):
    x = before = paddle.to_tensor(make([2]))
    x += 1
    x *= x
    return x, before
