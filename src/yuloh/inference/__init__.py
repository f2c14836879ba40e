"""Running saved models: `Config`, `create_predictor`, and handles to inputs and outputs."""

from .._absent import explain_absent_names as _explain_absent_names
from ._build_info import get_trt_compile_version, get_trt_runtime_version, get_version
from ._config import Config
from ._enums import DataType, PlaceType, PrecisionType, get_num_bytes_of_data_type
from ._handles import Tensor
from ._predictor import Predictor, PredictorPool, create_predictor

__all__ = [
    "Config",
    "DataType",
    "PlaceType",
    "PrecisionType",
    "Predictor",
    "PredictorPool",
    "Tensor",
    "create_predictor",
    "get_num_bytes_of_data_type",
    "get_trt_compile_version",
    "get_trt_runtime_version",
    "get_version",
]


_explain_absent_names(globals())
