"""The class of what `to_static` returns."""

from .._static_function import StaticFunction

__all__ = ["StaticFunction"]
