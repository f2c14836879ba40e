"""What programs that define their own layers from legacy ops import."""

from .base import core
from .base.data_feeder import check_dtype, check_type, check_variable_and_dtype, convert_dtype
from .base.framework import (
    Variable,
    convert_np_dtype_to_dtype_,
    default_main_program,
    dygraph_only,
    in_dygraph_mode,
)
from .base.layer_helper import LayerHelper
from .base.param_attr import ParamAttr

__all__ = [
    "LayerHelper",
    "ParamAttr",
    "Variable",
    "check_dtype",
    "check_type",
    "check_variable_and_dtype",
    "convert_dtype",
    "convert_np_dtype_to_dtype_",
    "core",
    "default_main_program",
    "dygraph_only",
    "in_dygraph_mode",
]
