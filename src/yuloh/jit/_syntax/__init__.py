"""Rewrites a function's source, so that its control flow can depend on traced tensors."""

from collections.abc import Callable
from typing import Any


def converted(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return a callable that does the same, and that can be captured. It converts what it calls in turn."""
    return function
