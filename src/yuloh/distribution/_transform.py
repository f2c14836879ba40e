"""The base class of transforms, and the transforms that are made of others."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from typing import Any

from ..tensor._arguments import ndim_of, shape_of
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from . import variable
from ._tensors import Shape, common_shape, constant, expanded, sum_last
from .distribution import Distribution


class Type(enum.Enum):
    """How a transform maps its domain to its codomain."""

    BIJECTION = "bijection"
    INJECTION = "injection"
    SURJECTION = "surjection"
    OTHER = "other"

    @classmethod
    def is_injective(cls, _type: Type) -> bool:
        """Tell whether transforms of a type keep different inputs apart."""
        return _type in (cls.BIJECTION, cls.INJECTION)


def require_tensor(whose: object, name: str, value: Any, rank: int = 0) -> None:
    if not isinstance(value, Tensor):
        raise TypeError(f"{type(whose).__name__}: {name} must be a Tensor, not {type(value).__name__}.")
    if ndim_of(value) < rank:
        raise ValueError(
            f"{type(whose).__name__}: {name} needs {rank} axes, but has shape {shape_of(value)}."
        )


def require_shape(whose: object, shape: Any) -> None:
    if not isinstance(shape, Sequence):
        raise TypeError(f"{type(whose).__name__}: a shape must be a list or tuple, not {shape!r}.")


class Transform:
    """A differentiable function of a random variable.

    A subclass defines `_forward`, `_inverse`, and `_forward_log_det_jacobian` or `_inverse_log_det_jacobian`.
    If it changes shapes, it also defines `_forward_shape`, `_inverse_shape`, `_domain` and `_codomain`.
    """

    _type = Type.INJECTION
    _domain: Any = variable.real
    _codomain: Any = variable.real

    def __init__(self) -> None:
        super().__init__()

    def _is_injective(self) -> bool:
        return Type.is_injective(self._type)

    def __call__(self, input: Any) -> Any:
        """Transform a tensor or a distribution, or chain this transform in front of another."""
        from .transformed_distribution import TransformedDistribution

        if isinstance(input, Distribution):
            return TransformedDistribution(input, [self])
        return ChainTransform([self, input]) if isinstance(input, Transform) else self.forward(input)

    def forward(self, x: Tensor) -> Tensor:
        """Return the function's value."""
        require_tensor(self, "x", x, self._domain.event_rank)
        return self._forward(x)

    def inverse(self, y: Tensor) -> Any:
        """Return the `x` that gives `y`."""
        require_tensor(self, "y", y, self._codomain.event_rank)
        return self._inverse(y)

    def forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        """Return the logarithm of the factor by which the function stretches volume at `x`."""
        require_tensor(self, "x", x, self._domain.event_rank)
        if not self._is_injective():
            raise NotImplementedError(
                f"{type(self).__name__} is not injective, so it has no such determinant."
            )
        if own := getattr(self, "_forward_log_det_jacobian", None):
            return own(x)
        return -self._defined("_inverse_log_det_jacobian")(self.forward(x))

    def inverse_log_det_jacobian(self, y: Tensor) -> Any:
        """Return the logarithm of the factor by which the inverse stretches volume at `y`."""
        require_tensor(self, "y", y, self._codomain.event_rank)
        if own := getattr(self, "_inverse_log_det_jacobian", None):
            return own(y)
        return -self._defined("_forward_log_det_jacobian")(self._inverse(y))

    def forward_shape(self, shape: Shape) -> Shape:
        """Return the shape of the result for an `x` of `shape`."""
        require_shape(self, shape)
        return self._forward_shape(shape)

    def inverse_shape(self, shape: Shape) -> Shape:
        """Return the shape of the `x` for a result of `shape`."""
        require_shape(self, shape)
        return self._inverse_shape(shape)

    def _defined(self, name: str) -> Any:
        if not hasattr(self, name):
            raise NotImplementedError(f"{type(self).__name__} defines neither of the two log determinants.")
        return getattr(self, name)

    def _forward(self, x: Tensor) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} does not define _forward.")

    def _inverse(self, y: Tensor) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define _inverse.")

    def _forward_shape(self, shape: Shape) -> Shape:
        return shape

    def _inverse_shape(self, shape: Shape) -> Shape:
        return shape


def summed_log_det(transform: Transform, x: Tensor, count: int) -> Tensor:
    """Return the log determinant at `x`, with `count` more of the last axes counted as part of the event."""
    log_det = transform.forward_log_det_jacobian(x)
    if not count:
        return log_det
    # A determinant that is the same everywhere may lack those axes.
    batch = shape_of(x)[: ndim_of(x) - transform._domain.event_rank]
    return sum_last(expanded(log_det, common_shape(batch, shape_of(log_det))), count)


