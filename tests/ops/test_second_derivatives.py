"""A second derivative agrees with a finite difference of the first, or raises."""

import numpy as np
import pytest

import yuloh as paddle
from tests.ops.cases import all_cases, is_differentiable, output_grad
from yuloh._engine.base.dtypes import INEXACT
from yuloh._engine.eager import EagerTensor, gradients
from yuloh._engine.ops import ops
from yuloh.tensor._tensor import wrap

STEP = 1e-6
# What each error names.
REFUSED = {
    "deformable_taps": "deformable_taps_grad",
    "roi_align": "roi_align_grad",
    "rnn_scan": "rnn_scan_back",
    "warpctc": "ctc_loss",
    "warprnnt": "rnnt_loss",
}
# The first derivative jumps at these samples.
KINKED = {"p_norm-zeros", *(f"{name}-ties" for name in ("max", "min", "amax", "amin", "maximum", "minimum"))}


def direction(position, like):
    return output_grad(position, like.shape, like.dtype)


def along(grads, position):
    pairs = [(grad, index) for index, grad in enumerate(grads, position) if grad is not None]
    return sum(np.vdot(direction(index, grad), grad.data).real for grad, index in pairs)


def assert_derivatives(function, arrays, seed_scale=1):
    """The seeds move with the inputs, as they do inside a network."""

    def first(step):
        def moved(position, data):
            return EagerTensor(np.asarray(data + step * direction(position, data)), needs_grad=True)

        leaves = [moved(index, data) for index, data in enumerate(arrays)]
        results = function(*leaves)
        seeds = [
            moved(len(leaves) + index, direction(100 + index, result) * seed_scale)
            for index, result in enumerate(results)
        ]
        return leaves, seeds, results, gradients(results, leaves, seeds, create_graph=not step)

    leaves, seeds, _, grads = first(0)
    (*_, results_above, above), (*_, results_below, below) = first(STEP), first(-STEP)
    triples = zip(seeds, results_above, results_below, strict=True)
    change = sum(np.vdot(seed.data, high.data - low.data).real for seed, high, low in triples)
    assert along(grads, 0) == pytest.approx(change / (2 * STEP), rel=1e-5, abs=1e-6)
    pairs = [(grad, direction(index, grad)) for index, grad in enumerate(grads, 200) if grad is not None]
    second = gradients([grad for grad, _ in pairs], leaves + seeds, [EagerTensor(data) for _, data in pairs])
    expected = (along(above, 200) - along(below, 200)) / (2 * STEP)
    assert along(second, 0) == pytest.approx(expected, rel=1e-5, abs=1e-6)


def check_sample(case):
    arrays = []
    case.op.map_inputs(lambda data: is_differentiable(data) and arrays.append(data), case.args)

    def call(*leaves):
        supply = iter(leaves)
        args = case.op.map_inputs(
            lambda data: next(supply) if is_differentiable(data) else EagerTensor(data), case.args
        )
        first = case.op.pack(case.op(**args))[0]
        return [
            result for result in (first if isinstance(first, list) else [first]) if result.dtype in INEXACT
        ]

    assert_derivatives(call, [data.astype("c16" if data.dtype.kind == "c" else "f8") for data in arrays])


def samples_by_op():
    """A composite without a gradient of its own is right if its parts are."""
    found = {}
    for case in all_cases():
        if case.checks_gradient and case.op.gradients and f"{case.op.name}-{case.sample.label}" not in KINKED:
            found.setdefault(case.op.name, []).append(case)
    return found


SAMPLES = samples_by_op()


@pytest.mark.parametrize("name", SAMPLES)
def test_op(name):
    for case in SAMPLES[name]:
        if name in REFUSED:
            with pytest.raises(NotImplementedError, match=f"{REFUSED[name]} has no"):
                check_sample(case)
        else:
            check_sample(case)


def public(function, *args, **named):
    return lambda x: function(wrap(x), *args, **named)._value


