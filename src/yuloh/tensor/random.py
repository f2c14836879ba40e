"""Tensors of random numbers. They follow Paddle's distributions, not its sequence of numbers."""

from __future__ import annotations

import math
from typing import Any

from .._engine.base import dtypes
from .._engine.ir.sizes import Symbol
from ..framework._limits import finfo, iinfo
from ._arguments import converted, dtype_of, plain, shape_of, sizes, takes_out
from ._declare import aliases, method, public, spread_sizes
from ._making import dtype_or, placed
from ._ops import C
from ._promotion import alike
from ._tensor import Tensor
from ._writing import refill


@public(method=False)
@placed(without=("pin_memory",))
def uniform(
    shape: Any, dtype: Any = None, min: Any = 0, max: Any = 1.0, seed: int = 0, name: str | None = None
) -> Tensor:
    """Return numbers spread evenly from `min` up to `max`. A `seed` other than 0 always gives the same."""
    return C.uniform(sizes(shape), dtype_or(dtype), min, max, seed)


@public(method=False)
@spread_sizes()
@aliases(size="shape")
@placed()
def rand(shape: Any, dtype: Any = None, name: str | None = None) -> Tensor:
    """Return numbers spread evenly from 0 up to 1."""
    return uniform(shape, dtype)


@public(method=False)
@placed(without=("out", "pin_memory"))
def rand_like(input: Tensor, name: str | None = None, *, dtype: Any = None) -> Tensor:
    """Return `rand` in the shape and dtype of `input`."""
    return uniform(shape_of(input), dtype_or(dtype, dtype_of(input)))


@public(method=False)
@placed(without=("pin_memory",))
def standard_normal(shape: Any, dtype: Any = None, name: str | None = None) -> Tensor:
    """Return normally distributed numbers with mean 0 and standard deviation 1."""
    return C.gaussian(sizes(shape), 0.0, 1.0, 0, dtype_or(dtype))


@public(method=False)
@spread_sizes()
@aliases(size="shape")
@placed()
def randn(shape: Any, dtype: Any = None, name: str | None = None) -> Tensor:
    """Return normally distributed numbers with mean 0 and standard deviation 1."""
    return standard_normal(shape, dtype)


@public(method=False)
@aliases(input="x")
@placed(without=("out", "pin_memory"))
def randn_like(x: Tensor, dtype: Any = None, name: str | None = None) -> Tensor:
    """Return `randn` in the shape and dtype of `x`."""
    return standard_normal(shape_of(x), dtype_or(dtype, dtype_of(x)))


def _gaussian(shape: Any, mean: Any, std: Any, dtype: Any) -> Tensor:
    mean, std = plain(mean), plain(std)
    if mean.imag not in (0, mean.real):
        raise ValueError(f"normal: a complex mean must have equal parts, but is {mean}.")
    return C.gaussian(sizes(shape), float(mean.real), float(std), 0, dtype)


@public(method=False)
@aliases(size="shape")
@takes_out
def normal(mean: Any = 0.0, std: Any = 1.0, shape: Any = None, name: str | None = None) -> Tensor:
    """Return normally distributed numbers. If `mean` or `std` is a tensor, it gives the shape."""
    if not isinstance(mean, Tensor) and not isinstance(std, Tensor):
        if shape is None:
            raise ValueError("normal: give a shape, or a tensor as mean or std.")
        return _gaussian(shape, mean, std, dtypes.COMPLEX64 if isinstance(mean, complex) else dtype_or(None))
    leader = mean if isinstance(mean, Tensor) else std
    if isinstance(std, Tensor) and std._value.size == leader._value.size:
        std = C.reshape(std, shape_of(leader))
    noise, mean, std = alike(standard_normal(shape_of(leader), dtype_of(leader)), mean, std)
    return converted(C.add(C.multiply(noise, std), mean), dtype_of(leader))


@public(method=False)
def log_normal(mean: Any = 1.0, std: Any = 2.0, shape: Any = None, name: str | None = None) -> Tensor:
    """Return numbers whose logarithms are `normal(mean, std, shape)`."""
    return C.exp(normal(mean, std, shape))


@public(method=False)
def randint(
    low: int = 0,
    high: int | None = None,
    shape: Any = [1],  # noqa: B006
    dtype: Any = None,
    name: str | None = None,
) -> Tensor:
    """Return integers from `low` up to, but without, `high`. One bound alone is the upper one."""
    low, high = (0, low) if high is None else (low, high)
    low, high = plain(low), plain(high)
    if not isinstance(low, int | Symbol) or not isinstance(high, int | Symbol):
        raise TypeError(f"randint: low and high must be integers, but are {low!r} and {high!r}.")
    return C.randint(low, high, sizes(shape), dtype_or(dtype, dtypes.INT64))


@public(method=False)
def randint_like(
    x: Tensor, low: int = 0, high: int | None = None, dtype: Any = None, name: str | None = None
) -> Tensor:
    """Return `randint` in the shape and dtype of `x`."""
    return converted(randint(low, high, shape_of(x)), dtype_or(dtype, dtype_of(x)))


