"""Paddle's model files, to and from graphs."""

from .loading import load_model, load_model_from_memory
from .locating import locate
from .saving import encode_model, save_model

__all__ = ["encode_model", "load_model", "load_model_from_memory", "locate", "save_model"]
