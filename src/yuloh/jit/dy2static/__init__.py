"""Where Paddle keeps the class of what `to_static` returns."""

from . import program_translator

__all__ = ["program_translator"]
