"""Tensors for the cases of tensor functions."""

import numpy as np

WIDE = {"dtype": "float64"}


def leaves(paddle, make, *shapes, **bounds):
    """Return random float tensors that need gradients."""
    return [paddle.to_tensor(make(shape, **bounds), stop_gradient=False) for shape in shapes]


def typed(paddle, values, dtype):
    return paddle.to_tensor(np.array(values, dtype))


def complex_leaves(paddle, make, *shapes):
    arrays = [make(shape, **WIDE) + 1j * make(shape, **WIDE) for shape in shapes]
    return [paddle.to_tensor(array, stop_gradient=False) for array in arrays]


def joined(paddle, parts):
    """One real tensor, since Paddle's backward needs a gradient for every result of a factoring."""
    return paddle.concat([(paddle.as_real(part) if part.is_complex() else part).flatten() for part in parts])