def polar_factor(x):
    u, _, vh = ops.svd(x)
    return u @ vh


ZEROS = np.array([[2, 0, 3, 0, 5], [0, 0, -1, 0, 3], [1.5, 2, -1, 0, 3]])
ROTATION = np.linalg.qr(output_grad(0, (4, 4), np.float64))[0]
PLACES = np.array([[0, 1, 0, 1, 1], [2, 2, 2, 0, 1], [0, 0, 1, 1, 2]])
SPECIAL_POINTS = {
    "prod": (lambda x: ops.prod(x, [0]), ZEROS),
    "prod_of_complex": (lambda x: ops.prod(x, [1]), ZEROS * (1 + 2j)),
    "cumprod_exclusive": (lambda x: ops.cumprod(x, 1, True), ZEROS),
    "cumprod_reverse_complex": (lambda x: ops.cumprod(x, -1, False, True), ZEROS * (1 + 2j)),
    "put_by_multiplying": (lambda x: ops.put_along_axis(x + 1, PLACES, x, 1, "mul"), ZEROS),
    "logit_clipped": (lambda x: ops.logit(x, 0.1), np.array([0, 0.3, 1])),
    "sinc": (public(paddle.sinc), ZEROS),
    "det_of_zeros": (ops.det, np.zeros((2, 2))),
    "det_of_ones": (ops.det, np.ones((3, 3))),
    "det_nearly_singular": (ops.det, np.stack([np.arange(1, 10).reshape(3, 3) / 10, np.eye(3)])),
    "det_singular_complex": (ops.det, ROTATION @ np.diag([1, 1, 2j, 0])),
    "pinv_of_identity": (public(paddle.linalg.pinv), np.eye(3)),
    "pinv_of_orthogonal": (public(paddle.linalg.pinv), ROTATION[:, :3]),
    "pinv_wide_complex": (public(paddle.linalg.pinv), ROTATION[:2] * 1j),
    "pinv_cut_off": (
        public(paddle.linalg.pinv, 0.3),
        (ROTATION * [4, 3j, 1, 0.5])[:, [1, 3, 0, 2]] @ ROTATION,
    ),
    "nuclear_norm_of_identity": (public(paddle.linalg.matrix_norm, "nuc"), np.eye(3)),
}


@pytest.mark.parametrize("name", SPECIAL_POINTS)
def test_smooth_function_at_zeros_or_ties(name):
    function, point = SPECIAL_POINTS[name]
    assert_derivatives(lambda x: [function(x)], [point])


def test_polar_factor_where_singular_values_tie():
    x, seed = EagerTensor(np.eye(3), needs_grad=True), output_grad(0, (3, 3), np.float64)
    (grad,) = gradients([polar_factor(x)], [x], [EagerTensor(seed)])
    np.testing.assert_allclose(grad.data, (seed - seed.T) / 2, atol=1e-12)


def test_logcumsumexp_at_seeds_of_zero():
    assert_derivatives(lambda x: [ops.logcumsumexp(x)], [ZEROS], seed_scale=0)


def test_a_third_derivative_of_prod_at_zeros():
    grad = (x := paddle.zeros([3], "float64").requires_grad_()).prod()
    for index in range(3):
        grad = paddle.grad(grad, x, create_graph=True)[0][index]
    assert grad.item() == 1


def test_a_captured_second_derivative_with_open_sizes():
    def curvature(x):
        (slope,) = paddle.grad(x.prod(1).sum() + x.cumprod(0).sum(), x, create_graph=True)
        return paddle.grad((slope * slope).sum(), x)[0]

    spec = paddle.static.InputSpec([None, None], "float64", stop_gradient=False)
    captured, x = paddle.jit.to_static(curvature, [spec]), paddle.to_tensor(ZEROS, stop_gradient=False)
    np.testing.assert_allclose(captured(x).numpy(), curvature(x).numpy())
