"""The functions that PyTorch keeps in `torch.functional`."""

from typing import TYPE_CHECKING as _TYPE_CHECKING

from .compat import split
from .tensor._declare import FUNCTIONS as _FUNCTIONS

if _TYPE_CHECKING:
    from ._names import (
        atleast_1d,
        atleast_2d,
        atleast_3d,
        broadcast_shapes,
        einsum,
        meshgrid,
        norm,
        unique_consecutive,
    )

__all__ = [
    "atleast_1d",
    "atleast_2d",
    "atleast_3d",
    "broadcast_shapes",
    "einsum",
    "meshgrid",
    "norm",
    "split",
    "unique_consecutive",
]

globals().update({name: _FUNCTIONS[name] for name in __all__ if name != "split"})
