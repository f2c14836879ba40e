"""Special functions, under the names that PyTorch groups them by."""

from .tensor._declare import FUNCTIONS as _FUNCTIONS

expm1, logsumexp, softmax = _FUNCTIONS["expm1"], _FUNCTIONS["logsumexp"], _FUNCTIONS["softmax"]

__all__ = ["expm1", "logsumexp", "softmax"]
