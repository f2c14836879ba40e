"""Capturing functions and layers as graphs, to run them faster and to save them."""

from ._loading import load
from ._saving import save
from ._static_function import to_static
from ._translated_layer import TranslatedLayer

__all__ = ["TranslatedLayer", "load", "save", "to_static"]
