"""Capturing functions and layers as graphs, to run them faster and to save them."""

from . import api as api
from . import dy2static as dy2static
from . import translated_layer as translated_layer
from ._loading import load
from ._saving import save
from ._static_function import enable_to_static, set_code_level, set_verbosity, to_static
from ._syntax import ignore_module, not_to_static
from ._translated_layer import TranslatedLayer

__all__ = [
    "TranslatedLayer",
    "enable_to_static",
    "ignore_module",
    "load",
    "not_to_static",
    "save",
    "set_code_level",
    "set_verbosity",
    "to_static",
]
