"""Ops of your own, with no compiler. Paddle has no such module; `docs/guides/extend.md` is its guide."""

from . import lang
from ._custom_op import CustomOp, Spec, custom_op

__all__ = ["CustomOp", "Spec", "custom_op", "lang"]
