"""The pseudo-inverse, as an op that is in no file and no public namespace.

Its gradient cannot be left to `svd`, whose vectors have none where singular values tie, as the identity's do.
"""

from __future__ import annotations

from .declare import Op, Tensor, TensorType, ops
from .matrix_rules import adjoint, matrix_sizes, reciprocal_or_zero, transposed


def _kept(values: Tensor, rcond: Tensor) -> Tensor:
    """Return the singular values, with 0 for those up to `rcond` times the largest."""
    return ops.where(values <= ops.max(values, [-1], True) * rcond, 0, values)


def _pinv(x: Tensor, rcond: Tensor) -> Tensor:
    u, values, vh = ops.svd(x)
    inverted = ops.cast(reciprocal_or_zero(_kept(values, rcond)), x.dtype)
    return adjoint((u * ops.unsqueeze(inverted, -2)) @ vh)


def _pinv_type(op: Op, x: TensorType) -> TensorType:
    batch, rows, columns, _ = matrix_sizes(op, x)
    return TensorType((*batch, columns, rows), x.dtype)


PINV = Op("pinv", _pinv, _pinv_type, is_composite=True)


@PINV.gradient("x")
def _pinv_grad(out_grad: Tensor, x: Tensor, out: Tensor, rcond: Tensor) -> Tensor:
    """The formula for a constant rank, and then what the values that were cut off add to it."""
    back, grad = adjoint(out), adjoint(out_grad)
    left, right = grad @ out @ back, back @ out @ grad
    total = (left - x @ (out @ left)) + (right - (right @ out) @ x) - back @ out_grad @ back

    u, values, vh = ops.svd(x)
    kept = _kept(values, rcond)

    def across(cut: Tensor) -> Tensor:
        """Divide by each kept value, at both places where it meets one that was cut off."""
        ratios = ops.unsqueeze(cut, -1) * ops.unsqueeze(reciprocal_or_zero(kept), -2)
        return ops.cast(ratios + transposed(ratios), x.dtype)

    ratios, inverses = across(values - kept), across(ops.cast(ops.equal(kept, 0), values.dtype))
    within = adjoint(u) @ grad @ adjoint(vh)
    within = (ratios * within + adjoint(within)) * ratios * inverses * inverses / (1 - ratios * ratios)
    return total + u @ within @ vh
