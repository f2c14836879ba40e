"""Special functions: the gamma family, Bessel functions and inverses of sigmoid and erf."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..base.dtypes import FLOATS, REALS
from .declare import Array, Tensor, TensorType, composite, op, ops
from .elementwise import (
    EDGES,
    KINKED,
    as_inexact,
    broadcasting_within,
    inexact_result,
    promoted,
    unary_samples,
)
from .rules import same_as
from .sampling import Make, Sample, Samples

_FINITE_EDGES = (np.nan, 0.0, -1.0, 1.0)


def _scipy() -> Any:
    from scipy import special

    return special


@op(infer=inexact_result, dtypes=REALS)
def lgamma(x: Array) -> Array:
    return _scipy().gammaln(np.where(x == -np.inf, -x, as_inexact(x)))


lgamma.gradient("x")(lambda out_grad, x: out_grad * ops.digamma(x))
lgamma.samples(unary_samples(low=0.2, also=("int64",)))


@composite(dtypes=FLOATS)
def gammaln(x: Tensor) -> Tensor:
    return ops.lgamma(x)


gammaln.samples(unary_samples(low=0.2))


@composite(dtypes=REALS)
def digamma(x: Tensor) -> Tensor:
    return ops.polygamma(x, 0)


digamma.samples(unary_samples(low=0.2, also=("int64",)))


def _polygamma_rule(x: TensorType, n: int) -> TensorType:
    if n < 0:
        raise ValueError(f"polygamma: n is {n}, but must not be negative.")
    return inexact_result(x)


@op(infer=_polygamma_rule, dtypes=REALS)
def polygamma(x: Array, n: int) -> Array:
    return _scipy().polygamma(n, x.astype(np.float64))


polygamma.gradient("x")(lambda out_grad, x, n: out_grad * ops.polygamma(x, n + 1))


@polygamma.samples
def polygamma_samples(make: Make) -> Samples:
    yield from unary_samples(1, low=0.2, edges=_FINITE_EDGES)(make)
    yield Sample("second", make.values([-1.3, 0.7, 5.0]), 2)
    yield Sample("negative_order", make([2]), -1).raises(ValueError, "n is -1")


@op(infer=broadcasting_within(FLOATS))
def gammaincc(x: Array, y: Array) -> Array:
    """The regularised upper incomplete gamma function of order x, from y."""
    return _scipy().gammaincc(*promoted(x, y))


@gammaincc.gradient("y")
def gammaincc_grad(out_grad: Tensor, x: Tensor, y: Tensor) -> Tensor:
    return -out_grad * ops.exp((x - 1) * ops.log(y) - y - ops.lgamma(x))


@gammaincc.samples
def gammaincc_samples(make: Make) -> Samples:
    yield Sample("matrix", make([2, 4], 0.2, 5), make([2, 4], 0, 5)).without_gradient("x has none")
    yield Sample("integer_order", make.values([1], "int64"), make.values([2.0])).expecting(
        make.values([math.exp(-2)]), "Paddle needs a float order, which finite differences would move"
    )


@op(infer=inexact_result, dtypes=REALS)
def erfinv(x: Array) -> Array:
    """Outside [-1, 1] it is infinite, as on Paddle's CPU."""
    return _scipy().erfinv(np.clip(as_inexact(x), -1, 1))


erfinv.gradient("x")(lambda out_grad, out: out_grad * (math.sqrt(math.pi) / 2) * ops.exp(out * out))
erfinv.samples(unary_samples(low=-0.95, high=0.95, edges=(*EDGES, 2.0, -2.0)))


@op(infer=same_as("x"), dtypes=FLOATS)
def logit(x: Array, eps: float = 1e-6) -> Array:
    """x is first clipped to [eps, 1 - eps], unless eps is 0."""
    x = np.clip(x, eps, 1 - eps) if eps else x
    return np.log(x / (1 - x))


@logit.gradient("x")
def logit_grad(out_grad: Tensor, x: Tensor, eps: float) -> Tensor:
    is_clipped = (x < eps) | (x > 1 - eps)
    inside = ops.where(is_clipped, 0.5, x)  # a clipped 0 or 1 would make the second derivative NaN
    return ops.where(is_clipped, 0 if eps else np.nan, out_grad / (inside * (1 - inside)))


@logit.samples
def logit_samples(make: Make) -> Samples:
    yield from unary_samples(0.1, low=-0.2, high=1.2)(make)
    yield Sample("unclipped", make.values([-0.5, 0, 0.3, 1, 2]), 0.0).without_gradient(KINKED)


def _bessel(name: str) -> None:
    """Declare a modified Bessel function of the first kind. A final "e" scales it by exp(-|x|)."""

    @op(name=name, infer=inexact_result, dtypes=REALS)
    def declared(x: Array) -> Array:
        return getattr(_scipy(), name)(as_inexact(x))

    @declared.gradient("x")
    def gradient(out_grad: Tensor, out: Tensor, x: Tensor) -> Tensor:
        if name.startswith("i0"):
            slope = getattr(ops, name.replace("0", "1"))(x)
        else:
            at_zero = ops.equal(x, 0)
            quotient = ops.where(at_zero, 0.5, out / ops.where(at_zero, 1, x))
            slope = getattr(ops, name.replace("1", "0"))(x) - quotient
        return out_grad * (slope - ops.sign(x) * out if name.endswith("e") else slope)

    declared.samples(unary_samples(edges=_FINITE_EDGES))


for _name in ("i0", "i0e", "i1", "i1e"):
    _bessel(_name)
