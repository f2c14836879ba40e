"""The standard draws that all samples are made from."""

from __future__ import annotations

import numpy as np

from .._engine import eager
from .._engine.base import dtypes
from .._engine.ops.drifting import DRIFTING
from ..framework._limits import finfo
from ..tensor._arguments import converted, dtype_of
from ..tensor._gradients import detach
from ..tensor._ops import C
from ..tensor._tensor import Tensor, wrap
from ._tensors import Shape, expanded


def fractions(shape: Shape, like: Tensor, seed: int = 0) -> Tensor:
    """Return even draws that are strictly between 0 and 1."""
    dtype = dtype_of(like)
    step = {dtypes.FLOAT64: 2.0**-53, dtypes.FLOAT32: 2.0**-24, dtypes.FLOAT16: 2.0**-11}.get(dtype, 2.0**-8)
    return C.clip(C.uniform(list(shape), dtype, 0.0, 1.0, seed), step, 1 - step)


def normals(shape: Shape, like: Tensor, seed: int = 0) -> Tensor:
    return C.gaussian(list(shape), 0.0, 1.0, seed, dtype_of(like))


def gammas(shape: Shape, concentration: Tensor) -> Tensor:
    """Return gamma draws of rate 1, with a gradient. They are float64, as small ones underflow in float32."""
    alpha = expanded(converted(concentration, dtypes.FLOAT64), shape)
    fixed = detach(alpha)
    draws = C.maximum(C.standard_gamma(fixed), float(np.finfo(np.float64).tiny))
    if not (alpha._value.needs_grad and eager.is_recording()):
        return draws
    return wrap(DRIFTING(alpha._value, draws._value, _drift(fixed, draws)._value))


def _drift(alpha: Tensor, draws: Tensor) -> Tensor:
    """Return how fast each draw must move with `alpha` to stay at its quantile.

    The tail's derivative in `alpha` has no closed form, so it is a central difference.
    """
    step = 1e-5 * C.minimum(alpha, C.sqrt(alpha))
    slope = (C.gammaincc(alpha + step, draws) - C.gammaincc(alpha - step, draws)) / (2 * step)
    return slope * C.exp(C.lgamma(alpha) + draws - (alpha - 1) * C.log(draws))


def open_shares(shares: Tensor, like: Tensor) -> Tensor:
    """Return shares in the dtype of `like`, without any that rounding has made 0 or 1."""
    limits = finfo(like.dtype)
    return C.clip(converted(shares, dtype_of(like)), limits.tiny, 1 - limits.eps / 2)
