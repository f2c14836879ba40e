"""Layers, under PyTorch's module paths."""

from . import container, module
from .module import Module

__all__ = ["Module", "container", "module"]
