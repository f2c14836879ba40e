import numpy as np

from tests.api.catalog import outcome
from tests.api.gradients import with_gradients
from tests.api.operands import leaves, typed


def case_one_operand(paddle, make):
    (x,) = leaves(paddle, make, [4], low=0.1, high=0.9)
    names = """abs floor ceil square reciprocal sqrt rsqrt exp expm1 log log2 log10 log1p sigmoid sin cos tan
        asin acos atan sinh cosh tanh asinh atanh erf erfinv lgamma gammaln digamma i0 i0e i1 i1e neg negative
        round trunc frac deg2rad rad2deg sinc stanh logit sign"""
    results = [getattr(paddle, name)(x) for name in names.split()]
    results += [(x + 1).acosh(), x.logit(0.3), x.polygamma(1), (x + 1).multigammaln(2), x.round(decimals=1)]
    return with_gradients(paddle, results, x)


def case_one_integer_operand(paddle, make):
    x = paddle.to_tensor([3, 1, 2])
    names = "abs sign floor round trunc frac neg square reciprocal sqrt exp log sigmoid erf deg2rad lgamma"
    return [getattr(paddle, name)(x) for name in names.split()]


def case_two_operands(paddle, make):
    x, y = leaves(paddle, make, [2, 3], [2, 3], low=0.3)
    names = "add subtract multiply divide pow maximum minimum fmax fmin atan2 hypot logaddexp ldexp remainder"
    results = [getattr(paddle, name)(x, y) for name in names.split()]
    results += [x.copysign(1 - y), x.lerp(y, 0.25), paddle.add_n([x, y, x]), x.add(y, alpha=2)]
    results += [x.sub(other=y, alpha=0.5), x.heaviside(y), paddle.true_divide(x, y)]
    return with_gradients(paddle, results, x, y)


def case_two_integer_operands(paddle, make):
    x, y = paddle.to_tensor([12, -7, 0, 0]), paddle.to_tensor([-18, 2, 5, 0])
    divisor = paddle.to_tensor([5, 2, 3, -1])
    rounded = [paddle.divide(x, divisor, rounding_mode=mode) for mode in (None, "floor", "trunc")]
    return x.gcd(y), x.lcm(y), rounded, x.floor_divide(divisor), x.mod(divisor), x.pow(2.0), x.copysign(-1.5)


def case_incomplete_gamma(paddle, make):
    x, y = (paddle.to_tensor(make([3], 1, 4)) for _ in range(2))
    return x.gammainc(y), x.gammaincc(y), x.nextafter(y)


def case_special_values(paddle, make):
    x = typed(paddle, [np.nan, np.inf, -np.inf, -0.0, 2], "float32")
    tests = x.isnan(), x.isinf(), x.isfinite(), x.isposinf(), x.isneginf(), x.signbit(), x.isreal()
    finite = typed(paddle, [0, 4, -0.3, 1e30], "float32")
    return tests, x.nan_to_num(), x.nan_to_num(1, 2, 3), x.clip(min=0), finite.frexp(), (finite * 0).sinc()


def case_complex(paddle, make):
    x = typed(paddle, [1 + 2j, 0, -3j], "complex64")
    return (
        x.real(),
        x.imag(),
        x.sgn(),
        x.angle(),
        x.conj(),
        x.abs(),
        x.isreal(),
        x.as_real(),
        x.as_real().as_complex(),
    )


def case_scale_and_clip(paddle, make):
    (x,) = leaves(paddle, make, [5])
    integers, one = paddle.to_tensor([3, -4, 5]), paddle.to_tensor([1.0])
    results = [x.scale(2, 1), x.scale(2, 1, False), x.scale(2, act="relu"), x.clip(-1, one), x.clamp(max=0)]
    return with_gradients(paddle, results, x), integers.clip(0), integers.clip(0.5), outcome(x.clip, 2, 1)


def case_reductions(paddle, make):
    (x,) = leaves(paddle, make, [2, 3, 2])
    names = "sum mean max min amax amin prod logsumexp nansum nanmean"
    results = [
        getattr(paddle, name)(x, axis, keepdim=keepdim)
        for name in names.split()
        for axis, keepdim in [(None, False), (1, False), ([0, -1], True)]
    ]
    results += [x.reduce_as(paddle.zeros([3, 1])), x.reduce_as(x), x.sum(dim=paddle.to_tensor(1))]
    return with_gradients(paddle, results, x)


def case_reduced_dtypes(paddle, make):
    x, gaps = typed(paddle, [[2, 0], [1, 5]], "int32"), typed(paddle, [[1, np.nan], [2, 3]], "float32")
    sums = x.sum(), (x > 0).sum(0), x.sum(dtype="float64"), x.prod(1), x.mean(dtype="float32"), x.cumsum()
    return sums, x.count_nonzero(1), (x > 0).all(1), (x > 0).any(), gaps.nansum(0), gaps.nanmean(1)


