"""The chi-squared distribution."""

from __future__ import annotations

from typing import Any

from ..tensor._ops import C
from ._tensors import floats, require_positive
from .gamma import Gamma


class Chi2(Gamma):
    """The sum of the squares of `df` standard normal numbers."""

    def __init__(self, df: Any) -> None:
        (self.df,) = floats(df)
        require_positive("Chi2", df=self.df)
        super().__init__(self.df / 2, C.full_like(self.df, 0.5))