@public(method=False)
@placed()
def randperm(n: int, dtype: Any = "int64", name: str | None = None) -> Tensor:
    """Return the numbers below `n` in random order."""
    return C.randperm(int(plain(n)), dtype_or(dtype, dtypes.INT64))


@public(method=False)
def bernoulli(x: Tensor, p: float | None = None, name: str | None = None) -> Tensor:
    """Return 1 with each probability in `x`, or with probability `p` everywhere, and otherwise 0."""
    return C.bernoulli(x if p is None else C.full_like(x, p))


@public(method=False)
def binomial(count: Tensor, prob: Tensor, name: str | None = None) -> Tensor:
    """Return how many of `count` trials succeed, when each does with probability `prob`."""
    return C.binomial(count, prob)


@public(method=False)
def poisson(x: Tensor, name: str | None = None) -> Tensor:
    """Return counts from the Poisson distributions whose means are `x`."""
    return C.poisson(x)


@public(method=False)
def standard_gamma(x: Tensor, name: str | None = None) -> Tensor:
    """Return numbers from the gamma distributions of scale 1 whose shape parameters are `x`."""
    return C.standard_gamma(x)


@public()
@aliases(input="x")
@takes_out
def multinomial(
    x: Tensor, num_samples: Any = 1, replacement: bool = False, name: str | None = None
) -> Tensor:
    """Draw indices into each row of `x`, in proportion to its elements."""
    return C.multinomial(x, num_samples, replacement)


def _fractions(x: Tensor) -> Tensor:
    """Return a float64 for each element of `x`, strictly between 0 and 1."""
    return uniform(shape_of(x), dtypes.FLOAT64)


@method
@aliases(**{"from": "min", "to": "max"})
def uniform_(x: Tensor, min: float = 0, max: float = 1.0, seed: int = 0, name: str | None = None) -> Tensor:
    """Fill the tensor with `uniform` numbers, and return it."""
    return refill("uniform_", x, uniform(shape_of(x), dtype_of(x), min, max, seed))


@public()
def normal_(x: Tensor, mean: Any = 0.0, std: float = 1.0, name: str | None = None) -> Tensor:
    """Fill `x` with `normal` numbers, and return it."""
    return refill("normal_", x, _gaussian(shape_of(x), mean, std, dtype_of(x)))


@public()
def log_normal_(x: Tensor, mean: float = 1.0, std: float = 2.0, name: str | None = None) -> Tensor:
    """Fill `x` with `log_normal` numbers, and return it."""
    return refill("log_normal_", x, C.exp(_gaussian(shape_of(x), mean, std, dtype_of(x))))


@public()
def bernoulli_(x: Tensor, p: Any = 0.5, name: str | None = None) -> Tensor:
    """Make each element of `x` 1 with probability `p`, and otherwise 0. Return `x`."""
    if isinstance(p, Tensor):  # Paddle lets these lie outside [0, 1]
        return refill("bernoulli_", x, C.less_than(*alike(_fractions(x), C.expand(p, shape_of(x)))))
    return refill("bernoulli_", x, C.bernoulli(C.full(shape_of(x), p, dtypes.FLOAT64)))


@method
@aliases(lambd="lam")
def exponential_(x: Tensor, lam: float = 1.0, name: str | None = None) -> Tensor:
    """Fill the tensor with exponentially distributed numbers of mean `1 / lam`, and return it."""
    if lam <= 0:
        raise ValueError(f"exponential_: lam must be positive, but is {lam}.")
    return refill("exponential_", x, C.scale(C.log(_fractions(x)), -1 / lam))


@public()
def cauchy_(x: Tensor, loc: Any = 0, scale: Any = 1, name: str | None = None) -> Tensor:
    """Fill `x` with numbers from the Cauchy distribution that peaks at `loc`, and return it."""
    standard, loc, scale = alike(C.tan(C.scale(_fractions(x), math.pi, -math.pi / 2)), loc, scale)
    return refill("cauchy_", x, C.add(C.multiply(standard, scale), loc))


@public()
def geometric_(x: Tensor, probs: Any, name: str | None = None) -> Tensor:
    """Fill `x` with the waits for a success of probability `probs`. As in Paddle, they are not rounded."""
    fractions, probs = alike(_fractions(x), probs)
    return refill("geometric_", x, C.divide(C.log(fractions), C.log1p(C.scale(probs, -1))))


@method
@aliases(**{"from": "from_"})
def random_(x: Tensor, from_: int = 0, to: int | None = None, *, generator: None = None) -> Tensor:
    """Fill the tensor as `randint` would. Without bounds, draw from all that its dtype holds exactly."""
    if generator is not None:
        raise ValueError("random_: there is only one generator, so `generator` must be None.")
    if to is None and not from_:
        dtype = dtype_of(x)
        if dtype in dtypes.INTEGERS:
            to = min(iinfo(dtype).max + 1, 2**63)
        else:
            to = 2 if dtype == dtypes.BOOL else int(2 / finfo(dtype).eps)
    return refill("random_", x, randint(from_, to, shape_of(x)))