def _require_transforms(whose: object, transforms: Any) -> None:
    if not isinstance(transforms, Sequence) or not all(isinstance(one, Transform) for one in transforms):
        raise TypeError(f"{type(whose).__name__} needs a list of Transforms, but got {transforms!r:.80}.")


class ChainTransform(Transform):
    """Each of `transforms` in turn."""

    def __init__(self, transforms: Sequence[Transform]) -> None:
        _require_transforms(self, transforms)
        self.transforms = transforms
        needed = gained = 0
        for one in transforms:
            needed = max(needed, one._domain.event_rank - gained)
            gained += one._codomain.event_rank - one._domain.event_rank
        if transforms:
            first, last = transforms[0]._domain, transforms[-1]._codomain
            self._domain = variable.Independent(first, needed - first.event_rank)
            self._codomain = variable.Independent(last, needed + gained - last.event_rank)

    def _is_injective(self) -> bool:
        return all(one._is_injective() for one in self.transforms)

    def _forward(self, x: Tensor) -> Tensor:
        for one in self.transforms:
            x = one.forward(x)
        return x

    def _inverse(self, y: Tensor) -> Tensor:
        for one in reversed(self.transforms):
            y = one.inverse(y)
        return y

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        total, rank = constant(0, x), self._domain.event_rank
        for one in self.transforms:
            spare = rank - one._domain.event_rank
            total = total + summed_log_det(one, x, spare)
            x, rank = one.forward(x), spare + one._codomain.event_rank
        return total

    def _forward_shape(self, shape: Shape) -> Shape:
        for one in self.transforms:
            shape = one.forward_shape(shape)
        return shape

    def _inverse_shape(self, shape: Shape) -> Shape:
        for one in reversed(self.transforms):
            shape = one.inverse_shape(shape)
        return shape


class IndependentTransform(Transform):
    """`base`, with its log determinant summed over `reinterpreted_batch_rank` more of the last axes."""

    def __init__(self, base: Transform, reinterpreted_batch_rank: int) -> None:
        _require_transforms(self, [base])
        if reinterpreted_batch_rank <= 0:
            raise ValueError(f"reinterpreted_batch_rank must be above 0, but is {reinterpreted_batch_rank}.")
        self._base, self._reinterpreted_batch_rank = base, reinterpreted_batch_rank
        self._domain = variable.Independent(base._domain, reinterpreted_batch_rank)
        self._codomain = variable.Independent(base._codomain, reinterpreted_batch_rank)

    def _is_injective(self) -> bool:
        return self._base._is_injective()

    def _forward(self, x: Tensor) -> Tensor:
        return self._base.forward(x)

    def _inverse(self, y: Tensor) -> Tensor:
        return self._base.inverse(y)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return summed_log_det(self._base, x, self._reinterpreted_batch_rank)

    def _forward_shape(self, shape: Shape) -> Shape:
        return self._base.forward_shape(shape)

    def _inverse_shape(self, shape: Shape) -> Shape:
        return self._base.inverse_shape(shape)


class StackTransform(Transform):
    """One of `transforms` for each slice along `axis`."""

    def __init__(self, transforms: Sequence[Transform], axis: int = 0) -> None:
        _require_transforms(self, transforms)
        if not transforms or not isinstance(axis, int):
            raise TypeError("StackTransform needs at least one transform, and an int for axis.")
        self.transforms, self.axis = transforms, axis
        self._domain = variable.Stack([one._domain for one in transforms], axis)
        self._codomain = variable.Stack([one._codomain for one in transforms], axis)

    def _is_injective(self) -> bool:
        return all(one._is_injective() for one in self.transforms)

    def _by_slice(self, method: str, x: Tensor) -> list[Tensor]:
        if not -ndim_of(x) <= self.axis < ndim_of(x) or shape_of(x)[self.axis] != len(self.transforms):
            raise ValueError(
                f"StackTransform: axis {self.axis} must have size {len(self.transforms)}, the number of "
                f"transforms, but the shape is {shape_of(x)}."
            )
        pairs = zip(self.transforms, C.unbind(x, self.axis), strict=True)
        return [getattr(one, method)(part) for one, part in pairs]

    def _forward(self, x: Tensor) -> Tensor:
        return C.stack(self._by_slice("forward", x), self.axis)

    def _inverse(self, y: Tensor) -> Tensor:
        return C.stack(self._by_slice("inverse", y), self.axis)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        log_dets = self._by_slice("forward_log_det_jacobian", x)
        if not self._domain.event_rank:
            sliced = [size for axis, size in enumerate(shape_of(x)) if axis != self.axis % ndim_of(x)]
            log_dets = [expanded(log_det, sliced) for log_det in log_dets]
        return C.stack(log_dets, self.axis)
