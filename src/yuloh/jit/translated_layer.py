"""Where Paddle keeps `TranslatedLayer`."""

from ._translated_layer import TranslatedLayer

__all__ = ["TranslatedLayer"]
