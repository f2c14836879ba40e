"""Paddle's experimental names: fused layers, averaging optimizers and functional differentiation."""

from . import autograd as autograd
from . import autotune as autotune
from . import jit as jit
from . import multiprocessing as multiprocessing
from . import nn as nn
from . import optimizer as optimizer
from . import tensor as tensor
from .jit import inference
from .nn.loss import identity_loss
from .operators import softmax_mask_fuse, softmax_mask_fuse_upper_triangle
from .optimizer import LookAhead, ModelAverage

__all__ = [
    "LookAhead",
    "ModelAverage",
    "identity_loss",
    "inference",
    "softmax_mask_fuse",
    "softmax_mask_fuse_upper_triangle",
]