def case_scans(paddle, make):
    x, points = leaves(paddle, make, [2, 4], [4])
    results = [x.cumsum(), x.cumsum(1), x.cumprod(-1), x.logcumsumexp(0), x.cummax(1)[0], x.cummin(0)[0]]
    results += [x.diff(), x.diff(2, prepend=x), x.diff(axis=0, append=x), x.trapezoid(), x.trapezoid(points)]
    results += [x.trapezoid(dx=0.5, axis=0), x.cumulative_trapezoid(x * x)]
    return with_gradients(paddle, results, x, points), x.detach().cummax(dtype="int32"), (x > 0).diff()


def case_comparing_whole_tensors(paddle, make):
    x = paddle.to_tensor(make([2, 3]))
    near = x + 1e-3
    return x.isclose(near, 0.0, 1e-2), x.allclose(near), x.equal_all(x), x.equal_all(x.t()), x.is_empty()


def case_logic_and_bits(paddle, make):
    x, y = paddle.to_tensor([6, 0, -5, 0]), paddle.to_tensor([3, 1, 0, 0])
    names = """eq ne lt le gt ge less greater logical_and logical_or logical_xor bitwise_and bitwise_or
        bitwise_xor bitwise_left_shift bitwise_right_shift"""
    results = [getattr(paddle, name)(x, y) for name in names.split()]
    return results, x.logical_not(), x.bitwise_invert(), x.bitwise_right_shift(y + 1, False)


def case_in_place(paddle, make):
    x, y = (paddle.to_tensor(make([2, 2], low=0.5)) for _ in range(2))
    view = x.reshape([4])
    same = x.add_(y).multiply_(y).sqrt_().clip_(1.0).scale_(2.0).lerp_(y, 0.5).addmm_(y, y) is x
    counter = paddle.to_tensor([1])
    return same, view, paddle.increment(counter, 2) is counter, counter, outcome(y.reshape([4, 1]).add_, view)


def case_in_place_may_change_dtype(paddle, make):
    x, integers = paddle.to_tensor(make([3])), paddle.to_tensor([1, 2])
    x.less_than_(x * 2)
    integers.divide_(integers + 1)
    return x, integers


def case_in_place_on_the_tape(paddle, make):
    (x,) = leaves(paddle, make, [2, 3], low=0.5)
    return with_gradients(paddle, [(x * x + x).sqrt_(), (x * 2).add_(x).exp_()], x), outcome(x.exp_)


def case_out(paddle, make):
    (x,) = leaves(paddle, make, [3])
    same, other, values, indices = (
        paddle.zeros([3]),
        paddle.zeros([2, 2]),
        paddle.zeros([1]),
        paddle.zeros([1]),
    )
    view = same[:1]
    paddle.add(x.detach(), x.detach(), out=same)
    paddle.multiply(x, x, out=other)
    paddle.topk(x.detach(), 2, out=(values, indices))
    return same, view, with_gradients(paddle, [other], x), values, indices


def case_out_that_no_signature_shows(paddle, make):
    x = paddle.to_tensor(make([2, 3])).clip(-0.9, 0.9)
    calls = [(getattr(paddle, name), x) for name in ("argmax", "argmin", "asin", "diagonal")]
    calls += [(getattr(paddle, name), 1 / x.floor()) for name in ("isfinite", "isinf", "isnan")]
    calls += [(paddle.isclose, x, x.abs()), (paddle.expand_as, x[0], x), (paddle.roll, x, 1)]
    results = []
    for function, *args in [*calls, (paddle.nn.functional.gelu, x)]:
        results.append(paddle.zeros_like(function(*args)))
        function(*args, out=results[-1])
    return results


def case_scans_in_place_flatten(paddle, make):
    (x,) = leaves(paddle, make, [2, 3])
    sums, products, rows = x * 1, x * 1, x * 1
    returned = sums.cumsum_(), paddle.cumprod_(products), rows.cumsum_(1)
    return returned[0] is sums, with_gradients(paddle, [sums, products, rows], x)


def case_a_tensor_joins_as_its_rows(paddle, make):
    (x,) = leaves(paddle, make, [3, 2])
    names = "hstack", "vstack", "dstack", "column_stack", "block_diag"
    return with_gradients(paddle, [getattr(paddle, name)(x) for name in names], x)


def case_the_phase_of_zero_passes_nothing_back(paddle, make):
    z = paddle.to_tensor([0j, complex(-0.0, 0.0), complex(-0.0, -0.0), 1 - 2j], stop_gradient=False)
    (phase := z.angle()).sum().backward()
    return phase, z.grad


def case_broadcast_shapes(paddle, make):
    unknown = paddle.broadcast_shape([-1, 1, -1], [3, 2])
    return unknown, paddle.broadcast_shapes([2, 1], [3], []), outcome(paddle.broadcast_shape, [2], [3])


def case_softmax(paddle, make):
    return [paddle.softmax(paddle.to_tensor(make([2] * rank))) for rank in range(1, 5)]
