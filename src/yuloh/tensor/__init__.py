"""`Tensor`, and the functions on tensors. Each module's `@public` functions appear here and in `yuloh`."""

import importlib as _importlib
import pkgutil as _pkgutil
import sys as _sys
import types as _types

from . import _declare
from ._tensor import Tensor

for _module in _pkgutil.iter_modules(__path__, f"{__name__}."):
    _importlib.import_module(_module.name)

globals().update(_declare.FUNCTIONS)
# Paddle has these as methods or in this package, but not in `paddle` itself.
_LOCAL = """array_length array_read array_write create_array
    add_ ceil_ cholesky_inverse cholesky_solve clamp_ clip_ cond corrcoef cov erfinv_ exp_
    fill_diagonal_tensor fill_diagonal_tensor_ floor_ lerp_ matrix_power mul_ multi_dot pinv put_along_axis_
    reciprocal_ repeat round_ rsqrt_ scale_ sigmoid_ slogdet solve split_with_sizes sqrt_ top_p_sampling
    eig eigh eigvals householder_product istft lstsq lu lu_solve lu_unpack ormqr pca_lowrank qr stft
    svd_lowrank"""
__all__ = ["Tensor"]
__all__.extend(sorted(_declare.FUNCTIONS.keys() - _LOCAL.split()))


class _CallableModule(_types.ModuleType):
    """`paddle.tensor` is a function as well as this package."""

    __call__ = staticmethod(_declare.FUNCTIONS["as_tensor"])


_sys.modules[__name__].__class__ = _CallableModule
