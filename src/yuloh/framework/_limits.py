"""The range and precision of each dtype."""

from __future__ import annotations

from typing import Any

import ml_dtypes
import numpy as np

from .._engine.base import dtypes
from ._dtypes import engine_dtype


class finfo:
    """The limits of a floating-point dtype, or of the parts of a complex one."""

    def __init__(self, dtype: Any = None, *, type: Any = None) -> None:
        if (dtype is None) == (type is None):
            raise TypeError("finfo takes one dtype, under the name dtype or type.")
        numpy = engine_dtype(type if dtype is None else dtype)
        if numpy in dtypes.INTEGERS or numpy == dtypes.BOOL:
            raise ValueError(f"finfo: {numpy.name} is not a floating-point or complex dtype. Use iinfo.")
        limits = ml_dtypes.finfo(numpy)  # type: ignore[no-untyped-call]
        self.min, self.max, self.eps = float(limits.min), float(limits.max), float(limits.eps)
        self.resolution = 10.0 ** -int(limits.precision)
        self.smallest_normal = self.tiny = float(limits.smallest_normal)
        self.bits, self.dtype = int(limits.bits), limits.dtype.name

    def __repr__(self) -> str:
        fields = (
            f"{key}={item:g}" if key != "dtype" else f"{key}={item}" for key, item in vars(self).items()
        )
        return f"paddle.finfo({', '.join(fields)})"


class iinfo:
    """The limits of an integer dtype."""

    def __init__(self, dtype: Any) -> None:
        numpy = engine_dtype(dtype)
        if numpy not in dtypes.INTEGERS:
            raise ValueError(f"iinfo: {numpy.name} is not an integer dtype.")
        limits = np.iinfo(numpy)
        self.min, self.max, self.bits, self.dtype = limits.min, limits.max, limits.bits, numpy.name

    def __repr__(self) -> str:
        return f"paddle.iinfo(min={self.min}, max={self.max}, bits={self.bits}, dtype={self.dtype})"
