"""Paddle's experimental names: fused layers, averaging optimizers and functional differentiation."""

from .._absent import explain_absent_names as _explain_absent_names
from . import autograd as autograd
from . import autotune as autotune
from . import jit as jit
from . import multiprocessing as multiprocessing
from . import nn as nn
from . import optimizer as optimizer
from . import tensor as tensor
from .jit import inference
from .nn.loss import identity_loss
from .operators import (
    graph_reindex,
    graph_sample_neighbors,
    graph_send_recv,
    softmax_mask_fuse,
    softmax_mask_fuse_upper_triangle,
)
from .optimizer import LookAhead, ModelAverage
from .tensor import segment_max, segment_mean, segment_min, segment_sum

__all__ = [
    "LookAhead",
    "ModelAverage",
    "graph_reindex",
    "graph_sample_neighbors",
    "graph_send_recv",
    "identity_loss",
    "inference",
    "segment_max",
    "segment_mean",
    "segment_min",
    "segment_sum",
    "softmax_mask_fuse",
    "softmax_mask_fuse_upper_triangle",
]


_explain_absent_names(globals())
