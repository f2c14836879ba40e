"""The functions that PyTorch keeps in `torch.functional`."""

from .compat import split
from .tensor._declare import FUNCTIONS as _FUNCTIONS

_SHARED = "atleast_1d atleast_2d atleast_3d broadcast_shapes einsum meshgrid norm unique_consecutive"

globals().update({name: _FUNCTIONS[name] for name in _SHARED.split()})

__all__ = ["split"]
__all__.extend(_SHARED.split())
