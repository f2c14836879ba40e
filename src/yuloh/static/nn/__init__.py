"""Control flow, and functions that make a layer's parameters and apply it in one call."""

from ..._absent import explain_absent_names as _explain_absent_names
from ...nn._parameters import create_parameter as create_parameter
from .._absent import sparse_embedding
from .._host_calls import py_func
from .common import (
    batch_norm,
    bilinear_tensor_product,
    conv2d,
    conv2d_transpose,
    conv3d,
    conv3d_transpose,
    deform_conv2d,
    embedding,
    fc,
    group_norm,
    instance_norm,
    layer_norm,
    prelu,
    row_conv,
    spectral_norm,
)
from .control_flow import case, cond, switch_case, while_loop

__all__ = [
    "batch_norm",
    "bilinear_tensor_product",
    "case",
    "cond",
    "conv2d",
    "conv2d_transpose",
    "conv3d",
    "conv3d_transpose",
    "deform_conv2d",
    "embedding",
    "fc",
    "group_norm",
    "instance_norm",
    "layer_norm",
    "prelu",
    "py_func",
    "row_conv",
    "sparse_embedding",
    "spectral_norm",
    "switch_case",
    "while_loop",
]


_explain_absent_names(globals())
