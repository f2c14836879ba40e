"""Results that move with an input at a rate that is known only as a number, such as a gamma draw.

To take that rate for a constant would give a wrong second derivative, so its gradient raises. Both ops are in
no file and no public namespace.
"""

from __future__ import annotations

from .declare import Op, Tensor, ops
from .rules import same_as


def _draws(parameter: Tensor, draws: Tensor, rate: Tensor) -> Tensor:
    return ops.assign(draws)


def _rate(parameter: Tensor, rate: Tensor, refusal: str) -> Tensor:
    """Return `rate`, which depends on `parameter` in a way that is not known."""
    return ops.assign(rate)


DRIFTING = Op("drifting", _draws, same_as("draws"), ("out",), is_composite=True)
RATE = Op("drift_rate", _rate, same_as("rate"), ("out",), is_composite=True)


@DRIFTING.gradient("parameter")
def _drifting_grad(out_grad: Tensor, parameter: Tensor, rate: Tensor) -> Tensor:
    refusal = "rsample: a gamma draw has no second derivative in its concentration."
    return out_grad * RATE(parameter, rate, refusal)


@RATE.gradient("parameter")
def _rate_grad(out_grad: Tensor, refusal: str) -> Tensor:
    raise NotImplementedError(refusal)
