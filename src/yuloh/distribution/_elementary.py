"""The elementary transforms."""

from __future__ import annotations

import math

import numpy as np

from ..tensor._arguments import dtype_of, shape_of
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from . import constraint, variable
from ._tensors import Shape, common_shape, constant, sum_last
from ._transform import Transform, Type, require_shape, require_tensor

_SIMPLEX = variable.Variable(False, 1, constraint.simplex)


class AbsTransform(Transform):
    """`abs(x)`. Its inverse is the pair `(-y, y)`."""

    _type = Type.SURJECTION
    _codomain = variable.positive

    def _forward(self, x: Tensor) -> Tensor:
        return C.abs(x)

    def _inverse(self, y: Tensor) -> tuple[Tensor, Tensor]:
        return -y, y

    def _inverse_log_det_jacobian(self, y: Tensor) -> tuple[Tensor, Tensor]:
        return constant(0, y), constant(0, y)


class AffineTransform(Transform):
    """`loc + scale * x`."""

    _type = Type.BIJECTION

    def __init__(self, loc: Tensor, scale: Tensor) -> None:
        require_tensor(self, "loc", loc)
        require_tensor(self, "scale", scale)
        self.loc, self.scale = loc, scale

    def _forward(self, x: Tensor) -> Tensor:
        return self.loc + self.scale * x

    def _inverse(self, y: Tensor) -> Tensor:
        return (y - self.loc) / self.scale

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return C.log(C.abs(self.scale))

    def _forward_shape(self, shape: Shape) -> Shape:
        return common_shape(shape, shape_of(self.loc), shape_of(self.scale))

    _inverse_shape = _forward_shape


class ExpTransform(Transform):
    """`exp(x)`."""

    _type = Type.BIJECTION
    _codomain = variable.positive

    def _forward(self, x: Tensor) -> Tensor:
        return C.exp(x)

    def _inverse(self, y: Tensor) -> Tensor:
        return C.log(y)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return x


class PowerTransform(Transform):
    """`x ** power`."""

    _type = Type.BIJECTION
    _codomain = variable.positive

    def __init__(self, power: Tensor) -> None:
        require_tensor(self, "power", power)
        self.power = power

    def _forward(self, x: Tensor) -> Tensor:
        return x**self.power

    def _inverse(self, y: Tensor) -> Tensor:
        return y ** (1 / self.power)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return C.log(C.abs(self.power * x ** (self.power - 1)))

    def _forward_shape(self, shape: Shape) -> Shape:
        return common_shape(shape, shape_of(self.power))

    _inverse_shape = _forward_shape


class ReshapeTransform(Transform):
    """Gives the last axes, which have `in_event_shape`, the shape `out_event_shape`."""

    _type = Type.BIJECTION

    def __init__(self, in_event_shape: Shape, out_event_shape: Shape) -> None:
        require_shape(self, in_event_shape)
        require_shape(self, out_event_shape)
        if math.prod(in_event_shape) != math.prod(out_event_shape):
            raise ValueError(f"ReshapeTransform: {in_event_shape} and {out_event_shape} differ in size.")
        self.in_event_shape, self.out_event_shape = tuple(in_event_shape), tuple(out_event_shape)
        self._domain = variable.Independent(variable.real, len(in_event_shape))
        self._codomain = variable.Independent(variable.real, len(out_event_shape))

    @staticmethod
    def _batch(shape: Shape, event: Shape) -> Shape:
        cut = len(shape) - len(event)
        if cut < 0 or tuple(shape[cut:]) != event:
            raise ValueError(f"ReshapeTransform: the shape {list(shape)} does not end in {list(event)}.")
        return shape[:cut]

    def _forward(self, x: Tensor) -> Tensor:
        return C.reshape(x, list(self._forward_shape(shape_of(x))))

    def _inverse(self, y: Tensor) -> Tensor:
        return C.reshape(y, list(self._inverse_shape(shape_of(y))))

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return C.full(self._batch(shape_of(x), self.in_event_shape), 0, dtype_of(x))

    def _forward_shape(self, shape: Shape) -> Shape:
        return (*self._batch(shape, self.in_event_shape), *self.out_event_shape)

    def _inverse_shape(self, shape: Shape) -> Shape:
        return (*self._batch(shape, self.out_event_shape), *self.in_event_shape)


class SigmoidTransform(Transform):
    """`1 / (1 + exp(-x))`."""

    _codomain = variable.Variable(False, 0, constraint.Range(0.0, 1.0))

    def _forward(self, x: Tensor) -> Tensor:
        return C.sigmoid(x)

    def _inverse(self, y: Tensor) -> Tensor:
        return C.log(y) - C.log1p(-y)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return C.logsigmoid(x) + C.logsigmoid(-x)


def _resized(whose: Transform, shape: Shape, added: int) -> Shape:
    if not shape:
        raise ValueError(f"{type(whose).__name__} works along the last axis, but the shape has none.")
    return (*shape[:-1], shape[-1] + added) if added else shape


class SoftmaxTransform(Transform):
    """The softmax along the last axis. It has many inverses, of which `inverse` gives `log(y)`."""

    _type = Type.OTHER
    _domain, _codomain = variable.Independent(variable.real, 1), _SIMPLEX

    def _forward(self, x: Tensor) -> Tensor:
        return C.softmax(x, -1)

    def _inverse(self, y: Tensor) -> Tensor:
        return C.log(y)

    def _forward_shape(self, shape: Shape) -> Shape:
        return _resized(self, shape, 0)

    _inverse_shape = _forward_shape


class StickBreakingTransform(Transform):
    """Turns `n` numbers into `n + 1` shares. Each number says how much of the remainder to take."""

    _type = Type.BIJECTION
    _domain, _codomain = variable.Independent(variable.real, 1), _SIMPLEX

    @staticmethod
    def _offsets(x: Tensor) -> Tensor:
        """Return the shifts that make zeros give equal shares."""
        return constant(np.log(np.arange(shape_of(x)[-1], 0, -1)), x)

    def _log_shares(self, x: Tensor) -> Tensor:
        logits, zero = x - self._offsets(x), C.full_like(x[..., :1], 0)
        remainders = C.cumsum(C.logsigmoid(-logits), -1)
        return C.concat([C.logsigmoid(logits), zero], -1) + C.concat([zero, remainders], -1)

    def _forward(self, x: Tensor) -> Tensor:
        return C.exp(self._log_shares(x))

    def _inverse(self, y: Tensor) -> Tensor:
        taken = y[..., :-1]
        return C.log(taken) - C.log1p(-C.cumsum(taken, -1)) + self._offsets(taken)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return sum_last(self._log_shares(x))

    def _forward_shape(self, shape: Shape) -> Shape:
        return _resized(self, shape, 1)

    def _inverse_shape(self, shape: Shape) -> Shape:
        return _resized(self, shape, -1)


class TanhTransform(Transform):
    """`tanh(x)`."""

    _type = Type.BIJECTION
    _codomain = variable.Variable(False, 0, constraint.Range(-1.0, 1.0))

    def _forward(self, x: Tensor) -> Tensor:
        return C.tanh(x)

    def _inverse(self, y: Tensor) -> Tensor:
        return C.atanh(y)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return C.logsigmoid(2 * x) + C.logsigmoid(-2 * x) + math.log(4)
