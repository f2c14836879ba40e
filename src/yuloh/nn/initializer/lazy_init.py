"""Where Paddle keeps `LazyGuard`."""

from .._parameters import LazyGuard

__all__ = ["LazyGuard"]
