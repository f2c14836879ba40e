"""Paddle's name for what `iter(loader)` gives, which programs check for."""

from ..reader import _Pass as _DataLoaderIterBase

__all__ = ["_DataLoaderIterBase"]
