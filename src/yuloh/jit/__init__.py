"""Capturing functions and layers as graphs, to run them faster and to save them."""

from ._static_function import to_static

__all__ = ["to_static"]
