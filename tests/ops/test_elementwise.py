"""What the op table cannot say about elementwise ops: gradients at kinks."""

import numpy as np
import pytest

from yuloh._engine.eager import EagerTensor, gradients
from yuloh._engine.ops import ops


# The slopes are those that Paddle 3.3.1 gives.
@pytest.mark.parametrize(
    ("name", "attributes", "points", "slopes"),
    [
        ("abs", (), [0], [0]),
        ("relu", (), [0], [0]),
        ("relu6", (), [0, 6], [0, 0]),
        ("leaky_relu", (0.5,), [0], [1]),
        ("prelu", (np.array([0.5]),), [0], [0.5]),
        ("clip", (-1.0, 1.0), [-1, 1, np.nan], [1, 1, 0]),
        ("hardtanh", (-3.0, 3.0), [-3, 3], [0, 0]),
        ("hardsigmoid", (0.25, 0.75), [-3, 1], [0, 0]),
        ("hardswish", (), [-3, 3], [0, 1]),
        ("hardshrink", (3.0,), [-3, 3], [1, 1]),
        ("softshrink", (3.0,), [-3, 3], [0, 0]),
        ("thresholded_relu", (3.0,), [3], [0]),
        ("elu", (2.0,), [0, np.inf], [2, 1]),
        ("selu", (2.0, 2.0), [0, np.inf], [4, 2]),
        ("softplus", (), [-np.inf, np.inf], [0, 1]),
        ("pow", (0,), [0], [0]),
        ("elementwise_pow", (np.array([0.0, 2.0, 0.5]),), [0, 0, 0], [0, 0, np.inf]),
    ],
)
def test_gradient_at_a_kink_is_paddles(name, attributes, points, slopes):
    x = EagerTensor(np.array(points, np.float64), needs_grad=True)
    (grad,) = gradients([getattr(ops, name)(x, *attributes)], [x], [EagerTensor(np.ones(len(points)))])
    np.testing.assert_array_equal(grad.data, slopes)
