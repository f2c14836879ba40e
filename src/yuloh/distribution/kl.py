"""The Kullback-Leibler divergence between two distributions, chosen by their classes."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from ..tensor._tensor import Tensor
from .bernoulli import Bernoulli
from .beta import Beta
from .binomial import Binomial
from .categorical import Categorical
from .cauchy import Cauchy
from .continuous_bernoulli import ContinuousBernoulli
from .dirichlet import Dirichlet
from .distribution import Distribution
from .exponential import Exponential
from .exponential_family import ExponentialFamily
from .gamma import Gamma
from .geometric import Geometric
from .laplace import Laplace
from .lognormal import LogNormal
from .multivariate_normal import MultivariateNormal
from .normal import Normal
from .poisson import Poisson
from .uniform import Uniform

Rule = TypeVar("Rule", bound=Callable[..., Tensor])

_REGISTER_TABLE: dict[tuple[type, type], Callable[..., Tensor]] = {}


def register_kl(cls_p: type, cls_q: type) -> Callable[[Rule], Rule]:
    """Return a decorator that makes `kl_divergence` use a function for these classes and subclasses."""
    for cls in (cls_p, cls_q):
        if not (isinstance(cls, type) and issubclass(cls, Distribution)):
            raise TypeError(f"register_kl: {cls!r} is not a subclass of Distribution.")

    def register(rule: Rule) -> Rule:
        _REGISTER_TABLE[cls_p, cls_q] = rule
        return rule

    return register


def kl_divergence(p: Distribution, q: Distribution) -> Tensor:
    """Return `KL(p || q)`, by the rule for the nearest class of `p`, and then of `q`."""
    for cls_p in type(p).__mro__:
        for cls_q in type(q).__mro__:
            if rule := _REGISTER_TABLE.get((cls_p, cls_q)):
                return rule(p, q)
    raise _unknown(p, q)


def _unknown(p: Distribution, q: Distribution) -> NotImplementedError:
    return NotImplementedError(
        f"kl_divergence has no rule for {type(p).__name__} and {type(q).__name__}. Add one with register_kl."
    )


@register_kl(ExponentialFamily, ExponentialFamily)
def _within_family(p: ExponentialFamily, q: ExponentialFamily) -> Tensor:
    if type(p) is not type(q):
        raise _unknown(p, q)
    return q._log_normalizer(*q._natural_parameters) - p._tangent_at(q._natural_parameters)


for _kind in (
    *(Bernoulli, Beta, Binomial, Categorical, Cauchy, ContinuousBernoulli, Dirichlet, Exponential, Gamma),
    *(Geometric, Laplace, LogNormal, MultivariateNormal, Normal, Poisson, Uniform),
):
    register_kl(_kind, _kind)(lambda p, q: p.kl_divergence(q))
