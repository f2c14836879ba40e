"""Experts spread over a mesh. They are not supported."""

from .._refusals import AUTO_PARALLEL, refused_function

_cal_local_shape = refused_function("_cal_local_shape", AUTO_PARALLEL)
